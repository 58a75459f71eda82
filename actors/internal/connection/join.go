package connection

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// A search is one round of join-or-create.
type search struct {
	// names are those still to try. An admin may have renamed the room.
	names []string
	// settings are those still to create it with: the log's, then the configuration's.
	settings []bc.Settings
	// pausing is set once the round has failed, until the next begins.
	pausing bool
}

// seek begins a round, from what the log last saw of the room.
func (c *core) seek() {
	c.expect(seeking, answerTime)
	if c.isGuest() {
		c.call()
		return
	}
	epoch, last := c.epoch, &events.RoomState{}
	c.search.pausing = false
	c.sh.LoadInto(events.RoomStream(c.Key), last, func() {
		if c.epoch != epoch || c.phase != seeking {
			return
		}
		c.last, c.made = *last, false
		c.search = c.newSearch()
		c.tryNext()
	})
}

func (c *core) newSearch() search {
	round := search{names: []string{c.Settings.Name}, settings: []bc.Settings{c.Settings}}
	if s, err := c.lastSettings(); err == nil {
		// A new name in the configuration outranks one given in the game, and so does another room's need.
		taken := slices.ContainsFunc(c.Directory.Rooms(), func(r *directory.Room) bool { return r.Key != c.Key && strings.EqualFold(r.Name, s.Name) })
		if taken || !strings.EqualFold(c.last.Name, c.Settings.Name) {
			s.Name = c.Settings.Name
		}
		round.settings = slices.Insert(round.settings, 0, s)
		if !strings.EqualFold(s.Name, c.Settings.Name) {
			round.names = slices.Insert(round.names, 0, s.Name)
		}
	}
	if c.sh.Now().Before(c.foreign.nextLook) {
		round.names = nil
	}
	return round
}

func (c *core) tryNext() {
	c.expect(seeking, answerTime)
	if len(c.search.names) > 0 {
		name := c.search.names[0]
		c.search.names = c.search.names[1:]
		for _, r := range c.Directory.Rooms() {
			if now := r.Now(); now != nil && strings.EqualFold(now.Settings.Name, name) {
				c.seekLater(bc.RoomAlreadyExist, fmt.Sprintf("room %s's bot runs the room named %q; rename one of the two", r.Key, name))
				return
			}
		}
		c.sh.Do(c.question("session.join", fmt.Sprintf("join %q", name), func() bc.Request { return bc.ChatRoomJoin{Name: name} },
			answerOf(bc.JoinedRoom)), nil)
		return
	}
	s := founded(c.search.settings[0], c.self, c.Admins)
	c.search.settings = c.search.settings[1:]
	create := c.question("session.create", fmt.Sprintf("create %q", s.Name), func() bc.Request { return bc.ChatRoomCreate{Settings: s} },
		answerOf(bc.ChatRoomCreated))
	l := c.link
	c.sh.Do(create, func(o feature.Outcome) {
		// Settings that fit in no packet get no answer, and are as good as refused.
		if o.Reason == feature.Unsendable && c.link == l {
			c.createAnswered(bc.ChatRoomCreateResponse(o.Err.Error()))
		}
	})
}

// rival returns the bot of another of the town's rooms, if it was in this one
// first. It alone observes the room and takes its commands.
func (c *core) rival(s bc.ChatRoomSync) *directory.Account {
	for _, m := range s.Character {
		if a := c.Directory.Member(m.MemberNumber); a != nil && a.Helper == nil && m.MemberNumber != c.self && !c.isGuest() {
			return a
		}
	}
	return nil
}

// answerOf recognises a response of success's type.
func answerOf[S ~string](success S) func(bc.Sync) (bool, string) {
	return func(s bc.Sync) (bool, string) {
		answer, ok := any(s).(S)
		if answer == success {
			return ok, ""
		}
		return ok, string(answer)
	}
}

