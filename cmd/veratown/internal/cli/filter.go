package cli

import (
	"cmp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/search"
)

// filterFlags are the flags that events and journal share, as they were typed.
type filterFlags struct {
	room, member, requester, correlation, since, until string
	streams, types, statuses                           []string
	last                                               int
	follow, json, wide, utc                            bool
}

const filterHelp = `A row must pass every filter. --stream, --type and --status take several values,
repeated or with commas. In --stream and --type, * is a wildcard, and a name also
matches all that is below it: "member" matches "member/plaza/1234".

A TIME is a span before now (90s, 2h, 3d, 1w), today, yesterday, a weekday
(tuesday is the last one before today), a date (2026-12-25) or a timestamp
(2026-12-25 18:30, 2026-12-25T18:30:00+01:00).
--until a day includes that day. Times are read and shown in this computer's
zone, unless they name an offset or --utc is given. JSON is always in UTC.`

func (f *filterFlags) register(cmd *cobra.Command, typeUsage string) {
	flags := cmd.Flags()
	flags.StringVar(&f.room, "room", "", "only the room with this `KEY`")
	flags.StringVar(&f.member, "member", "", "only what concerns `MEMBER`, a number or a name, or was caused by them")
	flags.StringVar(&f.requester, "requester", "", "only what `WHO` caused: a member, token:NAME, rule:KEY, game:KEY, sealed, cli or system")
	flags.StringSliceVar(&f.streams, "stream", nil, "only this `STREAM`, such as member/plaza/1234")
	flags.StringSliceVar(&f.types, "type", nil, typeUsage)
	flags.StringSliceVar(&f.statuses, "status", nil, "only this `STATUS` of an action, such as observed or failed")
	flags.StringVar(&f.correlation, "correlation", "", "only what the command with this `ID` caused")
	flags.StringVar(&f.since, "since", "", "only from this `TIME` on")
	flags.StringVar(&f.until, "until", "", "only before this `TIME`")
	flags.IntVarP(&f.last, "last", "n", 0, "only the last `N` rows")
	flags.BoolVarP(&f.follow, "follow", "f", false, "keep printing as the log grows, until interrupted")
	flags.BoolVar(&f.json, "json", false, "print one JSON object a line")
	flags.BoolVar(&f.wide, "wide", false, "add columns with IDs to the table")
	flags.BoolVar(&f.utc, "utc", false, "read and show times in UTC")
}

// A filter is what the flags select.
type filter struct {
	search.Filter
	last  int // negative for all rows
	zone  *time.Location
	names roster
}

func (f filterFlags) parse(cmd *cobra.Command, now time.Time, names roster) (filter, error) {
	if f.utc {
		now = now.UTC()
	}
	q := filter{last: -1, zone: now.Location(), names: names}
	q.Correlation = lowerTrim(f.correlation)
	// An unset shell variable must not turn a filter off.
	for _, name := range []string{"room", "member", "requester", "stream", "type", "status", "correlation", "since", "until"} {
		if flag := cmd.Flag(name); flag.Changed && strings.Trim(flag.Value.String(), `[]", `) == "" {
			return q, usagef("--%s is empty", name)
		}
	}
	if cmd.Flag("last").Changed {
		if q.last = f.last; q.last < 0 {
			return q, usagef("--last cannot be negative")
		}
	}
	for _, name := range []string{"until", "from-file"} {
		if f.follow && cmd.Flag(name).Changed {
			return q, usagef("--follow cannot be used with --%s", name)
		}
	}
	err := cmp.Or(
		parseFlag("room", f.room, &q.Room, parseRoomKey),
		parseFlag("member", f.member, &q.Member, names.parseMember),
		parseFlag("requester", f.requester, &q.By, names.parseBy),
		parseFlag("stream", f.streams, &q.Streams, search.ParsePatterns),
		parseFlag("type", f.types, &q.Types, search.ParsePatterns),
		parseFlag("status", f.statuses, &q.Statuses, search.ParseStatuses),
		parseFlag("since", f.since, &q.Since, func(s string) (time.Time, error) { p, err := parsePeriod(s, now); return p.start, err }),
		parseFlag("until", f.until, &q.Until, func(s string) (time.Time, error) { p, err := parsePeriod(s, now); return p.end, err }),
	)
	if err == nil && !q.Until.IsZero() && !q.Since.Before(q.Until) {
		err = usagef("--since (%s) must be before --until (%s)", q.clock(q.Since), q.clock(q.Until))
	}
	return q, err
}

// parseFlag stores a flag's parsed value, unless the flag was not given.
func parseFlag[In string | []string, Out any](name string, in In, out *Out, parse func(In) (Out, error)) (err error) {
	if len(in) == 0 {
		return nil
	}
	if *out, err = parse(in); err != nil {
		return usagef("--%s: %w", name, err)
	}
	return nil
}

// clock shows a time. Each one names its zone, which summer time may change.
func (q filter) clock(t time.Time) string { return t.In(q.zone).Format("2006-01-02 15:04:05.000 MST") }

// nothingFound explains an empty table, with the times as they were understood.
func (q filter) nothingFound(noun string) string {
	text := "No " + noun + " found"
	if !q.Since.IsZero() {
		text += " since " + q.clock(q.Since)
	}
	if !q.Until.IsZero() {
		text += " before " + q.clock(q.Until)
	}
	return text + "."
}

func lowerTrim(s string) string { return strings.ToLower(config.Unquote(s)) }

// parseRoomKey takes a key, or a name that gives one.
func parseRoomKey(s string) (string, error) {
	return config.KeyFor(strings.ReplaceAll(config.Unquote(s), "’", "'")), nil
}
