package whisperer

import (
	"slices"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/features/internal/relay"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
)

// commands has none that is ReadOnly, because a read-only token may not learn who plays.
func (w *whisperer) commands() []feature.Command {
	return []feature.Command{
		feature.Define("whisperer join", "Join a game of anonymous messages. !help whisperer has the rules.", w.join, feature.Personal),
		feature.Define("whisperer leave", "Opt out, as leaving the room does.", w.leave, feature.Personal),
		// It is not Private, since it has a warning of its own.
		feature.Define("whisperer say", "Have it posted without your name. By whisper or beep only.", w.say, feature.Personal|feature.Secret),
		feature.DefineLater("whisperer guess", "Guess the author.", w.guess, feature.Personal),
		feature.Define("whisperer status", "Show the players and the round.", w.status),
		feature.DefineLater("whisperer end", "Call the round off, and refund it.", w.end, feature.Admin),
		feature.DefineLater("whisperer bar", "Keep a member out of the game.", w.bar, feature.Admin),
		feature.Define("whisperer unbar", "Let them join again.", w.unbar, feature.Admin),
		feature.Define("whisperer barred", "List who is barred.", w.listBarred, feature.Admin),
	}
}

type target struct {
	Member bc.MemberNumber `arg:"member"`
}

func (w *whisperer) join(ctx feature.Context, by feature.Caller, _ struct{}) (feature.Text, error) {
	if slices.Contains(w.game.Barred, by.Member) {
		return feature.Text{}, errBarred
	}
	if !slices.Contains(w.game.Players, by.Member) {
		ctx.Record(joined{by.Member})
	}
	return feature.Textf("You are in, and will be listed as a suspect. %s", howToSay(ctx, by.Member)).Add(" %s", feature.Textf(auditNotice)), nil
}

// howToSay never names /bot, which would tell every client who the author is.
func howToSay(ctx feature.Context, n bc.MemberNumber) feature.Text {
	how, _ := relay.Privately(ctx.Room(), n, feature.Textf("whisperer say <message>"))
	return how
}

func (w *whisperer) leave(ctx feature.Context, by feature.Caller, _ struct{}) (feature.Text, error) {
	if !slices.Contains(w.game.Players, by.Member) {
		return feature.Text{}, feature.Refuse("not_playing", "You have not joined the whisperer.")
	}
	ctx.Record(left{by.Member})
	return feature.Textf("You are out of the whisperer. A round that has begun keeps its suspects and its stakes."), nil
}

func (w *whisperer) say(ctx feature.Context, by feature.Caller, args struct {
	Message string `arg:"message,rest"`
}) (feature.Text, error) {
	if by.Overheard {
		return feature.Text{}, feature.Refuse("not_private", "Others could read that, with your name: even /bot reaches every client in the room. "+
			"I posted nothing. Send a different message. %s", howToSay(ctx, by.Member))
	}
	message, err := relay.NewQuote(args.Message)
	if err != nil {
		return feature.Text{}, err
	}
	e, err := w.game.submit(by.Member)
	if err != nil {
		return feature.Text{}, err
	}
	ctx.Record(e)
	w.schedule(ctx, message)
	return feature.Textf("I will post your message within %d s. You may guess like anyone else, so as not to stand out.", maxDelay), nil
}

func (w *whisperer) guess(ctx feature.Context, by feature.Caller, suspect target, done func(feature.Text, error)) error {
	e, err := w.game.guess(by.Member, suspect.Member)
	if err != nil {
		return err
	}
	op := feature.Operation{
		Moves: []feature.Move{feature.Reserve(guessStake(e.Member), e.Member, guessPrice)}, Memo: memo(e.Round), Events: []events.Data{e},
	}
	// The last guess decides the round, so no crash may come between it and the result.
	after := *w.game.Open
	after.Guesses = append(slices.Clone(after.Guesses), e)
	if after.complete(w.game.Players) {
		result := w.result(ctx, &after)
		op.Moves, op.Events = append(op.Moves, result.Moves...), append(op.Events, result.Events...)
	}
	ctx.Pay(op, func(r feature.Receipt) {
		done(feature.Textf("You guessed %s, for %s. The result comes when the round ends.", e.Target, feature.Credits(guessPrice)), r.Err)
		if w.game.Open == nil {
			w.cancel()
			w.courier.Deliver(ctx)
		}
	})
	return nil
}

