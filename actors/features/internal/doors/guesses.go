package doors

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/lists"
)

// A member may type maxGuesses wrong codes, and a door takes maxDoorGuesses from all
// members together. Then there are none until guessWindow has passed since the last.
// A right code resets nothing, or knowing one would buy unlimited guesses at the others.
const maxGuesses, maxDoorGuesses, guessWindow = 5, 10, 10 * time.Minute

// guesses are the recent wrong codes of a member, or at a door.
type guesses struct {
	Count int       `json:"count"`
	Until time.Time `json:"until"`
	// From holds who typed those at a door.
	From []bc.MemberNumber `json:"from,omitempty"`
}

// fresh reports whether the guesses still count.
func (g guesses) fresh(now time.Time) bool { return lasts(g.Until, guessWindow, now) }

func (s *state) count(e CodeRefused) {
	until := e.Time.Add(guessWindow)
	s.Guesses, s.DoorGuesses = recent(s.Guesses, e.Time), recent(s.DoorGuesses, e.Time)
	s.Guesses[e.Member] = guesses{Count: s.Guesses[e.Member].Count + 1, Until: until}
	for _, key := range e.Doors {
		g := s.DoorGuesses[key]
		s.DoorGuesses[key] = guesses{Count: g.Count + 1, Until: until, From: append(lists.Without(g.From, e.Member), e.Member)}
	}
}

// recent drops the counts that have run out, and never returns nil.
func recent[K comparable](all map[K]guesses, now time.Time) map[K]guesses {
	if all == nil {
		return map[K]guesses{}
	}
	maps.DeleteFunc(all, func(_ K, g guesses) bool { return !g.fresh(now) })
	return all
}

// barred reports whether a door has had too many wrong codes. It then takes only
// those that are set for certain members, which nobody else can try.
func (s *state) barred(key string, now time.Time) bool {
	g := s.DoorGuesses[key]
	return g.Count >= maxDoorGuesses && g.fresh(now)
}

// warnIfOverheard tells a member who has sent a code in a way that others receive.
func warnIfOverheard(ctx feature.Context, call feature.Call, advice feature.Text) {
	if call.Channel == feature.ByBot {
		call.Reply(ctx.RenderFor(call.From, feature.Textf("Careful: /bot goes to everyone in the room, and a mod can show it. %s", advice)))
	} else if call.From != 0 && !call.Channel.Private() {
		call.Reply(ctx.RenderFor(call.From, feature.Textf("Careful: others could read that code. %s", advice)))
	}
}

// codeCommand warns of being overheard, whatever becomes of the code.
func (d *doors) codeCommand() feature.Command {
	c := feature.DefineLater("code", "Type a code at a keypad.", d.enterCode, feature.Secret|feature.Personal)
	c.Relevant = anyDoor(func(def world.Door) bool { return slices.Contains(def.Access, world.ByCode) })
	run := c.Run
	c.Run = func(ctx feature.Context, call feature.Call) error {
		if len(call.Args) > 0 {
			warnIfOverheard(ctx, call, feature.Textf("Next time, wait at the keypad until I am beside you, and whisper it."))
		}
		return run(ctx, call)
	}
	return c
}

