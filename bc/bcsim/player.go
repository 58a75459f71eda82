package bcsim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
)

// PlayerConfig describes a [Player]. Only Name is required.
type PlayerConfig struct {
	// Name is the character's: 1 to 20 letters and spaces.
	Name string
	// Account and Password are 1 to 20 letters and digits. Each defaults to
	// Name without its spaces.
	Account, Password string
	Behaviour         Behaviour
	Clock             socket.Clock
	// Seed fixes which way the player steps aside or wanders.
	Seed uint64
	// OnSee is given each line that the player's chat shows, and OnPacket each
	// packet once the player has acted on it. Both may call the Player, and
	// must not block.
	OnSee    func(Line)
	OnPacket func(bc.Packet)
}

// Behaviour is how a player departs from an attentive person with a browser.
// The zero value departs in nothing.
type Behaviour struct {
	// ReportDelay replaces the 500 ms from a move to its report.
	ReportDelay time.Duration
	// LoadTime, if positive, is how long the client takes to fetch a room's screen,
	// as on its first entry after a login. It reports its tile, drops all messages
	// for that long, and then sends its character. It names a version of the game.
	LoadTime time.Duration
	// Silent holds back every report. One follows when Silent is turned off.
	Silent bool
	// Junk makes every report a malformed position.
	Junk bool
	// Ignores are the members whose messages, teleports included, are dropped.
	Ignores []bc.MemberNumber
	// Wander, if positive, is the time between the player's own random steps.
	Wander time.Duration
	// LedBy keeps the player within two tiles of that member. A CollarLeash that
	// the player wears then shows as held, as some of the game's leashes do.
	LedBy bc.MemberNumber
	// LeaveAtTeleport, if positive, makes the player leave the room in place of
	// obeying that teleport, counted from when the Behaviour was set.
	LeaveAtTeleport int
	// Immobile players neither walk nor step aside. Teleports still move them.
	Immobile bool
	// Background is a hidden tab: its timers tick once a second, and the player
	// does not step aside.
	Background bool
	// Reconnects makes the player log in and join again, for as long as it
	// takes, after any drop but a duplicate login.
	Reconnects bool
	// Modded players answer an ABCL:init with an ABCL:sync.
	Modded bool
	// Hung is a frozen client: it neither takes nor corrects changes to its
	// outfit, nor expires locks. It catches up when Hung is turned off.
	Hung bool
	// CorrectionDelay replaces the 25 ms from a bad change to its correction.
	CorrectionDelay time.Duration
	// Reverts takes back every change that others make to the outfit, as some mods do.
	Reverts bool
	// Minimises sends items in the short form of clients after R131.
	Minimises bool
	// Stutters and Muffled alter the player's chat and whispers outside round
	// brackets: "!stop" is sent as "!s-stop", or as "!mmmm".
	Stutters, Muffled bool
	// SendsOriginal is the "no garble" setting: altered speech has the typed text with it.
	SendsOriginal bool
	// Deaf garbles the chat that the player sees, outside round brackets.
	Deaf bool
}

// A Player is a person at the game's client. It is safe for concurrent use.
//
// The methods that return a [Call] never block: they add to the player's script,
// which runs in order, each step once the one before has ended. So on a fake
// clock, make the calls and advance the clock; in real time, Wait for the last.
// Packets leave at a pace that the server's rate limit allows.
type Player struct {
	dialer socket.Dialer
	cfg    PlayerConfig
	clock  socket.Clock

	mu        sync.Mutex
	rand      *rand.Rand
	behaviour Behaviour
	changed   chan struct{} // closed and replaced after every change
	script    []*Call
	closed    bool

	line   *connection // nil while offline
	number bc.MemberNumber
	scene  *scene // nil outside a room
	// lastRoom is the room to come back to after a drop.
	lastRoom string
	retry    timer
	social   social
	outfit   outfit

	teleports, teleportsBefore int
	seen                       []Line
	awaited                    int // Await has passed seen[:awaited]
}

