package mods_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
)

func TestAProgramCanTestAMod(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Enter(1)
	tn.Command(1, "feature enable mods")
	request := actors.Request{Room: actortest.Room, Command: "testmods", Wait: 10 * time.Second}
	if _, err := tn.Actors().Do(t.Context(), request); err == nil || !strings.Contains(err.Error(), "The member is missing") {
		t.Errorf("without a member: %v", err)
	}
	request.Command = "testmods @1"
	got, err := tn.Actors().Do(t.Context(), request)
	if err != nil || string(got.Value) != `{"member":1,"outcome":"silent"}` || !strings.HasPrefix(got.Text, "I asked Member #1 for a sync") {
		t.Errorf("got %q, %s, %v", got.Text, got.Value, err)
	}
}
