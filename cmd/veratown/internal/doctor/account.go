package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/app"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/control"
	"github.com/veratown-bot/veratown/events"
)

// An account is a room's or a helper's.
type account struct {
	helper    bool
	key, name string
	room      string            // its name in the game
	admins    []bc.MemberNumber // the configured ones
	source    config.PasswordSource
	password  config.Password // empty if it can't be read
	report    func(Finding)
}

func (a account) subject() string {
	if a.helper {
		return "helper " + a.key
	}
	return "room " + a.key
}

func (a account) say(status Status, check, fix, format string, args ...any) {
	a.report(Finding{status, check, a.subject(), fmt.Sprintf(format, args...), fix})
}

// accounts returns the town's, and checks that each has a password.
func (e exam) accounts(running bool) (all []account) {
	unread := Fail
	if running {
		unread = Warn // the bot may have it from an environment that we lack
	}
	for _, r := range e.cfg.Rooms {
		all = append(all, account{key: r.Key, name: r.Account, room: r.Name, admins: r.Settings.Admins, source: r.Password})
	}
	for _, h := range e.cfg.Helpers {
		home := slices.IndexFunc(e.cfg.Rooms, func(r config.Room) bool { return r.Key == h.Room })
		all = append(all, account{helper: true, key: h.Key, name: h.Account, room: e.cfg.Rooms[home].Name, source: h.Password})
	}
	for i := range all {
		a := &all[i]
		a.report = e.Report
		var err error
		if a.password, err = a.source.Read(); err != nil {
			a.say(unread, "password", fmt.Sprintf("Put the password of %q, and nothing else, in %s.", a.name, a.source), "%v", err)
		} else {
			a.say(OK, "password", "", "It comes from %s.", a.source)
		}
	}
	return all
}

func (e exam) checkRunning(a account, c control.Condition) {
	p := c.Rooms[a.key]
	if a.helper {
		p = c.Helpers[a.key]
	}
	switch {
	case !strings.EqualFold(p.Account, a.name):
		a.say(Warn, "login", "Restart the bot with this configuration.", "The running bot does not use %q for it.", a.name)
	case slices.ContainsFunc(c.Problems, func(p actors.Problem) bool { return p.Subject == a.subject() && p.Stops }):
	case p.Room == "":
		a.say(Fail, "room", "It joins once its room's bot is there.", "It is in no room.")
	default:
		a.say(OK, "login", "", "The running bot is logged in as %q, member %s.", a.name, p.Member)
		a.sayMap(p)
		if p.Admin || a.helper { // or else it is among the problems
			a.sayRights(p)
		}
		a.checkOutfit(!p.Undressed)
	}
}

// checkLogin claims the town between the server's greeting and the login, as a
// bot does, and keeps it until the link has ended.
func (e exam) checkLogin(ctx context.Context, a account) {
	const again = "Run doctor again."
	l, err := dial(ctx, e.Dialer)
	if err != nil {
		a.say(Fail, "login", again, "%v", err)
		return
	}
	town, release, err := app.Target(e.cfg).Start(ctx)
	if err != nil {
		l.close()
		a.say(Skip, "login", again, "The town can't be claimed: %v", err)
		return
	}
	states, err := actors.States(ctx, town.Log)
	if err == nil {
		last, _ := states[events.RoomStream(a.key)].(*events.RoomState)
		err = a.logIn(ctx, l, last)
	}
	l.close()
	if err := errors.Join(err, release()); err != nil {
		a.say(Fail, "login", again, "%v", err)
	}
}

