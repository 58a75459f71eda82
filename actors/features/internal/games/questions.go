package games

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	maxTimers, maxTimerID = 200, 100
	maxDelay              = 365 * 24 * time.Hour
	// One call can make so many payments, and log so many lines.
	maxPayments, maxLines = 100, 100
)

// A question is what the prelude asks of the town for one of g's methods.
type question struct {
	Ask    string
	Member bc.MemberNumber
	// Key names a location, a variable or a timer. ID is a timer's.
	Key, ID string
	Number  float64
	Text    string
	// Texts holds one text in several languages.
	Texts map[string]string
	Data  json.RawMessage
	// Words and Values are the two halves of a template.
	Words  []string
	Values []value
	// Said holds the messages that came before it, and that the prelude did not ask about.
	Said []question
}

// spare returns how many short messages a call can begin with, and be sure to stay within every limit.
func (t *turn) spare() int {
	const most = 10
	if t.call == load {
		return 0
	}
	return min(most, maxBacklog-t.backlog)
}

// sayAll adds such messages. The script has gone on since, so a refusal is a breach.
func (t *turn) sayAll(said []question) {
	for _, q := range said {
		if t.breach != nil {
			return
		}
		if _, err := t.say(q); err != nil {
			t.breach = faultf(notAllowed, "%v", err)
		}
	}
}

// answers has a function for each question. An error is thrown in the script, and one
// that is a [script.Error] also fails the call.
var answers = map[string]func(*turn, question) (any, error){
	"member":  func(t *turn, q question) (any, error) { return t.describe(q.Member), nil },
	"members": func(t *turn, _ question) (any, error) { return t.describeAll(t.present()), nil },
	"in":      func(t *turn, q question) (any, error) { return t.membersIn(q.Key) },
	"is":      func(t *turn, q question) (any, error) { return t.holds(q.Text, q.Member) },
	"of":      func(t *turn, q question) (any, error) { return t.data.members[q.Member], nil },

	"everyone": (*turn).everyone,
	"tiles":    (*turn).tiles,
	"var":      (*turn).readVariable,
	"log":      (*turn).log,
	"say":      (*turn).say,
	"do":       (*turn).do,
	"charge":   (*turn).charge,
	"pay":      (*turn).pay,
	"after":    (*turn).after,
	"cancel":   (*turn).cancel,
}

// everyone returns each member who has some state, with that.
func (t *turn) everyone(question) (any, error) {
	all := [][2]any{}
	for _, n := range slices.Sorted(maps.Keys(t.data.members)) {
		all = append(all, [2]any{t.describe(n), t.data.members[n]})
	}
	return all, nil
}

func (t *turn) tiles(q question) (any, error) {
	l, err := t.location(q.Key)
	all := []tile{}
	for at := range l.Region.All() {
		all = append(all, tile{at.X, at.Y})
	}
	return all, err
}

func (t *turn) readVariable(q question) (any, error) {
	v, err := world.FindVariable(t.own, q.Key)
	if err != nil {
		return nil, err
	}
	switch value, known := t.variable(q.Key, q.Member); {
	case !known && q.Member == 0:
		return nil, fmt.Errorf("variable %s is per member, so say whose", q.Key)
	case !known:
		return nil, nil
	case v.Type == "number":
		return strconv.ParseInt(value, 10, 64)
	case v.Type == "flag":
		return value == "yes", nil
	default:
		return value, nil
	}
}

func (t *turn) log(q question) (any, error) {
	if len(t.lines) < maxLines {
		t.lines = append(t.lines, fmt.Sprintf("%.500s", q.Text))
	}
	return nil, nil
}

