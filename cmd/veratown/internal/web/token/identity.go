// Package token keeps the secrets that open the HTTP API, and says who is
// behind a request.
package token

import "context"

// An Identity is what a valid token proves.
type Identity struct {
	Name     string
	ReadOnly bool
}

// By is how the log names the holder as the author of a change.
func (id Identity) By() string { return "token:" + id.Name }

type contextKey struct{}

// With returns a context that carries id.
func With(ctx context.Context, id Identity) context.Context {
	return context.WithValue(ctx, contextKey{}, id)
}

// From returns the identity that ctx carries. Without one, it returns a
// nameless identity that may only read.
func From(ctx context.Context) Identity {
	if id, ok := ctx.Value(contextKey{}).(Identity); ok {
		return id
	}
	return Identity{ReadOnly: true}
}
