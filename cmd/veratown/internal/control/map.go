package control

import (
	"context"
	"encoding/json"
	"time"

	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/operate"
)

// importTime outlasts an action's wait in the send queue, and for its sync.
const importTime = 45 * time.Second

// A MapImport is the input of [ImportMap].
type MapImport struct {
	Room, Name string
	MapData    json.RawMessage
	Apply      bool
}

// ImportMap stores a map as a revision, and returns the revision's name.
var ImportMap = Op[MapImport, string]{
	name: "import-map",
	run: func(ctx context.Context, s Services, in MapImport) (string, error) {
		m, err := grid.ParseMapData(in.MapData)
		if err != nil {
			return "", err
		}
		ctx, cancel := context.WithTimeout(ctx, importTime)
		defer cancel()
		return operate.ImportMap(ctx, s.Town, events.ByCLI, in.Room, in.Name, m, in.Apply)
	},
}