// amount returns the credits of a payment.
func (t *turn) amount(q question) (int64, error) {
	switch {
	case q.Number != math.Trunc(q.Number) || q.Number < 0 || q.Number > events.MaxCredits:
		return 0, fmt.Errorf("credits are a whole number from 0, not %v", q.Number)
	case q.Member <= 0 || t.ours(q.Member):
		return 0, fmt.Errorf("%d is no member who can have credits", q.Member)
	case len(t.moves) >= 2*maxPayments:
		return 0, faultf(overLimit, "one call can make %d payments", maxPayments)
	}
	return int64(q.Number), nil
}

func (t *turn) charge(q question) (any, error) {
	if !t.game.Allows("credits charge") {
		return nil, forbidden("credits charge")
	}
	amount, err := t.amount(q)
	if err != nil || amount > t.credits(q.Member) {
		return false, err
	}
	if amount > 0 {
		name := "charge" + strconv.Itoa(len(t.moves))
		t.moves = append(t.moves, feature.Reserve(name, q.Member, amount), feature.Settle(name, 0))
		t.paid[q.Member], t.patch.Pot = t.paid[q.Member]-amount, t.patch.Pot+amount
	}
	return true, nil
}

func (t *turn) pay(q question) (any, error) {
	amount, err := t.amount(q)
	if err != nil || amount == 0 {
		return nil, err
	}
	pot := t.data.pot + t.patch.Pot
	if amount > pot && !t.game.Allows("credits grant") {
		return nil, faultf(notAllowed, "the game can pay out only the %s that it has charged, unless may in game.yaml lists credits grant", feature.Credits(pot))
	}
	t.moves = append(t.moves, feature.Grant(q.Member, amount, 0))
	t.paid[q.Member], t.patch.Pot = t.paid[q.Member]+amount, t.patch.Pot-min(amount, pot)
	return nil, nil
}

func forbidden(command string) error {
	return faultf(notAllowed, "the game may not use %s, since may in game.yaml does not list it", command)
}

func (t *turn) after(q question) (any, error) {
	switch {
	case !slices.Contains(t.outline.Timers, q.Key):
		return nil, fmt.Errorf("timers has no %s. It has: %s", feature.Quote(q.Key), cmp.Or(strings.Join(t.outline.Timers, ", "), "none"))
	case q.Number < 0 || q.Number > maxDelay.Seconds():
		return nil, fmt.Errorf("a timer takes from 0 seconds to 365 days, not %v seconds", q.Number)
	case q.ID == "" || len(q.ID) > maxTimerID:
		return nil, fmt.Errorf("a timer's id has 1 to %d bytes", maxTimerID)
	case t.call == onStop:
		return nil, errors.New("the game is being switched off, so it can set no timer")
	}
	// It goes after the others that are due at the same time.
	set := &timer{Name: q.Key, Due: t.now.Add(time.Duration(q.Number * float64(time.Second))).UTC(), Seconds: q.Number, Data: q.Data}
	count := 0
	for id, other := range t.timers() {
		set.Number = max(set.Number, other.Number+1)
		if id != q.ID {
			count++
		}
	}
	if count >= maxTimers {
		return nil, faultf(overLimit, "a game can have %d timers", maxTimers)
	} else if len(q.Data) > maxData {
		return nil, faultf(overLimit, "a timer's data count as state, which can take %d KiB", maxData>>10)
	}
	t.patch.Timers[q.ID] = set
	if t.data.bytesAfter(t.patch) > 2*maxData { // the state may still shrink, so finish has the exact check
		return nil, faultf(overLimit, "the timers' data count as state, which can take %d KiB", maxData>>10)
	}
	return nil, nil
}

// timers returns those that are set at this point of the call.
func (t *turn) timers() map[string]timer {
	all := maps.Clone(t.data.timers)
	for id, set := range t.patch.Timers {
		delete(all, id)
		if set != nil {
			all[id] = *set
		}
	}
	return all
}

func (t *turn) cancel(q question) (any, error) {
	delete(t.patch.Timers, q.ID)
	if _, set := t.data.timers[q.ID]; set {
		t.patch.Timers[q.ID] = nil
	}
	return nil, nil
}
