package cli

import (
	"archive/zip"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/testkit/fakeclock"
	"github.com/veratown-bot/veratown/internal/testkit/testsize"
)

// release1 is a town that the first release ran until it was killed. See docs/developers/testing.md.
const release1 = "../archive/testdata/release1"

const (
	releaseServer = "http://127.0.0.1:4289" // what its log has qualified; nothing dials it
	releaseBot    = bc.MemberNumber(1)
	releaseGuard  = bc.MemberNumber(3)
	releasePorter = bc.MemberNumber(4)
)

// unpackRelease returns a data directory with one of the fixture's forms, "whole" or "pruned".
func unpackRelease(t *testing.T, form string) storedTown {
	w := storedTown{T: t, dir: t.TempDir()}
	files, err := zip.OpenReader(filepath.Join(release1, form+".zip"))
	w.must(err)
	defer files.Close()
	w.must(os.CopyFS(w.dir, files))
	w.flag = "--config=" + filepath.Join(w.dir, "veratown.yaml")
	return w
}

// releasedSections matches the sections that the first release's world files had.
var releasedSections = regexp.MustCompile(`(?m)^(locations|groups|doors|itemsets|rules|destinations|exits|patrols):.*\n( .*\n)*`)

func TestReleasedFilesOpen(t *testing.T) {
	for _, form := range []string{"whole", "pruned"} {
		t.Run(form, func(t *testing.T) {
			w := unpackRelease(t, form)
			if out := w.says(0, "OK.", "verify"); strings.Contains(out, "unknown") {
				t.Errorf("some types of event are no longer known:\n%s", out)
			}
			w.says(0, "1200", "balances")
			w.says(0, "0 imported", "import-peer", filepath.Join(w.dir, "peer"), "--room=plaza")
			for _, room := range []string{"plaza", "garden"} {
				file := filepath.Join(release1, room+".yaml")
				w.says(0, "Nothing to change", "world", "apply", file, "--room="+room)

				// The file alone makes its definitions in a new town, and an export all the others too.
				empty := unpackRelease(t, form)
				w.must(os.RemoveAll(filepath.Join(empty.dir, "data")))
				empty.says(0, "added", "world", "apply", file, "--room="+room)
				all := w.says(0, "", "world", "export", "--room="+room)
				w.applies(0, "Nothing to change", all, "--room="+room)
				empty.exports(strings.Join(releasedSections.FindAllString(all, -1), ""), "--room="+room)
				empty.applies(0, "", all, "--room="+room)
				empty.exports(all, "--room="+room)
			}
		})
	}
}

// TestReleasedTownGoesOn asks only what members could see, so it holds however states are kept.
func TestReleasedTownGoesOn(t *testing.T) {
	cases := []struct {
		form     string
		snapshot bool
	}{{"whole", true}, {"pruned", false}, {"whole", false}, {"pruned", true}}
	for _, tt := range cases[:testsize.Pick(2, len(cases))] {
		t.Run(fmt.Sprint(tt.form, " snapshot=", tt.snapshot), func(t *testing.T) {
			t.Parallel()
			w := unpackRelease(t, tt.form)
			if !tt.snapshot {
				db, err := sql.Open("sqlite", filepath.Join(w.dir, "data", "events.db"))
				w.must(err)
				_, err = db.ExecContext(t.Context(), "DELETE FROM snapshots")
				w.must(errors.Join(err, db.Close()))
			}
			r := resumeRelease(w)
			r.checkRecovery()
			r.checkCredits()
			r.checkSettings()
			r.checkDoors()
			r.checkOutfits()
			r.checkMovement()
			r.checkWaitsEnd()
			r.checkGames()
			r.Stop()
			w.says(0, "OK.", "verify")
		})
	}
}

// A resumed is the fixture's town just after its log ends. Its rooms have closed
// meanwhile, and its members have come back in what they wore.
type resumed struct {
	*actortest.Town
	w      storedTown
	server *bcsim.Server
	// Ann is the configured admin, and Eve a promoted one.
	ann, bob, cid, dee, eve, fay *bcsim.Player
}

