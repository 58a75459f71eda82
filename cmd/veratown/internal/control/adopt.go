package control

import (
	"context"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const adoptTime = 15 * time.Second

// An Adoption is the input of [Adopt].
type Adoption struct {
	Room   string
	Admins []bc.MemberNumber
}

// Adopt takes a room for the town's, and returns the admins who are newly trusted.
var Adopt = Op[Adoption, []bc.MemberNumber]{
	name: "adopt",
	run: func(ctx context.Context, s Services, in Adoption) ([]bc.MemberNumber, error) {
		ctx, cancel := context.WithTimeout(ctx, adoptTime)
		defer cancel()
		return s.Town.Adopt(ctx, events.ByCLI, in.Room, in.Admins...)
	},
}
