package actors

import (
	"context"

	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
)

// ChangeRoom gives a helper's connection the order that its actor would.
func (t *Town) ChangeRoom(ctx context.Context, helper string, order directory.ChangeRoom) (directory.RoomChange, error) {
	answer, err := t.ask(ctx, t.directory.Helper(helper).Connection, func(r runtime.Reply) any {
		order.Reply = r
		return order
	})
	change, _ := answer.(directory.RoomChange)
	return change, err
}