// logIn enters the account's room, which the log has as last, or not at all if that is nil.
func (a account) logIn(ctx context.Context, l *link, last *events.RoomState) error {
	login, err := ask[bc.LoginResponse](ctx, l, bc.AccountLogin{AccountName: a.name, Password: a.password.Reveal()})
	switch {
	case err != nil:
		return err
	case login.Refusal == bc.InvalidNamePassword:
		a.say(Fail, "login", fmt.Sprintf(`Try both in a browser, then correct "account" or %s. The bot makes no account.`, a.source),
			"The server refused %q: the name or the password is wrong.", a.name)
		return nil
	case login.Refusal != "":
		return fmt.Errorf("the server refused %q: %.40q", a.name, login.Refusal)
	}
	self := login.MemberNumber
	a.say(OK, "login", "", "%q is member %s.", a.name, self)
	a.checkOutfit(login.Dressed())

	answer, err := ask[bc.ChatRoomSearchResponse](ctx, l, bc.ChatRoomJoin{Name: a.room})
	if err != nil {
		return err
	} else if answer != bc.JoinedRoom {
		a.sayAbsent(answer, self)
		return nil
	}
	sync, err := await[bc.ChatRoomSync](ctx, l)
	if err != nil {
		return err
	}
	present := control.Presence{}.In(bc.NewRoom(0, self, sync), self)
	a.sayMap(present)
	a.sayRights(present)
	if last != nil && !a.helper {
		a.checkTrust(sync.Admin, slices.Concat(a.admins, last.Admins, []bc.MemberNumber{self}))
	}
	return l.send(bc.ChatRoomLeave(""))
}

func (a account) checkOutfit(dressed bool) {
	if !dressed {
		a.say(Warn, "outfit", fmt.Sprintf("With the bot stopped, log in as %q in a browser, choose its looks, and log out.", a.name),
			"The account has never been dressed, so players see no proper character.")
	}
}

func (a account) checkTrust(admins, trusted []bc.MemberNumber) {
	var numbers strings.Builder
	for _, n := range admins {
		if !slices.Contains(trusted, n) {
			fmt.Fprint(&numbers, " ", int(n))
		}
	}
	if numbers.Len() > 0 {
		a.say(Fail, "admin", fmt.Sprintf("If the room is yours, run: veratown room adopt --room %s%.300s", a.key, &numbers),
			"%q has admins whom the bot does not trust, so it would run nothing there.", a.room)
	}
}

func (a account) sayAbsent(answer bc.ChatRoomSearchResponse, self bc.MemberNumber) {
	switch {
	case answer == bc.CannotFindRoom && a.helper:
		a.say(OK, "room", "", "%q is not open; the helper joins once the room's bot has created it.", a.room)
	case answer == bc.CannotFindRoom:
		a.say(OK, "room", "", `%q is not open; the bot will create it, and be its admin. If you see it in the game, check "origin".`, a.room)
	case answer == bc.RoomBanned:
		a.say(Fail, "room", fmt.Sprintf("Ask one of its admins to unban member %d.", self), "The account is banned from %q.", a.room)
	case answer == bc.RoomLocked:
		a.say(Fail, "room", fmt.Sprintf("Make member %d an admin, or unlock the room.", self), "%q is locked.", a.room)
	case answer == bc.RoomFull:
		a.say(Warn, "room", "Raise its size, or wait: the bot keeps trying.", "%q is full.", a.room)
	default:
		a.say(Fail, "room", "Check the room's name.", "The server answered %.40q for %q.", string(answer), a.room)
	}
}

func (a account) sayMap(p control.Presence) {
	if p.Map {
		a.say(OK, "room", "", "%q lets it in, and has a map.", p.Room)
	} else {
		a.say(OK, "room", `If you want one, turn it on in the game, or set "map_mode" before the bot creates the room.`,
			"%q lets it in. It has no map, which movement, doors and places need.", p.Room)
	}
}

func (a account) sayRights(p control.Presence) {
	switch {
	case p.Admin:
		a.say(OK, "admin", "", "Member %s is an admin.", p.Member)
	case a.helper:
		a.say(OK, "admin", "", "Member %s is no admin, which a helper need not be.", p.Member)
	default:
		a.say(Warn, "admin", fmt.Sprintf("Have an admin say \"/promote %d\" there, or add that number to the room's admins.", p.Member),
			"Member %s is no admin, so it can't move members or change the room.", p.Member)
	}
}
