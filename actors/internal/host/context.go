package host

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/person"
	"github.com/veratown-bot/veratown/actors/internal/runtime"
	"github.com/veratown-bot/veratown/actors/internal/store"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/names"
)

// An instance is its feature's [feature.Context]. Its larger parts have files of their own.

func (in *instance) Now() time.Time   { return in.sh.Now() }
func (in *instance) Random(n int) int { return in.random.IntN(n) }
func (in *instance) Room() *bc.Room   { return in.host.room }

func (in *instance) Enabled(name string) bool {
	u := in.host.unit(name)
	return u != nil && u.on
}

func (in *instance) Logger() *slog.Logger {
	return in.sh.Env.Logger.With("room", in.host.Key, "feature", in.Name)
}

func (in *instance) Status() feature.Status {
	h := in.host
	return feature.Status{
		Room: h.Key, Started: h.Started, Queued: max(h.Queued.Load(), in.copies),
		Qualified: h.Qualified.Load(), LogDown: in.sh.Env.LogDown.Load(), Stopping: h.closed,
		Outages: in.sh.Env.LogReturns.Load(),
	}
}

func (in *instance) Ours(n bc.MemberNumber) bool     { return in.host.Directory.Ours(n) }
func (in *instance) Render(text feature.Text) string { return in.sh.Render(text) }
func (in *instance) Cause() feature.Cause            { return in.sh.Cause() }

// recently is how long a member who has left still shares their name with those who are here.
const recently = 8 * 24 * time.Hour

func (in *instance) Named(name string) []bc.MemberNumber {
	// Counting the recently seen keeps a guest from taking the name of someone who has just left.
	found := in.sh.Env.Names.FindSince(name, in.Now().Add(-recently))
	if room := in.Room(); room != nil {
		for _, m := range room.Members {
			if names.Of(m.Character).Fits(name) && !slices.Contains(found, m.Number) {
				found = append(found, m.Number)
			}
		}
	}
	if found == nil {
		return in.sh.Env.Names.Find(name)
	}
	return found
}

func (in *instance) Under(cause feature.Cause, f func()) {
	defer in.sh.SetCause(in.sh.Cause())
	in.sh.SetCause(cause)
	f()
}

func (in *instance) Record(d events.Data) feature.Cause {
	in.mustOwn(d)
	cause := in.sh.Lead(d)
	in.Under(cause, func() { in.host.tellListeners(d) })
	return cause
}

// mustOwn also refuses an edit, which only Change may record.
func (in *instance) mustOwn(d events.Data) {
	_, edits := d.(store.Editor)
	if edits || !slices.ContainsFunc(in.Events, func(own events.Data) bool { return reflect.TypeOf(own) == reflect.TypeOf(d) }) {
		panic(fmt.Sprintf("feature %s records %T, which is not in its Events, or is an edit", in.Name, d))
	}
}

func (in *instance) Listen(eventType string, f func(events.Data)) {
	in.listeners[eventType], in.host.listened[eventType] = append(in.listeners[eventType], f), true
	if eventType == (feature.Firing{}).EventType() {
		in.unit.hearsTriggers = true
		in.host.tellListeners(feature.Listening{})
	}
}

func (h *core) tellListeners(d events.Data) {
	if h.listened[d.EventType()] {
		h.sh.Send(h.sh.Self(), recorded{d})
	}
}

func (in *instance) Seal(secret []byte) events.Sealed { return in.host.Rules.Key.Seal(secret) }

func (in *instance) Open(s events.Sealed) ([]byte, error) { return in.host.Rules.Key.Open(s) }

func (in *instance) Do(a feature.Action, then func(feature.Outcome)) (cancel func()) {
	a.Class = max(a.Class, feature.Prompt)
	if report := then; a.ForRoom && report != nil {
		in.copies++
		then = func(o feature.Outcome) {
			in.copies--
			report(o)
		}
	}
	ticket := in.sh.Do(a, then)
	return func() { in.sh.Cancel(ticket) }
}

// Whisper charges what a command makes the bot say to the member who typed it,
// whoever hears it, so that nobody can use up another's share of the queue.
func (in *instance) Whisper(to bc.MemberNumber, text string) {
	in.sh.Say(runtime.Whisper{To: to, Lane: cmp.Or(in.asker, to), Text: text})
}

func (in *instance) Tell(to bc.MemberNumber, format string, args ...any) {
	in.Whisper(to, in.RenderFor(to, feature.Textf(format, args...)))
}

func (in *instance) actFor(n bc.MemberNumber) (done func()) {
	in.asker = n
	return func() { in.asker = 0 }
}

func (in *instance) After(d time.Duration, f func()) (cancel func()) {
	if !in.running && (!in.idle || in.host.closed) {
		return func() {}
	}
	return in.sh.After(d, f)
}

func (in *instance) Go(timeout time.Duration, work func(context.Context), then func()) {
	in.sh.Beside(timeout, work, then)
}

func (in *instance) RenderFor(n bc.MemberNumber, text feature.Text) string {
	return in.sh.RenderFor(n, text)
}

func (in *instance) Language(n bc.MemberNumber) string { return in.sh.Reader(n).Language }

func (in *instance) SetLanguage(n bc.MemberNumber, language string, then func()) {
	in.host.People.Record(in.sh, person.LanguageChosen{Member: n, Language: language}, func(bool) { then() })
}
