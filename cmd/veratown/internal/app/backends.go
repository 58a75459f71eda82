package app

import (
	"context"
	"errors"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

func dialWriter(context.Context, *config.Config) (archive.Log, error) {
	return nil, errors.ErrUnsupported
}
func dialReader(context.Context, *config.Config) (Reader, error) { return nil, errors.ErrUnsupported }

// OpenStoreReader opens cfg's projections for an audit, which only reads them.
func OpenStoreReader(cfg *config.Config) (projections.Store, error) {
	return sqlitestore.NewReader(cfg.Data), nil
}
