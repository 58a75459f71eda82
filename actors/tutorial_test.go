package actors_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

const tutorialPage = "../docs/admins/tutorial.md"

// The lines of the tutorial's chat that are inputs, besides the reader's own commands.
var (
	tutorialWalk  = regexp.MustCompile(`^\((You|Bob) walks? to (\d+),(\d+)\.\)$`)
	tutorialPause = regexp.MustCompile(`^\((\d+) seconds pass\.\)$`)
	tutorialGuest = regexp.MustCompile(`^\(Bob types (.+)\)$`)
)

// TestTutorial plays the page's blocks of chat in one room. A line that begins with "→" is
// what the reader sees after the input above it. With -rewrite, those lines are written afresh.
func TestTutorial(t *testing.T) {
	r := reader{Town: simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza"}}}), t: t}
	r.you, r.bob = r.Join("Admin", "plaza", 1, 1), r.Join("Bob", "plaza", 1, 3)
	r.Wait(5 * time.Second)
	r.read = len(r.you.Seen())

	page, inChat := contentOf(t, tutorialPage), false
	var played strings.Builder
	for line := range strings.Lines(page) {
		text := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(text, "```"):
			inChat = text == "```text"
			played.WriteString(line)
		case !inChat || text == "":
			played.WriteString(line)
		case !strings.HasPrefix(line, "→") && !strings.HasPrefix(line, "  "):
			played.WriteString(line + r.play(text))
		}
	}
	switch got := played.String(); {
	case r.you.Teleports() < 2 || r.you.Keys() == 0 || !strings.Contains(got, "Bob digs up gem number 2."):
		t.Errorf("the trap, the shop or the scoreboard does not work:\n%s", got)
	case *rewrite:
		if err := os.WriteFile(tutorialPage, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	case got != page:
		t.Errorf("%s is out of date. Run this test with -rewrite. The page should be:\n%s", tutorialPage, got)
	}
}

// A reader follows the tutorial as a room admin, with Bob as their guest.
type reader struct {
	*simtown.Town
	t        *testing.T
	you, bob *bcsim.Player
	// read counts the lines of the reader's chat that are accounted for.
	read int
}

// play carries out one input, and returns what the reader then sees.
func (r *reader) play(input string) (seen string) {
	teleports, keys, pause := r.you.Teleports(), r.you.Keys(), 3*time.Second
	from, _ := r.you.Position()
	if m := tutorialWalk.FindStringSubmatch(input); m != nil {
		var to grid.Point
		_, _ = fmt.Sscan(m[2]+" "+m[3], &to.X, &to.Y) // the pattern has only digits there
		r.Do(map[string]*bcsim.Player{"You": r.you, "Bob": r.bob}[m[1]].Walk(to))
		if m[1] == "You" {
			from = to
		}
	} else if m := tutorialPause.FindStringSubmatch(input); m != nil {
		pause, _ = time.ParseDuration(m[1] + "s") // likewise
	} else if m := tutorialGuest.FindStringSubmatch(input); m != nil {
		r.Do(r.bob.Type(m[1]))
	} else if strings.HasPrefix(input, "(") {
		r.t.Fatalf("%s has %s, which this test can't play", tutorialPage, input)
	} else {
		r.Do(r.you.Type(input))
	}
	r.Wait(pause)

	lines := r.you.Seen()
	for _, line := range lines[r.read:] {
		if line.From == r.Number("plaza") && line.Type != "Action" {
			seen += "→ " + strings.ReplaceAll(strings.TrimLeft(line.Text, "(*"), "\n", "\n  ") + "\n"
		}
	}
	r.read = len(lines)
	if at, _ := r.you.Position(); r.you.Teleports() > teleports && at != from {
		seen += fmt.Sprintf("→ (You are now at %s.)\n", at)
	}
	if r.you.Keys() != keys {
		seen += fmt.Sprintf("→ (Your keys: %s.)\n", r.you.Keys())
	}
	return seen
}
