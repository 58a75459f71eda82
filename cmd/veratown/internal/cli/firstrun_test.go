package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/desktop"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/starter"
)

const ownerPassword = "Sesame0815"

// An owner sits at a fake terminal. The simulator has the bot as member 1, and the owner as 2.
type owner struct {
	*testing.T
	ctx      context.Context
	sim      *bcsim.Server
	url, dir string
	clicked  bool

	keys      *io.PipeWriter
	interrupt func()
	ended     chan error
	opened    chan string

	mu     sync.Mutex
	screen strings.Builder
	read   int // how much of the screen has been answered
}

func newOwner(t *testing.T) *owner {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	o := &owner{T: t, ctx: ctx, sim: bcsim.NewServer(bcsim.Options{}), dir: t.TempDir()}
	for _, account := range [][2]string{{"townbot", ownerPassword}, {"Owner", "Owner"}, {"Guest", "Guest"}} {
		_, err := o.sim.AddAccount(account[0], account[1])
		o.must(err)
	}
	l, err := o.sim.Listen("127.0.0.1:0")
	o.must(err)
	t.Cleanup(func() { _ = l.Close() })
	o.url = l.URL()
	return o
}

func (o *owner) must(err error) {
	o.Helper()
	if err != nil {
		o.Fatalf("%v\nThe terminal shows:\n%s", err, o.shown())
	}
}

func (o *owner) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.screen.Write(p)
}

func (o *owner) shown() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.screen.String()
}

// start always names the simulator, so that no slip in a script can lead to the public game.
func (o *owner) start() {
	stdin, keys := io.Pipe()
	ctx, interrupt := context.WithCancel(o.ctx)
	ended, opened, done := make(chan error, 1), make(chan string, 1), make(chan struct{})
	o.keys, o.interrupt, o.ended, o.opened = keys, interrupt, ended, opened
	cmd := &cobra.Command{}
	cmd.SetContext(ctx)
	cmd.SetIn(stdin)
	cmd.SetErr(o)
	f := &firstRun{
		interview: newInterview(cmd, false), server: o.url, http: "127.0.0.1:0",
		launch: desktop.Launch{Clicked: o.clicked, Work: o.dir, Program: o.dir},
		open:   func(page string) error { opened <- page; return nil },
	}
	go func() { defer close(done); ended <- f.run(ctx) }()
	o.Cleanup(func() { interrupt(); _ = keys.Close(); <-done })
}

func (o *owner) sees(text string) {
	o.Helper()
	if !until(o.ctx, func() bool { return strings.Contains(o.shown()[o.read:], text) }) {
		o.must(fmt.Errorf("%q never came", text))
	}
	o.read += strings.Index(o.shown()[o.read:], text) + len(text)
}

// answers takes turns of what is asked and what is typed.
func (o *owner) answers(turns ...string) {
	o.Helper()
	for i := 0; i < len(turns); i += 2 {
		o.sees(turns[i])
		_, err := io.WriteString(o.keys, turns[i+1]+"\n")
		o.must(err)
	}
}

func (o *owner) stop() {
	o.Helper()
	o.interrupt()
	o.must(<-o.ended)
}

func (o *owner) player(name string) *bcsim.Player {
	p := bcsim.NewPlayer(o.sim.Dialer("http://localhost"), bcsim.PlayerConfig{Name: name, Behaviour: bcsim.Behaviour{ReportDelay: time.Millisecond}})
	o.Cleanup(p.Close)
	o.must(p.Login().Wait(o.ctx))
	return p
}

