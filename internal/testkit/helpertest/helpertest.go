// Package helpertest sets the scene for tests of helpers and their patrols.
package helpertest

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A Scene is the rooms plaza and garden, with the helper guard and an admin in the first.
type Scene struct {
	*simtown.Town
	T     testing.TB
	Admin *bcsim.Player
}

// New starts a scene. It sets the rooms' keys, and puts the admin on tile x,0.
func New(t testing.TB, plaza, garden simtown.Room, x int, opts actortest.Options) *Scene {
	t.Helper()
	plaza.Key, garden.Key = "plaza", "garden"
	town := simtown.New(t, simtown.Options{
		Rooms: []simtown.Room{plaza, garden}, Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}}, Town: opts,
	})
	return &Scene{Town: town, T: t, Admin: town.Join("Admin", "plaza", x, 0)}
}

// Has ends the test unless got contains all of want.
func (s *Scene) Has(got string, want ...string) {
	s.T.Helper()
	for _, w := range want {
		if !strings.Contains(got, w) {
			s.T.Fatalf("%q is missing from:\n%s", w, got)
		}
	}
}

// Ask gives the plaza a command from outside the game.
func (s *Scene) Ask(command string, args map[string]any) (actors.Result, error) {
	return s.Actors().Do(s.T.Context(), actors.Request{Room: "plaza", Command: command, Args: args, Wait: time.Minute})
}

// Say has the admin type line, and checks the replies.
func (s *Scene) Say(line string, want ...string) {
	s.T.Helper()
	s.Has(s.Command(s.Admin, line), want...)
}
