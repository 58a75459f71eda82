package health

import (
	"errors"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/internal/directory"
)

// An account is a room's bot or a helper.
type account struct {
	*directory.Account
	town *directory.Town
}

func (a account) problem(check string, stops bool, detail, fix feature.Text) []Problem {
	subject := feature.Textf("room %s", a.Key)
	if a.Helper != nil {
		subject = feature.Textf("helper %s", a.Key)
	}
	return []Problem{{subject, detail, fix, check, stops}}
}

func (a account) problems() []Problem {
	room := a.Room.Load()
	switch parked, outage, refusal := a.Parked(), a.Outage.Load(), a.Refusal.Load(); {
	case parked != nil:
		return a.parked(parked)
	case room == nil && outage != nil:
		return a.problem("login", true, outage.Detail, outage.Fix)
	case room == nil && refusal != nil:
		return a.problem("room", true, refusal.Detail, refusal.Fix)
	case a.Helper != nil:
		// One that is in no room is between two, or waits for a bot that has a problem of its own.
		return a.bans()
	case room == nil:
		return a.problem("room", true, feature.Textf("The bot has not entered the room yet."), feature.Textf("Wait a moment: it is on its way."))
	case !room.IsAdmin(room.Self):
		return a.problem("admin", false, feature.Textf("The bot is not a room admin, so it can't move members or change the room."),
			feature.Textf(`Have an admin say "/promote %d" in the room.`, int64(room.Self)))
	}
	return nil
}

func (a account) parked(why error) []Problem {
	switch {
	case errors.Is(why, directory.ErrBanned):
		return a.problem("login", true, feature.Textf("It was banned from its room, and is parked until the next start."),
			feature.Textf("Have an admin unban member %d, and restart the bot.", int64(a.Number())))
	case errors.Is(why, directory.ErrLogin):
		return a.problem("login", true, feature.Textf("Its account's name or password is wrong, and it is parked until the next start."),
			feature.Textf("Try both in a browser, correct them, and restart the bot."))
	}
	return a.problem("login", true, feature.Textf("It has met a fault, and is parked until the next start."),
		feature.Textf("Mend the cause that the bot's output gives, and restart the bot."))
}

// bans returns a problem for each of the town's rooms that a helper can't be sent to.
func (a account) bans() (all []Problem) {
	for _, r := range a.town.Rooms() {
		if now := r.Now(); now != nil && a.Number() != 0 && slices.Contains(now.Settings.Ban, a.Number()) {
			all = append(all, a.problem("room", false, feature.Textf("It is banned from room %s, so it can't work there.", r.Key),
				feature.Textf("Have an admin unban member %d there.", int64(a.Number())))...)
		}
	}
	return all
}
