package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/gameoffer"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/terminal"
)

// A gameOffer is an offer that can be printed.
type gameOffer struct{ gameoffer.Offer }

// print shows an owner what they are about to install. What the game may do comes last,
// so that no text of its author's can push that off the screen.
func (o gameOffer) print(out io.Writer, room string, g world.Game, facts *grid.Facts, extra []func() feature.Feature) {
	title := fmt.Sprintf("Game %s for room %s:", inertText(o.Key), room)
	about := []string{o.Name + ", version " + o.Version}
	if o.Revision != 0 {
		about[0] += ", in place of " + o.Replaces
	}
	printSection(out, title, append(about, g.Help))
	printChanges(out, o.Changes)
	printSection(out, "On the map, shifted by "+o.At.String()+":", o.footprint(g, facts))
	printSection(out, "Its script:", o.script(g))
	printSection(out, "Commands:", o.Commands)
	printSection(out, "Inputs, which --set changes:", o.inputs(g))
	printSection(out, "Warnings:", warningTexts(o.Warnings))
	printSection(out, "It may:", o.rights(extra))
}

// printSection prints a heading and its items, if it has any. An item may be a stranger's text,
// so each of its lines is indented, and is too short for a terminal to break.
func printSection(out io.Writer, heading string, items []string) {
	const columns, longest = 79, 2000
	items = slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" })
	if len(items) == 0 {
		return
	}
	fmt.Fprintln(out, heading)
	for _, item := range items {
		text := []rune(inertText(strings.Join(strings.Fields(item), " ")))
		if len(text) > longest {
			text = append(text[:longest], '…')
		}
		fmt.Fprintln(out, strings.Join(terminal.Wrap("  "+string(text), columns, "      "), "\n"))
	}
}

// printChanges names what comes and what goes, a kind on each line, and says how the rest differs.
func printChanges(out io.Writer, changes []world.Change) {
	var differences []string
	for _, c := range changes {
		for _, detail := range c.Details {
			differences = append(differences, fmt.Sprintf("%s, %s", c.What, detail))
		}
	}
	printSection(out, "It adds:", byKind(changes, "add"))
	printSection(out, "It changes:", differences)
	printSection(out, "It takes out:", byKind(changes, "remove"))
}

// byKind returns lines such as "locations: race.start, race.finish", for the changes with a verb.
func byKind(changes []world.Change, verb string) (lines []string) {
	keys := map[string][]string{}
	for _, c := range changes {
		if cut := strings.LastIndex(c.What, " "); c.Verb == verb && cut > 0 {
			keys[c.What[:cut]] = append(keys[c.What[:cut]], c.What[cut+1:])
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(keys)) {
		lines = append(lines, counted(len(keys[kind]), kind)+": "+strings.Join(keys[kind], ", "))
	}
	return lines
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func warningTexts(warnings []string) (texts []string) {
	for _, w := range warnings {
		texts = append(texts, strings.TrimPrefix(w, "Warning: "))
	}
	return texts
}

func (o gameOffer) footprint(g world.Game, facts *grid.Facts) (lines []string) {
	cells, _ := g.Map.Cells(facts) // the town has checked them
	if len(cells) > 0 {
		lines = append(lines, "It redraws "+counted(len(cells), "tile")+o.bounds(slices.Collect(maps.Keys(cells))))
	}
	var places []grid.Point
	for _, l := range g.Locations {
		places = slices.AppendSeq(places, l.Region.All())
	}
	for _, d := range g.Doors {
		places = append(places, d.At())
	}
	if places != nil {
		lines = append(lines, "Its places lie"+o.bounds(places))
	}
	return lines
}

// bounds words the smallest rectangle around points, once they are shifted.
func (o gameOffer) bounds(points []grid.Point) string {
	nw, se := points[0], points[0]
	for _, p := range points {
		nw, se = grid.Point{X: min(nw.X, p.X), Y: min(nw.Y, p.Y)}, grid.Point{X: max(se.X, p.X), Y: max(se.Y, p.Y)}
	}
	return fmt.Sprintf(" between %s and %s.", o.At.Shift(nw), o.At.Shift(se))
}

func (o gameOffer) script(g world.Game) []string {
	if len(g.Files) == 0 {
		return nil
	}
	lines := 0
	for _, text := range g.Files {
		lines += strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	}
	return []string{counted(lines, "line") + " of JavaScript, with no access to your files or the network."}
}

func (o gameOffer) inputs(g world.Game) (lines []string) {
	for _, in := range g.Inputs {
		lines = append(lines, fmt.Sprintf("%s = %q — %s", in.Key, o.Inputs[in.Key], cmp.Or(in.Help, "Its type is "+in.Type+".")))
	}
	return lines
}

// rights says what the game may do, and marks what the installed version may not.
func (o gameOffer) rights(extra []func() feature.Feature) (lines []string) {
	for _, right := range o.Rights(actors.Features(extra...)) {
		line := right.Text
		if right.New {
			line = "NEW: " + line
		}
		if right.Commands != nil {
			line += " (" + strings.Join(right.Commands, ", ") + ")"
		}
		lines = append(lines, line)
	}
	return lines
}
