package member

import (
	"testing"

	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

func TestAnAccountKeepsItsKeysAsItMoves(t *testing.T) {
	s := step{account: &directory.Account{}, to: grid.Point{X: 4, Y: 5}}
	p, err := bc.Encode(s.packet(&bc.Member{Keys: grid.Bronze | grid.Gold}))
	if want := `{"Pos":{"X":4,"Y":5},"PrivateState":{"HasKeyBronze":true,"HasKeyGold":true}}`; err != nil || string(p.Payload) != want {
		t.Errorf("got %s, %v, want %s", p.Payload, err, want)
	}
}
