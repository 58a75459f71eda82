package qualify

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/moves"
)

// What the targets are told. Scripted players go by the same words.
const (
	askWelcome = "Thank you for helping. I will move you around this map. Stay on the map with no dialog open, " +
		"and don't move unless I ask. Type !ready in the chat to go on."
	askCharacterView = "Please switch from the map to the character view, then type !ready in the chat."
	askMapView       = "Please switch back to the map."
	askReconnect     = "Please reload the game's page, log in again, and come back to this room: "
	askStep          = "Please take one step, in any direction."
	sayDone          = "That was all. Thank you! You can leave this room."
)

const (
	// routeCap is the most steps that a walk may have.
	routeCap = moves.MaxSteps
	// settleTime lets a report that is already on its way arrive.
	settleTime = 700 * time.Millisecond
)

// checkNames are in the order of the script.
var checkNames = []string{"admin teleport", "clients and map modes", "tiles and steps", "non-admin teleport", "latency"}

// script returns nil if it has reported all five checks.
func (t *trial) script() error {
	if err := t.gather(); err != nil {
		return err
	}
	moved := t.check(checkNames[0], t.adminTeleport)
	next := func(name string, f func() (string, error)) {
		if !moved {
			f = func() (string, error) { return "", errors.New("not run, since an admin's teleport failed") }
		}
		t.check(name, f)
	}
	next(checkNames[1], t.clientsAndModes)
	next(checkNames[2], t.tilesAndSteps)
	next(checkNames[3], t.nonAdminTeleport) // the bot can't get its rights back
	detail, err := t.latency()
	t.report(checkNames[4], t.latencies, detail, err)
	if t.broken == nil {
		for _, n := range t.targets {
			t.ctx.Whisper(n, sayDone)
		}
	}
	return t.broken
}

// gather waits until the bot and both targets are in the room.
func (t *trial) gather() error {
	if !t.await(t.patience, func() bool { return t.ctx.Room() != nil }) {
		return cmp.Or(t.broken, fmt.Errorf("the bot could not open its room within %s", t.patience))
	}
	if self := t.ctx.Room().Self; slices.Contains(t.targets[:], self) {
		return fmt.Errorf("%s is the bot itself; name two other members", self)
	}
	t.news <- opened{}
	told := false
	bothSettled := func() bool {
		first := slices.IndexFunc(t.targets[:], t.settled)
		both := first == 0 && t.settled(t.targets[1])
		if first >= 0 && !both && !told {
			told = true
			t.news <- waiting(fmt.Sprintf("%s is ready. Waiting for %s to join and type !ready.", t.targets[first], t.targets[1-first]))
		}
		return both
	}
	if !t.await(t.arrival, bothSettled) {
		var missing []string
		for _, n := range t.targets {
			if !t.settled(n) {
				missing = append(missing, n.String())
			}
		}
		return cmp.Or(t.broken, fmt.Errorf("waited %s for %s to join and type !ready", t.arrival, strings.Join(missing, " and ")))
	}
	t.pause(settleTime)
	return t.broken
}

// check runs f, and reports it with the latencies of its teleports.
func (t *trial) check(name string, f func() (detail string, err error)) (passed bool) {
	if t.broken != nil {
		return false
	}
	t.current = name
	t.news <- working(name)
	before := len(t.latencies)
	detail, err := f()
	t.report(name, t.latencies[before:], detail, err)
	return err == nil
}

func (t *trial) report(name string, latencies []time.Duration, detail string, err error) {
	if err != nil {
		text := err.Error()
		detail = strings.ToUpper(text[:1]) + text[1:] + "."
	}
	c := events.Check{Name: name, Passed: err == nil, Detail: detail}
	for _, d := range latencies {
		c.LatenciesMS = append(c.LatenciesMS, d.Milliseconds())
	}
	if t.broken == nil {
		t.news <- c
	}
}

func (t *trial) adminTeleport() (string, error) {
	for _, m := range t.both(home, false) {
		if err := t.teleport(m); err != nil {
			return "", err
		}
	}
	// Had the server sent the second teleport to everyone, the first target would follow.
	t.pause(settleTime / 2)
	if at, _ := t.ctx.Room().Tile(t.targets[0]); near(home[1], at) {
		return "", fmt.Errorf("%s obeyed a teleport that was meant for %s", t.targets[0], t.targets[1])
	}
	return fmt.Sprintf("%s and %s each went where they were sent, and reported it.", t.targets[0], t.targets[1]), nil
}

func (t *trial) clientsAndModes() (string, error) {
	clients := fmt.Sprintf("Clients: %s, %s.", t.client(t.targets[0]), t.client(t.targets[1]))
	hybrid, err := t.hybridMode()
	if restored := t.setMode(grid.Always); err != nil || restored != nil {
		return "", cmp.Or(err, restored)
	}
	if err := t.departure(); err != nil {
		return "", err
	}
	return fmt.Sprintf("%s Always and Hybrid maps work. %s %s left, came back and was moved again.", clients, hybrid, t.targets[1]), nil
}