func (d *doors) enterCode(ctx feature.Context, by feature.Caller, args struct {
	Code []string `arg:"code" usage:"<code>" help:"Spaces in it are left out." form:"secret"`
}, done func(report, error)) error {
	found, now := near(ctx, by.Member), ctx.Now()
	if len(found) == 0 {
		return errNoKeypad
	}
	found = slices.DeleteFunc(found, func(def world.Door) bool { return !slices.Contains(def.Access, world.ByCode) })
	if len(found) == 0 {
		return feature.Refuse("no_access", "This door takes no code. Type /bot door open.")
	}
	if g := d.state.Guesses[by.Member]; g.Count >= maxGuesses && g.fresh(now) {
		return feature.Refuse("too_many_guesses", "Too many wrong codes. Try again in %s.", remaining(now, g.Until))
	}
	var right []request
	guessed := false
	wrong := CodeRefused{Member: by.Member, Time: now}
	var barredUntil time.Time
	for _, def := range found {
		codes, barred := d.codesFor(ctx, by.Member, def.Key), d.state.barred(def.Key, now)
		guessed = guessed || !barred || len(codes) > 0
		r := request{Opened: Opened{Door: def.Key, Member: by.Member}}
		r.code = d.match(ctx, codes, strings.Join(args.Code, ""))
		switch {
		case r.code != nil:
			r.Way = "code:" + r.code.Name
		case barred:
			r.Way, barredUntil = way(ctx, by.Member, def), d.state.DoorGuesses[def.Key].Until
		default:
			wrong.Doors = append(wrong.Doors, def.Key)
		}
		if r.Way != "" {
			right = append(right, r)
		}
	}
	if right != nil {
		d.requestAll(ctx, right, done)
		return nil
	}
	if guessed {
		d.countGuess(ctx, wrong)
	}
	switch {
	case !barredUntil.IsZero():
		return feature.Refuse("too_many_guesses", "Too many wrong codes at this door. Try again in %s, or ask an admin.", remaining(now, barredUntil))
	case d.state.Guesses[by.Member].Count >= maxGuesses:
		return feature.Refuse("wrong_code", "Wrong code. Try again in %s.", feature.Duration(guessWindow))
	}
	return feature.Refuse("wrong_code", "Wrong code.")
}

// codesFor returns the codes of a door that would now let member n in.
func (d *doors) codesFor(ctx feature.Context, n bc.MemberNumber, key string) []Code {
	return slices.DeleteFunc(slices.Clone(d.state.Codes[key]), func(c Code) bool {
		if c.For == "" {
			return c.expired(ctx.Now()) || d.state.barred(key, ctx.Now())
		}
		return c.expired(ctx.Now()) || !c.For.Admits(n, ctx.Room(), ctx.Definitions())
	})
}

// match returns the code that was typed, or nil. It prefers one that is not spent by its use.
func (d *doors) match(ctx feature.Context, codes []Code, typed string) (match *Code) {
	// Every code is compared, so the time taken says nothing of which one fits.
	for _, c := range codes {
		same, err := c.matches(ctx, typed)
		if err != nil {
			d.alert(ctx, feature.Textf("I can't read a door's code, because the town's key has changed. Set it again with !door code."))
		}
		if same && (match == nil || match.Once) {
			match = &c
		}
	}
	return match
}

// countGuess records a wrong code, and tells the admins of each door that it bars.
func (d *doors) countGuess(ctx feature.Context, e CodeRefused) {
	ctx.Record(e)
	for _, key := range e.Doors {
		if d.state.barred(key, e.Time) {
			ctx.Logger().Warn("too many wrong codes at a door", "door", key, "from", join(d.state.DoorGuesses[key].From))
			d.alert(ctx, d.guessedText(ctx, key))
		}
	}
}

func (d *doors) guessedText(ctx feature.Context, key string) feature.Text {
	g := d.state.DoorGuesses[key]
	return feature.Textf("There were %d wrong codes at door %s, from %s. For %s it takes only codes that were set with for:. "+
		"Setting a code ends that, and !door open still works.", g.Count, key, g.From, remaining(ctx.Now(), g.Until))
}

// noticeAdmin tells an admin who enters of the doors that are barred.
func (d *doors) noticeAdmin(ctx feature.Context, o bc.Observation) {
	joined, ok := o.Sync.(bc.ChatRoomSyncMemberJoin)
	if !ok || !o.Room.IsAdmin(joined.Character.MemberNumber) {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(d.state.DoorGuesses)) {
		if d.state.barred(key, ctx.Now()) {
			d.mention(ctx, joined.Character.MemberNumber, d.guessedText(ctx, key))
		}
	}
}
