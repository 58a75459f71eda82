package control

import (
	"context"

	"github.com/veratown-bot/veratown/projections"
)

// Projections are a town's, with the right to write them.
type Projections interface {
	// Progress says how far each has come.
	Progress(ctx context.Context) ([]projections.Progress, error)
	// Rebuild discards the named ones, and returns once they are made again.
	Rebuild(ctx context.Context, names []string) error
}

// Progress says how far each projection has come.
var Progress = Op[struct{}, []projections.Progress]{
	name: "progress",
	run: func(ctx context.Context, s Services, _ struct{}) ([]projections.Progress, error) {
		return s.Projections.Progress(ctx)
	},
}

// Rebuild makes the named projections again from the log, and then reports as
// [Progress] does.
var Rebuild = Op[[]string, []projections.Progress]{
	name: "rebuild",
	run: func(ctx context.Context, s Services, names []string) ([]projections.Progress, error) {
		if err := s.Projections.Rebuild(ctx, names); err != nil {
			return nil, err
		}
		return s.Projections.Progress(ctx)
	},
}