func resumeRelease(w storedTown) *resumed {
	log, err := sqlitelog.Open(w.Context(), filepath.Join(w.dir, "data"))
	w.must(err)
	w.Cleanup(func() { w.must(log.Close()) })
	var last time.Time
	for e, err := range log.Read(w.Context(), 1) {
		w.must(err)
		last = e.Time
	}
	key, err := events.ParseKey(strings.TrimSpace(w.read(filepath.Join(w.dir, "data", "town.key"))))
	w.must(err)
	var outfits map[string][]bc.Item
	w.must(json.Unmarshal([]byte(w.read(filepath.Join(release1, "outfits.json"))), &outfits))

	r := &resumed{w: w}
	var clock socket.Clock
	password := func() string { return "secret" }
	room := func(name string) actors.Room {
		return actors.Room{Key: name, Account: name, Password: password, Settings: bc.Settings{Name: name, Admin: []bc.MemberNumber{5}}}
	}
	r.Town = actortest.New(w.T, actortest.Options{
		Log: log, Unqualified: true,
		Dialer: func(c socket.Clock) socket.Dialer {
			c.(*fakeclock.Clock).Advance(last.Add(time.Second).Sub(c.Now()))
			clock, r.server = c, bcsim.NewServer(bcsim.Options{Clock: c})
			for _, name := range []string{"plaza", "garden", "guard", "porter", "Ann", "Bob", "Cid", "Dee", "Eve", "Fay"} { // members 1 to 10
				_, err := r.server.AddAccount(name, password())
				w.must(err)
			}
			return r.server.Dialer("http://localhost")
		},
		Configure: func(cfg *actors.Config) {
			cfg.Server, cfg.Key, cfg.Rooms = releaseServer, key, []actors.Room{room("plaza"), room("garden")}
			for _, name := range []string{"guard", "porter"} {
				cfg.Helpers = append(cfg.Helpers, actors.Helper{Key: name, Account: name, Password: password, Room: "plaza"})
			}
		},
	})
	r.Wait(2 * time.Second)
	column := 21
	enter := func(name string) *bcsim.Player {
		p := bcsim.NewPlayer(r.server.Dialer("http://localhost"), bcsim.PlayerConfig{Name: name, Password: password(), Clock: clock})
		outfit := outfits[name]
		if outfit == nil {
			outfit = bcsim.Everyday()
		}
		p.Login()
		p.SetPermission(0)
		p.Wear(outfit...)
		p.Join("plaza")
		column++
		p.Place(grid.Point{X: column, Y: 24})
		r.Wait(600 * time.Millisecond) // the server takes two connections a second
		return p
	}
	r.ann, r.bob, r.cid, r.dee, r.eve, r.fay = enter("Ann"), enter("Bob"), enter("Cid"), enter("Dee"), enter("Eve"), enter("Fay")
	r.Wait(time.Minute)
	return r
}

func (r *resumed) want(ok bool, what string) {
	r.w.Helper()
	if !ok {
		r.w.Errorf("it is not so that %s", what)
	}
}

// hears runs act, and returns what p is told in the next seconds.
func (r *resumed) hears(p *bcsim.Player, act func()) string {
	before := len(p.Seen())
	act()
	r.Wait(3 * time.Second)
	return fmt.Sprint(p.Seen()[before:])
}

func (r *resumed) answers(p *bcsim.Player, command string, want ...string) {
	r.w.Helper()
	got := r.hears(p, func() {
		p.Send("ChatRoomChat", map[string]any{"Type": "Whisper", "Target": releaseBot, "Content": "!" + command})
	})
	for _, text := range want {
		if !strings.Contains(got, text) {
			r.w.Errorf("%v said !%s, and got %q; want %q", p.Number(), command, got, text)
		}
	}
}

func (r *resumed) step(p *bcsim.Player, x, y int) string {
	return r.hears(p, func() { p.Place(grid.Point{X: x, Y: y}) })
}

func saw(p *bcsim.Player, text string) bool { return strings.Contains(fmt.Sprint(p.Seen()), text) }

func wears(p *bcsim.Player, group string) bool {
	_, ok := p.Wearing(group)
	return ok
}

func (r *resumed) guardSaid(text string) bool {
	return slices.ContainsFunc(r.Sent(), func(s actortest.Sent) bool {
		return s.From == releaseGuard && strings.Contains(string(s.Payload), text)
	})
}

