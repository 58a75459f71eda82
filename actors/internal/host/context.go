package host

import (
	"cmp"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/shell"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/command"
)

// An instance is its feature's [feature.Context]. Its Pay, Balance and Watch have files of their own.

func (in *instance) Now() time.Time   { return in.sh.Now() }
func (in *instance) Random(n int) int { return in.random.IntN(n) }
func (in *instance) Room() *bc.Room   { return in.host.room }

func (in *instance) Enabled(name string) bool {
	u := in.host.unit(name)
	return u != nil && u.On
}

func (in *instance) Logger() *slog.Logger {
	return in.sh.Env.Logger.With("room", in.host.services.Key, "feature", in.Name)
}

func (in *instance) Record(d events.Data) {
	in.mustOwn(d)
	in.sh.Record(d)
}

func (in *instance) mustOwn(d events.Data) {
	if !slices.ContainsFunc(in.Events, func(own events.Data) bool { return reflect.TypeOf(own) == reflect.TypeOf(d) }) {
		panic(fmt.Sprintf("feature %s records %T, which is not in its Events", in.Name, d))
	}
}

func (in *instance) Seal(secret []byte) events.Sealed { return in.host.services.TownKey.Seal(secret) }

func (in *instance) Open(s events.Sealed) ([]byte, error) { return in.host.services.TownKey.Open(s) }

func (in *instance) Do(a feature.Action, then func(feature.Outcome)) (cancel func()) {
	a.Class = max(a.Class, feature.Prompt)
	ticket := in.sh.Do(a, then)
	return func() { in.sh.Cancel(ticket) }
}

// Whisper charges what a command makes the bot say to the member who typed it,
// whoever hears it, so that nobody can use up another's share of the queue.
func (in *instance) Whisper(to bc.MemberNumber, text string) {
	in.sh.Say(shell.Whisper{To: to, Lane: cmp.Or(in.asker, to), Text: text})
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

func (in *instance) SetObject(at grid.Point, object string, then func(feature.Outcome)) (cancel func(), err error) {
	s := in.host.services
	id, err := command.Object(s.Facts, object)
	if err != nil {
		return func() {}, err
	}
	return in.Do(s.Edits.SetObject(at, id), then), nil
}
