package doors_test

import (
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
)

// whispers has p whisper the code, which a client sends only from beside the bot.
func (y *yard) whispers(p *bcsim.Player) {
	y.t.Helper()
	y.Do(p.Whisper(y.Number("plaza"), "!code "+secret))
	if got := strings.Join(y.Replies(p.Number()), "\n"); !strings.Contains(got, "is open") || strings.Contains(got, "Careful") {
		y.t.Fatalf("%s heard %q", p.Number(), got)
	}
}

func (y *yard) botIsAt(want grid.Point) {
	y.t.Helper()
	if at, _ := y.Tile("plaza"); at != want {
		y.t.Fatalf("the bot is at %s, want %s", at, want)
	}
}

func TestBotStepsBesideAMemberAtAKeypadAndReturns(t *testing.T) {
	for name, c := range map[string]struct{ keypad, beyond grid.Point }{
		"in the open":   {grid.Point{X: 3, Y: 4}, grid.Point{X: 3, Y: 7}},
		"to one side":   {grid.Point{X: 2, Y: 4}, grid.Point{X: 3, Y: 7}},
		"in a corridor": {grid.Point{X: 9, Y: 4}, grid.Point{X: 9, Y: 7}},
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t, "door add side xy:9,5", "door code side guest "+secret)
			home, _ := y.Tile("plaza")
			y.Do(y.guest.Walk(c.keypad))
			y.Wait(2 * time.Second)
			if got := strings.Join(y.Replies(y.guest.Number()), "\n"); !strings.Contains(got, "beside you") || strings.Contains(got, "/bot code") {
				t.Fatalf("the guest heard %q", got)
			}
			y.Wait(20 * time.Second)
			y.whispers(y.guest)
			y.Do(y.guest.Walk(c.beyond))
			y.Wait(time.Second)
			y.botIsAt(home)
		})
	}
}

func TestBotBlocksNoCorridor(t *testing.T) {
	y := newYard(t, "door add side xy:9,5")
	y.Do(y.admin.EditMap(
		grid.Change{At: grid.Point{X: 8, Y: 3}, Tile: 1030, Object: grid.NoObject},
		grid.Change{At: grid.Point{X: 10, Y: 3}, Tile: 1030, Object: grid.NoObject}))
	y.Wait(6 * time.Second)
	home, _ := y.Tile("plaza")
	y.Do(y.guest.Walk(grid.Point{X: 9, Y: 4}))
	y.Wait(10 * time.Second)
	y.Do(y.guest.Whisper(y.Number("plaza"), "!code 1"), y.guest.Walk(grid.Point{X: 9, Y: 1}))
	y.Wait(time.Second)
	y.botIsAt(home)
}

func TestMembersAtTwoKeypadsTakeTurns(t *testing.T) {
	y := newYard(t, "door add side xy:9,5", "door code side guest "+secret)
	home, _ := y.Tile("plaza")
	second := y.Join("Second", "plaza", 9, 2)
	y.Do(y.guest.Walk(grid.Point{X: 3, Y: 4}), second.Walk(grid.Point{X: 9, Y: 4}))
	y.Wait(3 * time.Second)
	y.Hears(second.Number(), "I will come to you")
	y.Wait(30 * time.Second)
	y.Hears(y.guest.Number(), "/bot door open calls me back")
	y.Hears(second.Number(), "beside you")
	y.whispers(second)
	y.Wait(time.Second)
	y.botIsAt(home)

	y.says(y.guest, "door open", "beside you")
	y.Wait(5 * time.Minute)
	y.botIsAt(home)
}

func TestBotReturnsWhenTheDoorsStop(t *testing.T) {
	for name, end := range map[string]func(*yard){
		"member leaves": func(y *yard) { y.Do(y.guest.Leave()) },
		"feature off":   func(y *yard) { y.Command(y.admin, "/bot feature disable doors") },
		"panic":         func(y *yard) { y.Panic("feature/plaza/doors"); y.Do(y.admin.Place(grid.Point{X: 10, Y: 2})) },
		"restart":       func(y *yard) { y.Crash(); y.Start(); y.Ready() },
	} {
		t.Run(name, func(t *testing.T) {
			y := newYard(t)
			home, _ := y.Tile("plaza")
			y.Do(y.guest.Walk(grid.Point{X: 3, Y: 4}))
			y.Wait(2 * time.Second)
			y.Hears(y.guest.Number(), "beside you")
			end(y)
			y.Wait(5 * time.Second)
			y.botIsAt(home)
		})
	}
}

func TestBotStepsOffANewKeypad(t *testing.T) {
	y := newYard(t)
	home, _ := y.Tile("plaza")
	y.says(y.admin, "door edit gate keypad:"+home.String(), "Changed")
	y.Wait(5 * time.Second)
	if at, _ := y.Tile("plaza"); at == home {
		t.Errorf("the bot still stands on the keypad at %s", at)
	}
}
