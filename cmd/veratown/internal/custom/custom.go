// Package custom carries the features that a program was built with, besides the built-in
// ones, to every command that runs a town or reads its log.
package custom

import (
	"context"

	"github.com/veratown-bot/veratown/actors/feature"
)

type key struct{}

// With returns a context for the commands of a program that has these features.
func With(ctx context.Context, features []func() feature.Feature) context.Context {
	return context.WithValue(ctx, key{}, features)
}

// Features returns those that [With] was given. The plain veratown has none.
func Features(ctx context.Context) []func() feature.Feature {
	features, _ := ctx.Value(key{}).([]func() feature.Feature)
	return features
}
