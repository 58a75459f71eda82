package app

import (
	"context"
	"strings"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/internal/progress"
	"github.com/veratown-bot/veratown/internal/query/mongostore"
	"github.com/veratown-bot/veratown/internal/storage/esdblog"
	"github.com/veratown-bot/veratown/internal/storage/mongolog"
	"github.com/veratown-bot/veratown/projections"
	"github.com/veratown-bot/veratown/projections/sqlitestore"
)

const dialing = "Waiting for the database"

func onMongo(cfg *config.Config) bool { return strings.HasPrefix(cfg.Log, "mongodb") }

// dialWriter and dialReader choose a server's backend by its URL. After an error
// their result is not to be used, even if it is not nil.
func dialWriter(ctx context.Context, cfg *config.Config) (archive.Log, error) {
	ctx, end := progress.Step(ctx, dialing)
	defer end()
	if onMongo(cfg) {
		return mongolog.Open(ctx, cfg.Log, cfg.Town)
	}
	return esdblog.Open(ctx, cfg.Log, cfg.Town)
}

func dialReader(ctx context.Context, cfg *config.Config) (Reader, error) {
	ctx, end := progress.Step(ctx, dialing)
	defer end()
	if onMongo(cfg) {
		return mongolog.OpenReader(ctx, cfg.Log, cfg.Town)
	}
	return esdblog.OpenReader(ctx, cfg.Log, cfg.Town)
}

// OpenStoreReader opens cfg's projections for an audit, which only reads them.
func OpenStoreReader(cfg *config.Config) (projections.Store, error) {
	if cfg.Projections != "" {
		return mongostore.New(cfg.Projections, cfg.Town), nil
	}
	return sqlitestore.NewReader(cfg.Data), nil
}
