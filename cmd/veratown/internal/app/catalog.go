package app

import (
	"cmp"
	"log/slog"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// logCatalog says which releases a configured catalog has put in force.
func logCatalog(logger *slog.Logger, c config.Catalog) {
	if c.Assets == nil {
		return
	}
	logger.Info("using a catalog", "assets", c.Assets.Release(), "map", cmp.Or(c.Map, grid.Builtin()).Release())
	if c.SkippedMap != "" {
		logger.Warn("the catalog's map facts are no newer than the built-in ones, which stay in use", "catalog", c.SkippedMap)
	}
}