// A standing is what anyone in the room may know of the game. All but Players are zero
// until a message is posted, because the time at which it came could point to its author.
type standing struct {
	Players     []bc.MemberNumber `json:"players"`
	Round       int               `json:"round,omitempty"`
	Suspects    []bc.MemberNumber `json:"suspects,omitempty"`
	Pot         int64             `json:"pot,omitempty"`
	SecondsLeft int               `json:"seconds_left,omitempty"`
}

func (s standing) Text() feature.Text {
	text := feature.Textf("Nobody has joined the whisperer.")
	if len(s.Players) > 0 {
		text = feature.Textf("Players: %s.", s.Players)
	}
	if s.Round == 0 {
		return text.Add("\n%s", errNoRound)
	}
	return text.Add("\nRound %d has %d s left, and a pot of %s. It was one of %s.", s.Round, s.SecondsLeft, feature.Credits(s.Pot), s.Suspects)
}

func (w *whisperer) status(ctx feature.Context, _ feature.Caller, _ struct{}) (standing, error) {
	s := standing{Players: append([]bc.MemberNumber{}, w.game.Players...)}
	if r := w.game.Open; r != nil && r.Posted {
		s.Round, s.Suspects, s.Pot = r.Number, r.Suspects, r.pot()
		s.SecondsLeft = int(w.due.Sub(ctx.Now()).Round(time.Second) / time.Second)
	}
	return s, nil
}

func (w *whisperer) end(ctx feature.Context, _ feature.Caller, _ struct{}, done func(feature.Text, error)) error {
	if w.game.Open == nil {
		return feature.Refuse("no_round", "No round is under way.")
	}
	done(feature.Textf("I am calling the round off. Every stake is refunded, and the author is not named."), nil)
	w.callOff(ctx, byAdmin)
	return nil
}

func (w *whisperer) bar(ctx feature.Context, _ feature.Caller, t target, done func(feature.Text, error)) error {
	if slices.Contains(w.game.Barred, t.Member) {
		return feature.Refuse("already_barred", "%s is barred already.", t.Member)
	}
	ctx.Record(barred(t))
	done(feature.Textf("%s is barred from the whisperer, until !whisperer unbar.", t.Member), nil)
	// A barred member's message must not appear, and the admin must not learn whose it was.
	if r := w.game.Open; r != nil && !r.Posted && slices.Contains(r.Suspects, t.Member) {
		w.callOff(ctx, byAdmin)
	}
	return nil
}

func (w *whisperer) unbar(ctx feature.Context, _ feature.Caller, t target) (feature.Text, error) {
	if !slices.Contains(w.game.Barred, t.Member) {
		return feature.Text{}, feature.Refuse("not_barred", "%s is not barred.", t.Member)
	}
	ctx.Record(unbarred(t))
	return feature.Textf("%s may join the whisperer again.", t.Member), nil
}

// barredList has everyone who is barred for a program, and one page of them for a person.
type barredList struct {
	Members []bc.MemberNumber `json:"members"`
	page    feature.Text
}

func (l barredList) Text() feature.Text { return l.page }

func (w *whisperer) listBarred(_ feature.Context, _ feature.Caller, p feature.Page) (barredList, error) {
	var lines []feature.Text
	for _, n := range w.game.Barred {
		lines = append(lines, feature.Textf("%s", n))
	}
	page, err := p.Of(feature.Textf("Barred from the whisperer"), lines, 50, feature.Textf("Nobody is barred from the whisperer."))
	return barredList{append([]bc.MemberNumber{}, w.game.Barred...), page}, err
}
