package runtime

import (
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

const (
	// replyPause is how often a reply that an outage has held up looks whether the log is back.
	replyPause = 5 * time.Second
	// replyTries bounds how often it is then requested, which leaves time to reconnect.
	replyTries = 20
)

// A Whisper is text for one member, in a lane and a class of the send queue.
type Whisper struct {
	To, Lane bc.MemberNumber
	Class    feature.Class
	Text     string
	// Shares lets it go in one packet with other such whispers that wait for the same member.
	// A sealed one never does, since the log would then show whom it was for.
	Shares bool
	// Then, which may be nil, is called when nothing is left to do for it.
	Then func()
}

// Say sends w. If a member's command caused it, and an outage of the log keeps it
// from being written, it is requested anew when the log is back: the command takes
// effect then, and so must be answered.
func (s *Scope) Say(w Whisper) {
	tries := 0
	if by := s.run.cause.By; strings.HasPrefix(by, "member:") || by == events.BySealed {
		tries = replyTries
	}
	s.say(w, w.Text, tries, s.Env.WatchLog())
}

func (s *Scope) say(w Whisper, text string, tries int, logWasDown func() bool) {
	parts := whispers(w.To, text, s.run.cause.Sealed)
	path := Path{Connection: s.outlet}
	if w.Shares && len(parts) == 1 && !s.run.cause.Sealed {
		path.Line = text
	}
	for i, a := range parts {
		a.Class = w.Class
		if i < len(parts)-1 || tries == 0 && w.Then == nil {
			s.do(path, w.Lane, a, nil)
			continue
		}
		s.do(path, w.Lane, a, func(o feature.Outcome) {
			if lost := o.Reason == feature.Expired || o.Reason == feature.Disconnected; lost && tries > 0 && logWasDown() {
				late := s.RenderFor(w.To, feature.Textf("From before my log failed: %s", w.Text))
				s.whenLogIsBack(func() { s.say(w, late, tries-1, logWasDown) })
			} else if w.Then != nil {
				w.Then()
			}
		})
	}
}

func (s *Scope) whenLogIsBack(f func()) {
	c, reply := s.newCall(func(any) {
		if s.Env.LogDown.Load() {
			s.whenLogIsBack(f)
		} else {
			f()
		}
	})
	c.busy, c.stop = true, s.Env.Clock.AfterFunc(replyPause, func() { reply.Answer(nil) })
}
