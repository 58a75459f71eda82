package movement

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// A gameOrder is one that a game's script or rule has given. It may last an hour, and must not outlast the game.
type gameOrder struct {
	game   string
	member bc.MemberNumber
}

// noteGameOrder keeps track of an order until forget is called, if an enabled game has given it.
// So what a game orders as it stops, such as a way out, is carried through.
func (m *movement) noteGameOrder(ctx feature.Context, by feature.Caller, n bc.MemberNumber) (forget func()) {
	o := &gameOrder{feature.SeenBy(by.Scope(ctx.Definitions())), n}
	if o.game != "" && isOn(ctx, o.game) {
		m.ofGames = append(m.ofGames, o)
	}
	return func() { m.ofGames = slices.DeleteFunc(m.ofGames, func(other *gameOrder) bool { return other == o }) }
}

// endGameOrders halts those whom a game was moving when it was disabled or removed.
func (m *movement) endGameOrders(ctx feature.Context) {
	var kept []*gameOrder
	for _, o := range m.ofGames {
		if isOn(ctx, o.game) {
			kept = append(kept, o)
		} else {
			ctx.StopMove(o.member, 0, nil)
		}
	}
	m.ofGames = kept
}

func isOn(ctx feature.Context, game string) bool {
	g, err := feature.Get[world.Game](ctx.Definitions(), game)
	return err == nil && !g.Disabled
}
