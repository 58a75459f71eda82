package worldfile_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/worldfile"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A tile in each location of games/living-town.yaml, and one in none.
var (
	window  = grid.Point{X: 2, Y: 2}
	bin     = grid.Point{X: 6, Y: 2}
	bed     = grid.Point{X: 10, Y: 2}
	library = grid.Point{X: 2, Y: 9}
	kiosk   = grid.Point{X: 10, Y: 9}
	square  = grid.Point{X: 4, Y: 5}
)

// A livingTown is a room with that file. Pat plays, and Quinn watches from beyond earshot.
type livingTown struct {
	*simtown.Town
	t          *testing.T
	pat, quinn *bcsim.Player
	read       map[*bcsim.Player]int
}

func newLivingTown(t *testing.T) *livingTown {
	t.Parallel()
	file, err := worldfile.Read("../../../../games/living-town.yaml")
	if err != nil {
		t.Fatal(err)
	}
	room := simtown.Room{Key: "plaza", Sketch: strings.Repeat(strings.Repeat(".", 30)+"\n", 30)}
	tn := &livingTown{Town: simtown.New(t, simtown.Options{Rooms: []simtown.Room{room}}), t: t, read: map[*bcsim.Player]int{}}
	apply := actors.Request{Room: room.Key, Command: "world apply", Args: map[string]any{"world": file.Sections, "add": true}, Wait: time.Minute}
	if result, err := tn.Actors().Do(t.Context(), apply); err != nil || gjson.GetBytes(result.Value, "problems.0").Exists() {
		t.Fatalf("the file does not apply: %v %s", err, result.Value)
	}
	tn.pat, tn.quinn = tn.Join("Pat", room.Key, square.X, square.Y), tn.Join("Quinn", room.Key, 29, 29)
	tn.play(tn.pat.Wear(append(bcsim.Everyday(), bc.Item{Group: "Emoticon", Name: "Emoticon"})...))
	tn.play(tn.pat.SetPermission(0))
	return tn
}

// play lets a player's call end, and gives the town time to answer it.
func (tn *livingTown) play(call *bcsim.Call) {
	tn.t.Helper()
	tn.Do(call)
	tn.Wait(4 * time.Second)
}

// news returns the lines from the bot that p's chat has shown since the last call.
func (tn *livingTown) news(p *bcsim.Player) (lines []string) {
	seen := p.Seen()
	for _, line := range seen[tn.read[p]:] {
		if line.From == tn.Number("plaza") && line.Type != "Action" {
			lines = append(lines, line.Text)
		}
	}
	tn.read[p] = len(seen)
	return lines
}

// sees checks that p's news is one line for each of want, which contains it.
func (tn *livingTown) sees(p *bcsim.Player, want ...string) {
	tn.t.Helper()
	if got := tn.news(p); !slices.EqualFunc(got, want, strings.Contains) {
		tn.t.Errorf("%s saw %q, want %q", p.Number(), got, want)
	}
}

// express sends what the game's client does: the expression, and the appearance that now has it.
func (tn *livingTown) express(name any) *bcsim.Call {
	var worn []any
	for _, item := range tn.pat.Outfit() {
		if item.Group != "Emoticon" {
			worn = append(worn, item)
		}
	}
	worn = append(worn, map[string]any{"Group": "Emoticon", "Name": "Emoticon", "Property": map[string]any{"Expression": name}})
	return tn.pat.Send("ChatRoomCharacterExpressionUpdate", map[string]any{"Group": "Emoticon", "Name": name, "Appearance": worn})
}

func (tn *livingTown) wantHat(when, want string) {
	tn.t.Helper()
	if hat, _ := tn.pat.Wearing("Hat"); hat.Name != want {
		tn.t.Errorf("%s, Pat's hat is %q, want %q", when, hat.Name, want)
	}
}

func TestLivingTownAnnouncesAStayAtTheWindow(t *testing.T) {
	tn := newLivingTown(t)
	for range 2 { // two short stays don't add up
		tn.play(tn.pat.Place(window))
		tn.play(tn.pat.Place(square))
	}
	tn.sees(tn.quinn)
	for range 2 {
		tn.play(tn.pat.Place(window))
		tn.sees(tn.quinn)
		tn.play(tn.pat.Place(grid.Point{X: window.X + 1, Y: window.Y}))
		tn.sees(tn.quinn, "Pat is looking out of the window.")
		tn.Wait(time.Minute)
		tn.sees(tn.quinn)
		tn.play(tn.pat.Place(square))
	}
}

func TestLivingTownHasFiveFindsInTheBin(t *testing.T) {
	tn := newLivingTown(t)
	tn.play(tn.pat.Type("*searches the bin"))
	tn.play(tn.pat.Place(bin))
	tn.play(tn.pat.Type("I search the bin"))
	tn.play(tn.pat.Type("*kicks the bin"))
	tn.sees(tn.quinn)

	finds := map[string]bool{}
	for i := range 60 {
		tn.play(tn.pat.Type([]string{"*searches the bin", "*opens the BIN, to search it."}[i%2]))
		got := tn.news(tn.quinn)
		if len(got) != 1 || !strings.Contains(got[0], "Pat finds ") {
			t.Fatalf("search %d showed %q", i+1, got)
		}
		finds[got[0]] = true
	}
	if len(finds) != 5 {
		t.Errorf("the finds are %v", finds)
	}
}

