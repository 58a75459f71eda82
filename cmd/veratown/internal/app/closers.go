package app

import (
	"context"
	"errors"
	"slices"
)

// closers stop the parts of a town, last started first. They stand in for fx's
// lifecycle, which stops nothing after a constructor's failure and skips what is
// left at its deadline: either would leave the data directory locked.
type closers []func(context.Context) error

// add registers f, which must return promptly once its context has ended.
func (c *closers) add(f func(context.Context) error) { *c = append(*c, f) }

func (c *closers) close(ctx context.Context) (err error) {
	for _, f := range slices.Backward(*c) {
		err = errors.Join(err, f(ctx))
	}
	return err
}