// console follows the page that the browser was given, and returns a reader of the API.
func (o *owner) console() func(path string) string {
	o.Helper()
	o.sees("The console is opening")
	page := <-o.opened
	text, err := os.ReadFile(page)
	o.must(err)
	link := regexp.MustCompile(`url=(http://[^/]+)/#token=(\w+)`).FindStringSubmatch(string(text))
	if shown := o.shown() + page; strings.Contains(shown, link[2]) || strings.Contains(shown, ownerPassword) {
		o.Errorf("a secret is in %s", shown)
	}
	for _, path := range []string{page, filepath.Join(o.dir, "bot.password")} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			o.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
	return func(path string) string {
		r, err := http.NewRequestWithContext(o.ctx, http.MethodGet, link[1]+"/api/v1"+path, nil)
		o.must(err)
		r.Header.Set("Authorization", "Bearer "+link[2])
		r.Close = true
		answer, err := http.DefaultClient.Do(r)
		o.must(err)
		defer answer.Body.Close()
		body, err := io.ReadAll(answer.Body)
		o.must(err)
		return string(body)
	}
}

func (o *owner) mapOf(room string) *grid.Map {
	state, _ := o.sim.Room(room)
	m, _ := grid.ParseMapData(state.MapData)
	return m
}

func TestFirstRunEndsInALiveTown(t *testing.T) {
	o := newOwner(t)
	guest := o.player("Guest")
	o.must(guest.Create(bcsim.RoomSettings{Name: "Taken"}).Wait(o.ctx))
	o.start()
	o.answers(
		"logs in with", "town bot", "no spaces", "townbot", "password of townbot", "wrong",
		"logs in with [townbot]", "", "password of townbot", ownerPassword,
		"member number", "1", "the bot's number", "#2",
		"room's name", "taken", "no admin", "Mill Town", "language", "", "Begin with it? [yes]", "")
	get := o.console()
	until(o.ctx, func() bool { return strings.Contains(get("/rooms/mill-town"), `"in_room":true`) })
	if room := get("/rooms/mill-town"); !strings.Contains(room, "Tea House") || !strings.Contains(get("/qualification"), `"idle"`) {
		t.Errorf("the console shows %s", room)
	}

	guest.Leave()
	guest.Join("Mill Town")
	for _, turn := range []struct {
		at          grid.Point
		typed, told string
	}{
		{grid.Point{X: 20, Y: 26}, "!fortune", "Your fortune says"},
		{grid.Point{X: 7, Y: 23}, "!tea", "Guest is served"},
		{grid.Point{X: 32, Y: 27}, "", "10 credits"},
		{grid.Point{X: 30, Y: 22}, "!language cn", "中文"},
		{grid.Point{X: 31, Y: 22}, "!钓鱼", "鱼线"},
	} {
		o.must(guest.Place(turn.at).Wait(o.ctx))
		until(o.ctx, func() bool {
			return strings.Contains(get("/rooms/mill-town/members/3"), fmt.Sprintf("[%d,%d]", turn.at.X, turn.at.Y))
		})
		if turn.typed != "" {
			guest.Type(turn.typed)
		}
		_, err := guest.Await(o.ctx, turn.told)
		o.must(err)
	}

	// The games' default places are meadow, so they take nothing from the town.
	_, drawn, err := starter.Town()
	o.must(err)
	for _, game := range []string{"race", "levers"} {
		args := []string{"game", "add", game, "--yes", "--config", filepath.Join(o.dir, config.DefaultFile)}
		if Main(o.ctx, args, strings.NewReader(""), o, o) != exitOK {
			o.must(fmt.Errorf("%s was not added", game))
		}
	}
	meadow, lastTile := drawn.Cell(grid.Point{X: 1, Y: 1}), grid.Point{X: 37, Y: 14}
	if !until(o.ctx, func() bool { return o.mapOf("Mill Town").Cell(lastTile) != meadow }) {
		t.Error("the games were not drawn")
	}
	changes, _ := grid.Diff(drawn, o.mapOf("Mill Town"))
	for _, c := range changes {
		if drawn.Cell(c.At) != meadow {
			t.Errorf("a game has drawn over %v", c.At)
		}
	}

	// A second start beside the first only opens the console.
	stopFirst, firstEnded := o.interrupt, o.ended
	o.start()
	o.sees("running already")
	o.console()
	o.must(<-o.ended)
	stopFirst()
	o.must(<-firstEnded)

	o.start()
	if games := o.console()("/rooms/mill-town/games"); !strings.Contains(games, `"race"`) {
		t.Errorf("the next start has the games %s", games)
	}
	o.stop()
}

