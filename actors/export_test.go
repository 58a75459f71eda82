package actors

import (
	"context"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/builtin"
	"github.com/veratown-bot/veratown/actors/internal/crew"
	"github.com/veratown-bot/veratown/actors/internal/host"
	"github.com/veratown-bot/veratown/actors/internal/shell"
)

// BuiltinFeatures returns what every room's registry of commands is made from.
func BuiltinFeatures() []feature.Feature { return host.Describe(builtin.Factories(nil)) }

// ChangeRoom gives a helper's connection the order that its actor would.
func (t *Town) ChangeRoom(ctx context.Context, helper string, order crew.ChangeRoom) (crew.RoomChange, error) {
	answer, err := t.ask(ctx, t.crew.Helper(helper).Connection, func(r shell.Reply) any {
		order.Reply = r
		return order
	})
	change, _ := answer.(crew.RoomChange)
	return change, err
}
