package feature

import (
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
)

// A Text is formats and their arguments, which are put together only when a reader is known.
// Each format is translated by itself, so let it be a whole sentence where that can be.
// The zero Text says nothing.
type Text struct{ parts []part }

type part struct {
	format string
	args   []any
}

// Textf returns a Text, with the verbs of package fmt. The format is a constant: a user's words
// belong among the arguments, where a string is always shown as it is.
//
// These arguments are shown for the reader: a member, a list of members, a [Refusal], [Variants],
// a list of Texts, and whatever has a method Text() Text, as a Text, a [Caller] and [Credits] do.
func Textf(format string, args ...any) Text { return Text{}.Add(format, args...) }

// Listed returns the Text for the Summary, the Help or the Noun of a feature, a command, a kind
// or a trigger, or for the name of a kind.
func Listed(text string) Text {
	if text == "" {
		return Text{}
	}
	return Text{[]part{{format: strings.ReplaceAll(text, "%", "%%")}}}
}

// Add returns t followed by more.
func (t Text) Add(format string, args ...any) Text {
	if format == "" {
		return t
	}
	return Text{append(slices.Clip(t.parts), part{format, args})}
}

// IsZero reports whether nothing has been added to t.
func (t Text) IsZero() bool { return t.parts == nil }

// Lines returns the texts that say anything, each on a line of its own.
func Lines(lines ...Text) (all Text) {
	for _, line := range lines {
		if !all.IsZero() && !line.IsZero() {
			all.parts = append(all.parts, part{format: "\n"})
		}
		all.parts = append(all.parts, line.parts...)
	}
	return all
}

// Count returns a number in the words that fit it, as in Count(n, "%d step", "%d steps").
func Count[N ~int | ~int64](n N, oneFormat, manyFormat string) Text {
	if n == 1 {
		return Textf(oneFormat, int64(n))
	}
	return Textf(manyFormat, int64(n))
}

// Text makes a Text the [Result] of a command that has nothing else to return.
func (t Text) Text() Text { return t }

// String returns the text in English, with members as bare numbers. That is the form for the log.
func (t Text) String() string { return t.For(Reader{}) }

// Variants are an owner's own text in several languages, by their codes.
type Variants map[string]string

// Text names the caller for a member.
func (c Caller) Text() Text {
	switch {
	case c.Member != 0:
		return Textf("%s", c.Member)
	case c.Rule() != "":
		return Textf("Rule %s", c.Rule())
	case c.Game() != "":
		return Textf("Game %s", c.Game())
	}
	return Textf("The operator")
}

// Quote returns a user's text for a reply: in quotes, on one line, and short.
func Quote(text string) string { return typing.Quote(text) }

// Plain returns a user's text on one line, with single spaces, and without the
// characters that steer a terminal or turn the text around.
func Plain(text string) string { return typing.Plain(text) }

// Credits is an amount that prints as "1 credit" or "5 credits".
type Credits int64

func (c Credits) String() string { return c.Text().String() }

// Text returns the amount with its noun.
func (c Credits) Text() Text { return Count(c, "%d credit", "%d credits") }

// When says when t was, for a reader in any time zone.
func When(t, now time.Time) Text {
	ago := Textf("just now")
	switch d := now.Sub(t); {
	case d < -time.Minute:
		ago = Textf("by a clock that has since been set back")
	case d >= 48*time.Hour:
		ago = Textf("%d days ago", int64(d/(24*time.Hour)))
	case d >= time.Hour:
		ago = Textf("%d h ago", int64(d/time.Hour))
	case d >= time.Minute:
		ago = Textf("%d min ago", int64(d/time.Minute))
	}
	return Textf("%s, %s", t.UTC().Format("2006-01-02 15:04 UTC"), ago)
}

// Page is the arguments of a command that lists something.
type Page struct {
	Page int `arg:"page,optional" min:"1"`
}

// Of returns this page of lines under a title, or none if there are no lines. Pages
// keep a long list from filling the send queue.
func (p Page) Of(title Text, lines []Text, size int, none Text) (Text, error) {
	page, pages := max(p.Page, 1), (len(lines)+size-1)/size
	switch {
	case len(lines) == 0:
		return none, nil
	case page > pages:
		return Text{}, Mistakef(`"%d" is not a page from 1 to %d.`, page, pages)
	case pages > 1:
		title = Textf("%s, page %d of %d", title, page, pages)
	}
	return Textf("%s:\n%s", title, Lines(lines[(page-1)*size:min(page*size, len(lines))]...)), nil
}

// BareName returns a member's name without their number, or the number if no name is known.
// Render is [Context.Render].
func BareName(render func(Text) string, n bc.MemberNumber) string {
	return strings.TrimSuffix(render(Textf("%s", n)), " "+n.String())
}

// TellAdmins is [Context.Tell] for each admin who is in the room.
func TellAdmins(ctx Context, format string, args ...any) {
	if room := ctx.Room(); room != nil {
		for _, m := range room.Members {
			if room.IsAdmin(m.Number) && !ctx.Ours(m.Number) {
				ctx.Tell(m.Number, format, args...)
			}
		}
	}
}