func (r *resumed) room(name string) bcsim.RoomState {
	room, _ := r.server.Room(name)
	return room
}

// isOpen reports whether the plaza's map shows an open door on a tile.
func (r *resumed) isOpen(x, y int) bool {
	m, err := grid.ParseMapData(r.room("plaza").MapData)
	r.w.must(err)
	door, _ := grid.Builtin().Object(m.Cell(grid.Point{X: x, Y: y}).Object)
	return strings.HasSuffix(door.Style, "Open")
}

// opens reports whether p opens the vault from its keypad, and waits for it to lock.
func (r *resumed) opens(p *bcsim.Player, command string) bool {
	from, _ := p.Position()
	r.step(p, 10, 11)
	r.answers(p, command)
	open := r.isOpen(10, 10)
	r.step(p, from.X, from.Y)
	r.Wait(5 * time.Second)
	return open
}

// checkRecovery covers what was under way at the kill.
func (r *resumed) checkRecovery() {
	plaza := r.room("plaza")
	r.want(slices.Contains(plaza.Ban, 66) && slices.Contains(plaza.Admin, r.eve.Number()), "the room has its ban and its promoted admin")
	r.want(strings.Contains(string(plaza.Properties), "A quiet square."), "the room has its description")
	r.want(!r.isOpen(14, 10), "the gate, which was open, is locked")
	jeans, _ := r.bob.Wearing("ClothLower")
	r.want(len(r.bob.Outfit()) == len(bcsim.Everyday()) && strings.Contains(string(jeans.Color), "#2b4a7a"), "Bob has his clothes back from the shower")
	r.want(r.fay.Teleports() == 0 && r.eve.Teleports() == 0, "Fay's walk and Eve's trip are over")
	r.want(!saw(r.bob, "Nobody will read this"), "the whisperer's pending message is dropped")
	r.want(saw(r.bob, "Mind the wet floor."), "those who enter get the message of the day")

	r.want(slices.Contains(r.room("garden").Members, releasePorter), "the porter is back in the garden")
	r.want(!r.opens(r.fay, "code 4821"), "Fay still waits after five wrong codes")
	r.answers(r.ann, "helper show guard", "interrupted")
	r.want(r.guardSaid("The gate shuts at ten."), "the guard says what was queued")
	r.step(r.fay, 30, 16)
	r.answers(r.ann, "patrol show nights", "paused")
	r.want(r.Until(3*time.Minute, func() bool { return slices.Contains(r.room("garden").Members, releaseGuard) }), "the guard's patrol goes on, to the garden")
	r.want(!r.guardSaid("Who goes there?"), "the cooldown of its interrupt holds")
	r.answers(r.ann, "patrol stop rounds", "Stopped")
	r.step(r.fay, 27, 24)
}

// checkCredits wants the stakes of Cid and Dee, Eve's fare and the price of Ann's
// pending message refunded. Bob gets back the 10 that his unguessed message cost in secret.
func (r *resumed) checkCredits() {
	for p, credits := range map[*bcsim.Player]int{r.ann: 98, r.bob: 113, r.cid: 128, r.dee: 103, r.eve: 92, r.fay: 93} {
		r.answers(p, "credits", fmt.Sprintf("You have %d credits.", credits))
	}
	r.answers(r.ann, "credits @77", "1200")
	r.answers(r.bob, "credits daily")
	r.answers(r.bob, "cash", "You have 113 credits.")
}

func (r *resumed) checkSettings() {
	r.answers(r.ann, "alias list", "cash", "map teleport")
	r.answers(r.ann, "feature list", "comms: off", "mods: on", "casino: on")
	r.answers(r.eve, "location show lobby", "Front Lobby", "rect:2,2,6,4")
	r.answers(r.ann, "map list", "bare", "built", "imported")
	r.answers(r.ann, "map replan", "is on")
	r.answers(r.ann, "shower show", "stall", "Warm rain falls on {name}.")
	r.answers(r.ann, "shower song list", "Row, row, row your boat")
	r.answers(r.ann, "exit list", "arch")
}