func TestLivingTownGivesSleepersANightcap(t *testing.T) {
	tn := newLivingTown(t)
	tn.play(tn.pat.Type("/bot outfit allow"))
	tn.play(tn.pat.Place(bed))
	tn.wantHat("awake on the bed", "")
	tn.play(tn.express("Sleep"))
	tn.wantHat("asleep on the bed", "Santa1")
	if got := strings.Join(tn.news(tn.pat), "\n"); strings.Count(got, "You are wearing a nightcap.") != 1 {
		t.Errorf("Pat saw %q", got)
	}
	tn.play(tn.pat.Place(square))
	tn.wantHat("asleep off the bed", "")
	tn.play(tn.pat.Place(bed))
	tn.wantHat("back on the bed", "Santa1")
	tn.play(tn.express(nil))
	tn.wantHat("awake again", "")

	tn.play(tn.pat.Wear(bc.Item{Group: "Hat", Name: "Beret1"}))
	tn.play(tn.express("Sleep"))
	tn.play(tn.express(nil))
	tn.wantHat("after a nap in their own hat", "Beret1")
}

func TestLivingTownTellsHowToConsent(t *testing.T) {
	tn := newLivingTown(t)
	tn.play(tn.pat.Place(bed))
	tn.play(tn.express("Sleep"))
	tn.Wait(time.Minute)
	tn.sees(tn.pat, "/bot outfit allow")
	tn.wantHat("without consent", "")

	tn.play(tn.pat.Type("/bot outfit allow"))
	tn.Wait(5 * time.Second)
	tn.wantHat("after doing as they were told", "Santa1")
}

func TestLivingTownKeepsTheLibraryQuiet(t *testing.T) {
	tn := newLivingTown(t)
	tn.play(tn.pat.Type("Hello!"))
	tn.play(tn.pat.Place(library))
	tn.play(tn.pat.Type("*reads"))
	tn.sees(tn.pat)
	tn.play(tn.quinn.Place(grid.Point{X: library.X + 1, Y: library.Y}))
	tn.play(tn.quinn.Type("Psst."))
	tn.sees(tn.quinn, "warning 1 of 3")

	tn.pat.Type("Who, me?")
	tn.play(tn.pat.Type("Sorry."))
	tn.sees(tn.pat, "warning 1 of 3", "warning 2 of 3")
	if at, _ := tn.pat.Position(); at != library {
		t.Errorf("after two lines Pat is at %s", at)
	}
	tn.play(tn.pat.Type("Really sorry."))
	got := strings.Join(tn.news(tn.pat), "\n")
	if !strings.Contains(got, "warning 3 of 3") || !strings.Contains(got, "The librarian shows you out.") {
		t.Errorf("after the third line Pat saw %q", got)
	}
	if at, _ := tn.pat.Position(); at.X < 5 || at.X > 7 || at.Y < 8 || at.Y > 10 {
		t.Errorf("after the third line Pat is at %s, and not in the street", at)
	}
	tn.play(tn.pat.Place(library))
	tn.play(tn.pat.Type("I am back."))
	tn.sees(tn.pat, "warning 1 of 3")
	tn.sees(tn.quinn)
}

func TestLivingTownSellsTheGoldKey(t *testing.T) {
	tn := newLivingTown(t)
	buy := func(granted int64, reply, keys string, left int64) {
		t.Helper()
		grant := feature.Operation{Moves: []feature.Move{feature.Grant(tn.pat.Number(), granted, 0)}}
		if _, err := tn.Actors().Pay(t.Context(), events.ByCLI, grant); err != nil {
			t.Fatal(err)
		}
		tn.play(tn.pat.Type("!buy"))
		tn.sees(tn.pat, reply)
		ledger, err := tn.Actors().Ledger(t.Context())
		if got := ledger.Members[tn.pat.Number()]; err != nil || got != (events.Balance{Available: left}) {
			t.Errorf("Pat has %+v (%v), want %d", got, err, left)
		}
		if got := tn.pat.Keys(); (got == 0) != (keys == "") || got != 0 && got.String() != keys {
			t.Errorf("Pat's keys are %q, want %q", got, keys)
		}
	}
	tn.play(tn.pat.Place(kiosk))
	buy(4, "costs 5 credits", "", 4)
	buy(1, "Here is your gold key.", "gold", 0)
	buy(5, "one is all you need", "gold", 5)
}

func TestLivingTownDarkensEveryEvening(t *testing.T) {
	tn := newLivingTown(t)
	// The clock jumps to just before the hour, which is in UTC. Berlin is an hour ahead in winter.
	var ahead time.Duration
	pass := func(day, hour int, background, line string) {
		t.Helper()
		jump := time.Date(2026, 1, day, hour, -2, 0, 0, time.UTC).Sub(tn.Now().Add(ahead))
		tn.JumpClock(jump)
		ahead += jump
		tn.Wait(110 * time.Second)
		tn.sees(tn.quinn)
		tn.Wait(20 * time.Second)
		tn.sees(tn.quinn, line)
		if room, _ := tn.Server.Room(actortest.Room); gjson.GetBytes(room.Properties, "Background").Str != background {
			t.Errorf("on day %d at %d:00 the background is not %s: %s", day, hour, background, gjson.GetBytes(room.Properties, "Background"))
		}
	}
	pass(1, 19, "ParkNight", "Evening falls")
	pass(2, 6, "ParkDay", "The sun comes up.")
	pass(2, 19, "ParkNight", "Evening falls")
}

func TestLivingTownIsPlayedInChinese(t *testing.T) {
	tn := newLivingTown(t)
	tn.play(tn.pat.Type("/bot 语言 中文"))
	tn.sees(tn.pat, "中文")
	tn.play(tn.pat.Place(bin))
	tn.play(tn.pat.Type("*翻了翻垃圾桶"))
	tn.sees(tn.pat, "Pat 找到了")
	tn.sees(tn.quinn, "Pat finds ")
	tn.play(tn.pat.Type("！购买"))
	tn.sees(tn.pat, "售价 5 积分")
}
