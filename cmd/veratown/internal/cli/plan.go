package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/veratown-bot/veratown/bc/grid"
)

// planFlags are the flags of plan as they were typed.
type planFlags struct {
	file, from         string
	to, occupied, keys []string
	admin, json        bool
	maxSteps           int
}

func newPlanCommand() *cobra.Command {
	var f planFlags
	cmd := &cobra.Command{
		Use:   "plan --map FILE --from X,Y --to X,Y",
		Short: "Find the route that a walk would take on a map file",
		Long: `Plan finds the route that "!map walk" would take, and draws it. It needs no
account and no network. Type /mapcopy in the game and paste the result into a
file; MapData as JSON works too, and the file "-" is standard input.

With several goals the nearest wins, and ties go to the lowest Y, then X. The
drawing marks the start GO, the goal TO and other members @@.

With --json it prints one of:
  {"steps":2,"tiles":[[3,5],[4,5],[5,5]]}          from start to goal
  {"error":"no_route"}                             exit status 1
  {"error":"too_long","steps":81,"max_steps":80}   exit status 1`,
		Example: `  veratown plan --map plaza.txt --from 3,5 --to 20,12
  veratown plan --map plaza.txt --from 3,5 --to rect:18,10,22,14 --key gold --occupied 4,5 --json`,
		RunE: func(cmd *cobra.Command, _ []string) error { return runPlan(cmd, f) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.file, "map", "", "the map `FILE`, at most 1 MiB")
	flags.StringVar(&f.from, "from", "", "the tile `X,Y` to start on")
	flags.StringArrayVar(&f.to, "to", nil, "a goal tile `X,Y`, or a region such as rect:1,1,4,4; may repeat")
	flags.StringArrayVar(&f.occupied, "occupied", nil, "a tile `X,Y` where someone else stands; may repeat")
	flags.StringArrayVar(&f.keys, "key", nil, "a `KEY` that the walker holds: bronze, silver or gold; may repeat")
	flags.BoolVar(&f.admin, "admin", false, "the walker is a room admin")
	flags.IntVar(&f.maxSteps, "max-steps", 80, "refuse a route of more than `N` steps")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func runPlan(cmd *cobra.Command, f planFlags) error {
	q, err := f.query()
	if err != nil {
		return err
	}
	if q.terrain.Map, err = readPlanMap(f.file, cmd.InOrStdin()); err != nil {
		return err
	}
	route, err := q.terrain.Plan(q.from, q.goals)
	found := !errors.Is(err, grid.ErrNoRoute)
	if f.json {
		return q.printJSON(cmd.OutOrStdout(), route, found)
	}
	return q.draw(cmd.OutOrStdout(), route, found)
}

// A planQuery is a checked question for the planner.
type planQuery struct {
	terrain  grid.Terrain
	from     grid.Point
	goals    grid.Region
	maxSteps int
}

// query checks the flags. It leaves the map to be read.
func (f planFlags) query() (*planQuery, error) {
	switch {
	case f.file == "":
		return nil, usagef("--map is required")
	case f.from == "":
		return nil, usagef("--from is required")
	case len(f.to) == 0:
		return nil, usagef("--to is required")
	case f.maxSteps < 0:
		return nil, usagef("--max-steps cannot be negative")
	}
	q := &planQuery{maxSteps: f.maxSteps}
	q.terrain.Walker.Admin = f.admin
	var err error
	if q.from, err = grid.ParsePoint(f.from); err != nil {
		return nil, usagef("--from: %w", err)
	}
	if q.goals, err = parseTiles(f.to); err != nil {
		return nil, usagef("--to: %w", err)
	}
	if q.terrain.Occupied, err = parseTiles(f.occupied); err != nil {
		return nil, usagef("--occupied: %w", err)
	}
	if err = q.terrain.Walker.Keys.UnmarshalText([]byte(strings.Join(f.keys, ","))); err != nil {
		return nil, usagef("--key: %w", err)
	}
	return q, nil
}

// parseTiles returns the union of values, each of them "X,Y" or a region.
func parseTiles(values []string) (grid.Region, error) {
	var all grid.Region
	for _, value := range values {
		if !strings.Contains(value, ":") {
			value = "xy:" + value
		}
		r, err := grid.ParseRegion(value)
		if err != nil {
			return grid.Region{}, err
		}
		for p := range r.All() {
			all.Add(p)
		}
	}
	return all, nil
}

func readPlanMap(name string, stdin io.Reader) (*grid.Map, error) {
	in := stdin
	if name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	data, err := io.ReadAll(io.LimitReader(in, grid.MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	m, err := grid.Read(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
}

func (q *planQuery) printJSON(w io.Writer, route []grid.Point, found bool) error {
	var result struct {
		Error    string       `json:"error,omitempty"`
		Steps    *int         `json:"steps,omitempty"`
		MaxSteps *int         `json:"max_steps,omitempty"`
		Tiles    []grid.Point `json:"tiles,omitempty"`
	}
	switch steps := len(route); {
	case !found:
		result.Error = "no_route"
	case steps > q.maxSteps:
		result.Error, result.Steps, result.MaxSteps = "too_long", &steps, &q.maxSteps
	default:
		result.Steps, result.Tiles = &steps, append([]grid.Point{q.from}, route...)
	}
	if err := json.NewEncoder(w).Encode(result); err != nil {
		return err
	}
	if result.Error != "" {
		return errSilent
	}
	return nil
}

// draw shows the map even without a usable route, since that is where the
// reason is to be seen.
func (q *planQuery) draw(w io.Writer, route []grid.Point, found bool) error {
	opts := grid.DrawOptions{Route: route, Color: wantsColor(w), Legend: true}
	goals := q.goals
	if len(route) > 0 {
		goals = grid.RegionOf(route[len(route)-1])
	}
	for p := range goals.All() {
		opts.Marks = append(opts.Marks, grid.Mark{At: p, Label: "TO", Highlight: true})
	}
	for p := range q.terrain.Occupied.All() {
		opts.Marks = append(opts.Marks, grid.Mark{At: p, Label: "@@"})
	}
	opts.Marks = append(opts.Marks, grid.Mark{At: q.from, Label: "GO", Highlight: true})
	if err := grid.Draw(w, q.terrain.Map, nil, opts); err != nil {
		return err
	}

	var summary string
	switch steps := len(route); {
	case !found:
		return fmt.Errorf("no route from %v to %s", q.from, strings.TrimPrefix(q.goals.String(), "xy:"))
	case steps > q.maxSteps:
		return fmt.Errorf("the route to %v has a length of %d, over the limit of %d; --max-steps raises it",
			route[steps-1], steps, q.maxSteps)
	case steps == 0:
		summary = fmt.Sprintf("0 steps: %v is already a goal.", q.from)
	case steps == 1:
		summary = fmt.Sprintf("1 step from %v to %v.", q.from, route[0])
	default:
		summary = fmt.Sprintf("%d steps from %v to %v.", steps, q.from, route[steps-1])
	}
	_, err := fmt.Fprintf(w, "\n%s\n", summary)
	return err
}

// wantsColor reports whether w is a terminal whose user has not turned colour off.
func wantsColor(w io.Writer) bool {
	f, ok := fileOf(w)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