func (t *trial) hybridMode() (string, error) {
	if err := t.setMode(grid.Hybrid); err != nil {
		return "", err
	}
	if err := t.teleport(t.both(away, false)...); err != nil {
		return "", fmt.Errorf("on a Hybrid map, %w", err)
	}
	n := t.targets[0]
	delete(t.ready, n)
	if err := t.ask(n, askCharacterView, "switch to the character view and type !ready", func() bool { return t.ready[n] }); err != nil {
		return "", err
	}
	early, err := t.probe(move{who: n, to: home[0]})
	if err != nil {
		return "", err
	}
	err = t.ask(n, askMapView, "switch back to the map, and show up at "+home[0].String(), func() bool {
		at, _ := t.ctx.Room().Tile(n)
		return at == home[0]
	})
	if early {
		return fmt.Sprintf("%s reported a move even when asked to leave the map view.", n), err
	}
	return fmt.Sprintf("Outside the map view, %s reported a move only on returning to it.", n), err
}

func (t *trial) departure() error {
	n := t.targets[1]
	if err := t.ask(n, askReconnect+t.name, "reload the game", func() bool { return t.ctx.Room().Member(n) == nil }); err != nil {
		return err
	}
	if err := t.expect(n, "come back and type !ready", func() bool { return t.settled(n) }); err != nil {
		return err
	}
	return t.teleport(move{who: n, to: home[1]})
}

var plainVersion = regexp.MustCompile(`^[\w.-]{1,20}$`)

// client names n's version of the game, which n's client is free to make up.
func (t *trial) client(n bc.MemberNumber) string {
	if m := t.ctx.Room().Member(n); m != nil {
		if v := gjson.GetBytes(m.Character.Raw, "OnlineSharedSettings.GameVersion").Str; plainVersion.MatchString(v) {
			return fmt.Sprintf("%s runs %s", n, v)
		}
	}
	return n.String() + " names no version"
}

func (t *trial) tilesAndSteps() (string, error) {
	first, second := t.targets[0], t.targets[1]
	if err := t.teleport(t.both(trees, true)...); err != nil {
		return "", fmt.Errorf("sent to a blocked tile, %w", err)
	}
	blocked := t.whereabouts(first)

	taken, _ := t.ctx.Room().Tile(second)
	if err := t.teleport(move{first, taken, true}); err != nil {
		return "", fmt.Errorf("sent to an occupied tile, %w", err)
	}
	occupied := t.whereabouts(first)

	tiles := closets
	for step := range 1 + closetSteps {
		if err := t.teleport(t.both(tiles, false)...); err != nil && step == 0 {
			return "", fmt.Errorf("sent through a wall, %w", err)
		} else if err != nil {
			return "", fmt.Errorf("at step %d, %w", step, err)
		}
		tiles[0].X++
		tiles[1].X++
	}
	return fmt.Sprintf("Sent to the blocked tile %s, %s landed %s; sent to the occupied tile %s, %s. Both passed through a wall, then took %d steps.",
		trees[0], first, blocked, taken, occupied, closetSteps), nil
}

func (t *trial) nonAdminTeleport() (string, error) {
	if err := t.resign(); err != nil {
		return "", err
	}
	n := t.targets[0]
	from, _ := t.ctx.Room().Tile(n)
	to := home[0]
	if from.Distance(to) <= 2*stepAside {
		to = home[1] // an earlier check failed, and left n there
	}
	obeyed, err := t.probe(move{who: n, to: to})
	if err != nil {
		return "", err
	}
	// Silence proves nothing by itself: a client can move and not say so. Its
	// next step shows where it really stood.
	at := to
	if !obeyed {
		err = t.ask(n, askStep, "take one step", func() (moved bool) {
			at, moved = t.ctx.Room().Tile(n)
			return moved && at != from
		})
	}
	if err != nil {
		return "", err
	}
	if at.Distance(to) < at.Distance(from) {
		return "", fmt.Errorf("%s obeyed a teleport from the bot when it was no admin", n)
	}
	return fmt.Sprintf("With the bot no admin, %s ignored a teleport to %s, and then stepped from %s to %s.", n, to, from, at), nil
}

// latency wants a fifth of the time-out to spare, since a full route has many
// more chances to be slow than these checks had.
func (t *trial) latency() (string, error) {
	if t.unreported > 0 || len(t.latencies) == 0 {
		return "", fmt.Errorf("%d teleports were reported within the step time-out of %s, and %d not", len(t.latencies), t.timeout, t.unreported)
	}
	worst := slowest(t.latencies)
	if worst > t.timeout*4/5 {
		return "", fmt.Errorf("the slowest report took %d ms, too near the step time-out of %s; raise movement.step_timeout", worst.Milliseconds(), t.timeout)
	}
	median := slices.Sorted(slices.Values(t.latencies))[len(t.latencies)/2]
	return fmt.Sprintf("Median %d ms, slowest %d ms, against a step time-out of %s. The longest walk, %d steps, would take about %s.",
		median.Milliseconds(), worst.Milliseconds(), t.timeout, routeCap, (routeCap * median).Round(time.Second)), nil
}

func slowest(latencies []time.Duration) time.Duration {
	if len(latencies) == 0 {
		return 0
	}
	return slices.Max(latencies)
}
