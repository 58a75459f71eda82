package welcome

import (
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// maxGreeted bounds a room's memory of its visitors. Past it, the earliest is forgotten.
const maxGreeted = 10000

// Greeted records that a first-time visitor was told how to ask for help.
type Greeted struct {
	Member bc.MemberNumber `json:"member"`
}

func (Greeted) EventType() string  { return "welcome.greeted" }
func (e Greeted) Describe() string { return "Greeted " + e.Member.String() + "." }

func (s *state) noteGreeted(n bc.MemberNumber) {
	s.Greeted = append(s.Greeted, n)
	s.Greeted = s.Greeted[max(0, len(s.Greeted)-maxGreeted):]
}

type greeter struct {
	state *state
	// sending holds those whose greeting is in the send queue.
	sending map[bc.MemberNumber]bool
}

// observe greets only members who join after the bot. One who leaves before the
// greeting is sent gets it the next time.
func (g *greeter) observe(ctx feature.Context, o bc.Observation) {
	join, ok := o.Sync.(bc.ChatRoomSyncMemberJoin)
	n := join.Character.MemberNumber
	if !ok || o.Room.Member(n) == nil || ctx.Ours(n) || g.sending[n] || !greets(ctx) || slices.Contains(g.state.Greeted, n) {
		return
	}
	// /bot works from anywhere in the room, and the game never garbles it.
	text := feature.Lines(feature.Textf("Welcome! I am this room's bot. Type /bot help to see what you can do here."), otherLanguage(ctx.Language(n)))
	err := feature.Say(ctx, feature.Message{Type: bc.Whisper, To: n, Words: text, Class: feature.Bulk}, func(o feature.Outcome) {
		delete(g.sending, n)
		if o.Sent {
			ctx.Record(Greeted{n})
		}
	})
	g.sending[n] = err == nil
}

// greets reports whether the greeting is on, and no message of the day takes its place.
func greets(ctx feature.Context) bool {
	motd, _ := ctx.Definitions().Find("motd", "")
	return world.VoiceOf(ctx.Definitions()).Greeting != "off" && (motd == nil || !ctx.Enabled("motd"))
}

// otherLanguage tells those who can't read a language how to get one that they may. So it is never translated.
func otherLanguage(language string) feature.Text {
	if language == world.English {
		return feature.Textf("%s", "中文请输入 /bot language cn")
	}
	return feature.Textf("%s", "For English, type /bot language en")
}