func (r *resumed) checkDoors() {
	r.want(r.opens(r.cid, "code 4821"), "the lasting code opens")
	r.want(r.opens(r.cid, "code 3333"), "the expiring code opens")
	r.want(r.opens(r.cid, "code 1111") && !r.opens(r.cid, "code 1111"), "the one-use code opens once")
	r.want(!r.opens(r.bob, "code 2222") && !r.opens(r.bob, "code 5555"), "the spent code and the removed one are refused")
	r.want(r.opens(r.dee, "code Ab12") && !r.opens(r.cid, "code Ab12"), "the staff's code opens only for them")
	r.want(r.opens(r.dee, "door open") && !r.opens(r.cid, "door open"), "only the staff need no code")
	r.step(r.bob, 3, 31)
	r.answers(r.bob, "code 9003")
	r.want(r.isOpen(3, 30), "the imported door's code opens")
	r.step(r.bob, 23, 24)
}

func (r *resumed) checkOutfits() {
	r.answers(r.cid, "outfit release")
	r.answers(r.ann, "itemset apply @10 beret")
	r.step(r.dee, 31, 2)
	r.Wait(10 * time.Second)
	r.want(!wears(r.cid, "Hat") && !wears(r.cid, "ItemNeck") && wears(r.cid, "Cloth"), "Cid is rid of what the bot put on and locked")
	r.want(!wears(r.fay, "Hat"), "Fay's deny holds")
	r.want(wears(r.dee, "Hat") && r.dee.Keys() == grid.Gold, "the yard's rule gives Dee the item set and the key")
}

func (r *resumed) checkMovement() {
	r.answers(r.fay, "travel tower")
	r.Wait(time.Minute)
	at, _ := r.fay.Position()
	r.want(at.X >= 35 && at.Y >= 35, "Fay takes the trip that she is owed")
	r.answers(r.fay, "credits", "You have 93 credits.")

	args := map[string]any{"key": "once", "move": map[string]any{"kind": "teleport", "member": r.dee.Number(), "to": "xy:25,28"}}
	result, err := r.Actors().Do(r.w.Context(), actors.Request{By: "token:admin", Room: "plaza", Command: "move submit", Args: args, Wait: time.Minute})
	r.w.must(err)
	r.want(gjson.GetBytes(result.Value, "repeat").Bool(), "the idempotency key is remembered")
}

func (r *resumed) checkGames() {
	r.answers(r.cid, "casino", "2 to 50", "4 to 60")
	r.answers(r.ann, "whisperer barred", "#10")
	r.answers(r.cid, "hotseat status", "Nobody is playing")
	// Cid has earned 5 in the seat today. Two turns give each player the seat.
	for _, command := range []string{"join", "ask Why?", "answer Because.", "ask Why?", "answer Because."} {
		r.answers(r.cid, "hotseat "+command)
		r.answers(r.dee, "hotseat "+command)
	}
	r.want(saw(r.cid, "10 of today's 20"), "the hot seat counts what Cid earned before")
}

// checkWaitsEnd covers the cooldowns and the expiring code, each of 15 minutes.
func (r *resumed) checkWaitsEnd() {
	const welcome = "Welcome to the lobby."
	r.want(!strings.Contains(r.step(r.cid, 3, 3), welcome), "Cid's cooldown of the lobby's rule holds")
	r.want(strings.Contains(r.step(r.bob, 5, 3), welcome) && !saw(r.bob, "Hush."), "the lobby's enabled rule greets Bob")
	r.step(r.cid, 24, 24)
	r.answers(r.cid, "travel dock")
	r.answers(r.cid, "credits", "You have 128 credits.")

	r.Wait(15 * time.Minute)
	r.want(strings.Contains(r.step(r.cid, 3, 3), welcome), "the rule's cooldown ends")
	r.answers(r.cid, "travel dock", "arrived")
	r.answers(r.cid, "credits", "You have 118 credits.")
	r.want(!r.opens(r.cid, "code 3333") && r.opens(r.fay, "code 4821"), "the code expires, and so does Fay's wait")

	r.answers(r.ann, "patrol start rounds")
	r.step(r.fay, 30, 16)
	r.Wait(2 * time.Minute)
	r.want(r.guardSaid("Who goes there?"), "the cooldown of the patrol's interrupt ends")
}