// founded returns s as the bot creates it: with itself and the configured admins as
// admins, none of them banned, and with all that the server and real clients insist on.
func founded(s bc.Settings, self bc.MemberNumber, configured []bc.MemberNumber) bc.Settings {
	if !slices.Contains(s.Admin, self) {
		s.Admin = append([]bc.MemberNumber{self}, s.Admin...)
	}
	for _, n := range configured {
		if !slices.Contains(s.Admin, n) {
			s.Admin = append(slices.Clip(s.Admin), n)
		}
	}
	s.Ban = slices.DeleteFunc(slices.Clone(s.Ban), func(n bc.MemberNumber) bool { return slices.Contains(configured, n) })
	s.Language = cmp.Or(s.Language, "EN")
	s.Background = cmp.Or(s.Background, "MainHall")
	s.Limit = cmp.Or(s.Limit, 20)
	if s.Visibility == nil {
		s.Visibility = []string{"All"}
	}
	if s.Access == nil {
		s.Access = []string{"All"}
	}
	if s.MapData == nil {
		s.MapData = []byte(`{"Type":"Never"}`)
	}
	return s
}

func (c *core) joinAnswered(answer bc.ChatRoomSearchResponse) {
	switch {
	case c.phase == visiting && (answer == bc.RoomBanned || answer == bc.RoomKicked):
		c.shutOut()
	case answer == bc.RoomBanned && c.phase == seeking && !c.firstVisit():
		// The bot can't see whose room this is, so it keeps trying.
		c.foreign.nextLook = c.sh.Now().Add(lookEvery)
		c.seekLater(answer, fmt.Sprintf("if the room is the town's, have one of its admins unban member %d; if not, the bot makes its own once the name is free", c.self))
	case answer == bc.RoomBanned:
		c.quit(fmt.Errorf("%w from room %q: ask one of its admins to unban member %d, then start again",
			ErrBanned, c.Settings.Name, c.self))
	case answer == bc.RoomKicked && c.phase == present:
		c.reconnect(kicked, errors.New("an admin kicked the bot; ban it to keep it out"))
	case c.phase != seeking || answer == bc.JoinedRoom || answer == bc.RoomKicked:
	case answer == bc.CannotFindRoom && len(c.search.settings) > 0:
		c.tryNext()
	case answer == bc.RoomLocked:
		c.seekLater(answer, fmt.Sprintf("make member %d an admin, or unlock the room", c.self))
	default:
		c.seekLater(answer, "")
	}
}

func (c *core) createAnswered(answer bc.ChatRoomCreateResponse) {
	switch {
	case c.isGuest() || c.phase != seeking:
	case answer == bc.ChatRoomCreated:
		c.made = true
	case answer == bc.RoomAlreadyExist && c.sh.Now().Before(c.foreign.nextLook):
		c.deadline.Set(c.sh, c.seekPause(), c.seek) // the operator knows why
	case answer == bc.RoomAlreadyExist:
		c.seekLater(answer, "if this repeats, the name is taken under another origin: check `origin`, or choose another name")
	case len(c.search.settings) > 0:
		c.logger.Warn("the room can't be created with its last settings; using the configuration's", "answer", answer)
		c.tryNext()
	default:
		c.seekLater(answer, "check the room's settings in the configuration")
	}
}

// seekPause ends a round, and returns how long to wait before the next.
func (c *core) seekPause() time.Duration {
	c.search.pausing = true
	return c.refusals.next(c.sh, 2*time.Second, 25*time.Second)
}

func (c *core) seekLater(answer bc.Sync, advice string) {
	pause := c.seekPause()
	name := c.Settings.Name
	if c.isGuest() {
		name = c.Directory.Room(c.belongs()).Name
	}
	attrs := []any{"name", name, "answer", answer, "retry_in", pause.Round(100 * time.Millisecond)}
	why := fmt.Sprintf("the server answers %.40q for the room named %q", answer, name)
	if advice != "" {
		attrs, why = append(attrs, "advice", advice), why+": "+advice
	}
	c.Gauges.Refusal.Store(refusalOf(answer, c.self))
	c.Gauges.SetAbsence(why)
	c.logger.Warn("can't enter the room yet", attrs...)
	c.deadline.Set(c.sh, pause, c.seek)
}