// NewPlayer returns a player who is offline: start with [Player.Register] or
// [Player.Login]. Players who share a real server should share a [socket.Gate].
func NewPlayer(d socket.Dialer, cfg PlayerConfig) *Player {
	plain := strings.ReplaceAll(cfg.Name, " ", "")
	cfg.Account = choose(cfg.Account == "", plain, cfg.Account)
	cfg.Password = choose(cfg.Password == "", plain, cfg.Password)
	seed := cfg.Seed
	for _, c := range []byte(cfg.Account) { // so that players with one seed differ
		seed = seed*31 + uint64(c)
	}
	p := &Player{dialer: d, cfg: cfg, clock: orSystem(cfg.Clock), rand: seeded(seed), changed: make(chan struct{})}
	p.Behave(cfg.Behaviour)
	return p
}

// unlock ends every change: it moves the script on and wakes those who wait.
func (p *Player) unlock() {
	p.advance()
	close(p.changed)
	p.changed = make(chan struct{})
	p.mu.Unlock()
}

// A timer is one of a player's pending actions. The zero value is idle.
type timer struct {
	cancel func() bool
	round  int
}

func (t *timer) running() bool { return t.cancel != nil }

func (t *timer) stop() {
	if t.running() {
		t.cancel()
	}
	t.cancel = nil
	t.round++
}

// arm replaces whatever t was to do. f runs with p.mu held, and never once t is stopped.
func (p *Player) arm(t *timer, d time.Duration, f func()) {
	t.stop()
	round := t.round
	t.cancel = p.clock.AfterFunc(d, func() {
		p.mu.Lock()
		defer p.unlock()
		if t.round == round {
			t.cancel = nil
			f()
		}
	})
}

// Behave replaces the player's behaviour, at once.
func (p *Player) Behave(b Behaviour) {
	p.mu.Lock()
	defer p.unlock()
	b.Ignores = slices.Clone(b.Ignores)
	wasLed := p.behaviour.LedBy != 0
	p.behaviour, p.teleportsBefore = b, p.teleports
	if p.scene != nil {
		if wasLed != (b.LedBy != 0) {
			p.showLeash()
		}
		p.wander()
		p.catchUp()
		p.thaw()
	}
}

// Close shuts the browser for good, at once. Unfinished calls fail.
func (p *Player) Close() {
	p.mu.Lock()
	defer p.unlock()
	p.closed = true
	p.retry.stop()
	p.hangUp(ErrOffline)
}

// Number returns the player's member number, or 0 before the first login.
func (p *Player) Number() bc.MemberNumber {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.number
}

// Position returns where the player stands, reported or not, and false outside a room.
func (p *Player) Position() (grid.Point, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.scene == nil {
		return grid.Point{}, false
	}
	return p.scene.at, true
}

// Keys returns the door keys that the player holds.
func (p *Player) Keys() grid.Keys {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.scene == nil {
		return 0
	}
	return p.scene.keys
}

// Teleports counts the teleports that have reached the player, obeyed or not.
func (p *Player) Teleports() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.teleports
}

// Room returns the room as the player knows it, and false outside one.
func (p *Player) Room() (RoomState, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	sc := p.scene
	if sc == nil {
		return RoomState{}, false
	}
	state := roomState(sc.props)
	state.Members = slices.Clone(sc.order)
	for n, other := range sc.others {
		if other.placed {
			state.Positions[n] = other.at
		}
	}
	if sc.at.InBounds() {
		state.Positions[p.number] = sc.at
	}
	return state, true
}

// Seen returns every line that the player's chat has shown, oldest first.
func (p *Player) Seen() []Line {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.seen)
}

// Until blocks until cond holds. It asks again after each change to the player;
// cond may call the player's methods.
func (p *Player) Until(ctx context.Context, cond func() bool) error {
	for {
		p.mu.Lock()
		changed := p.changed
		p.mu.Unlock()
		if cond() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Await blocks until the player has seen a line from another member that
// contains text. It starts after the line that it last returned.
func (p *Player) Await(ctx context.Context, text string) (Line, error) {
	var found Line
	err := p.Until(ctx, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		for i, l := range p.seen[p.awaited:] {
			if l.From != p.number && strings.Contains(l.Text, text) {
				found = l
				p.awaited += i + 1
				return true
			}
		}
		return false
	})
	if err != nil {
		return Line{}, fmt.Errorf("%s never saw %q: %w", p.cfg.Name, text, err)
	}
	return found, nil
}