func TestFirstRunReplacesAMapOnlyIfTold(t *testing.T) {
	for answer, replaced := range map[string]bool{"": false, "yes": true} {
		t.Run("answer "+answer, func(t *testing.T) {
			o := newOwner(t)
			own := grid.NewMap(grid.Always, grid.Cell{Tile: 101, Object: grid.NoObject})
			host := o.player("Owner")
			o.must(host.Create(bcsim.RoomSettings{Name: "Home", MapData: own.MapData()}).Wait(o.ctx))
			o.start()
			o.answers("logs in with", "townbot", "password", ownerPassword, "member number", "2",
				"room's name", "Home", "REPLACE the map of Home? [no]", answer)
			get := o.console()
			until(o.ctx, func() bool { return strings.Contains(get("/rooms/home"), `"in_room":true`) })
			o.must(host.Promote(1).Wait(o.ctx))
			if replaced {
				o.sees("has the starter town's map now")
			}
			o.stop()
			if changes, _ := grid.Diff(own, o.mapOf("Home")); (len(changes) > 0) != replaced {
				t.Errorf("%d tiles have changed", len(changes))
			}
		})
	}
}

func TestSettingUpAgainKeepsWhatWasBuilt(t *testing.T) {
	o := newOwner(t)
	path := filepath.Join(o.dir, config.DefaultFile)
	setUp := func(lastQuestion, answer string) func(string) string {
		o.start()
		o.answers("logs in with", "townbot", "password", ownerPassword, "member number", "2",
			"room's name", "Mill", "language", "", lastQuestion, answer)
		return o.console()
	}
	setUp("Begin with it? [yes]", "")
	if Main(o.ctx, []string{"do", "--config", path, "location edit cafe name:Bakery"}, strings.NewReader(""), o, o) != exitOK {
		o.must(errors.New("the tea house was not renamed"))
	}
	o.stop()

	for _, again := range []struct{ answer, name string }{{"", "Bakery"}, {"yes", "Tea House"}} {
		o.must(os.Remove(path))
		if cafe := setUp("same names? [no]", again.answer)("/rooms/mill/locations/cafe"); !strings.Contains(cafe, again.name) {
			t.Errorf("after the answer %q, the location is %s", again.answer, cafe)
		}
		if again.answer == "yes" {
			o.sees("has the starter town's map now")
		}
		o.stop()
	}
}

func TestFirstRunGivenUpLeavesNothing(t *testing.T) {
	o := newOwner(t)
	for _, giveUp := range []func(){func() { o.interrupt() }, func() { _ = o.keys.Close() }} {
		o.start()
		o.answers("logs in with", "townbot", "password", ownerPassword)
		o.sees("member number")
		giveUp()
		o.sees("Nothing was saved")
		if files, _ := os.ReadDir(o.dir); <-o.ended == nil || len(files) > 0 {
			t.Errorf("it succeeded, or left %v", files)
		}
	}
}

func TestALaterStartThatFails(t *testing.T) {
	o := newOwner(t)
	write := func(name, text string) { o.must(os.WriteFile(filepath.Join(o.dir, name), []byte(text), 0o600)) }
	write(config.DefaultFile, "sever: nowhere")
	o.clicked = true
	o.start()
	o.sees(`did you mean "server"`)
	o.answers("Press Enter to close", "")
	<-o.ended

	write(config.DefaultFile, "server: "+o.url+"\nhttp: 127.0.0.1:0\nrooms: [{name: Mill, account: townbot, password_file: bot.password}]")
	write("bot.password", "outdated")
	o.start()
	o.answers("password of townbot", ownerPassword)
	o.sees("in the room")
	o.stop()
}
