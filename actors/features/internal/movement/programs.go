package movement

import (
	"encoding/json"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
)

const notFound = "not_found"

// programCommands returns those behind the HTTP routes.
func (m *movement) programCommands() []feature.Command {
	const changes, reads = feature.NoChat | feature.Admin, feature.NoChat | feature.Admin | feature.ReadOnly
	return []feature.Command{
		feature.DefineLater("move submit", "Give a move, and answer once it is running, queued or rejected.", m.submit, changes),
		feature.Define("move inspect", "Show how a submitted move has gone.", m.inspect, reads|feature.WhileOff),
		feature.DefineLater("move withdraw", "Cancel a submitted move that is still queued.", m.withdraw, changes),
		feature.DefineLater("move halt", "Stop a member's route.", m.cancel, changes|feature.Urgent),
		feature.DefineLater("move plan", "Show the way that a move would take.", planRequest, reads),
		feature.DefineLater("move survey", "List the routes under way.", m.survey, reads|feature.WhileOff),
		feature.DefineLater("move resync", "Catch up with the server, and list the routes under way.", m.resync, changes),
	}
}

// A command is a submitted move. Its ID is the correlation of all that it causes.
type command struct {
	ID    string    `json:"id"`
	Kind  Kind      `json:"kind"`
	By    string    `json:"by"`
	Time  time.Time `json:"time"`
	State State     `json:"state"`
	// Repeat is set in the answer to a submission whose key was known.
	Repeat    bool       `json:"repeat,omitempty"`
	Rejection *Rejection `json:"rejection,omitempty"`
	// Endings holds the end of each member's latest route, if that has ended.
	Endings []ending `json:"endings"`
}

func (c command) Text() feature.Text {
	if c.Rejection != nil {
		return feature.Textf("Command %s is %s. %s", c.ID, c.State, c.Rejection.Detail)
	}
	return feature.Textf("Command %s is %s.", c.ID, c.State)
}

func (e *entry) view() command {
	c := command{ID: e.Command, Kind: e.Kind, By: e.Asker, Time: e.At, State: e.State, Rejection: e.Rejection, Endings: []ending{}}
	for _, end := range e.Endings {
		c.Endings = append(c.Endings, endingOf(end))
	}
	return c
}

type submission struct {
	Move json.RawMessage `arg:"move" help:"The move, as in the body of POST /commands, with places as in chat."`
	Key  string          `arg:"key,option" help:"An idempotency key: a repeat gets the first command."`
}

// submit commits the key with the command, and so before anything that it causes. A move
// that is malformed is refused, and its key stays unused.
func (m *movement) submit(ctx feature.Context, by feature.Caller, args submission, done func(command, error)) error {
	r, err := readRequest(args.Move)
	if err != nil {
		return err
	} else if len(args.Key) > maxKeyBytes {
		return feature.Mistakef("An idempotency key has at most %d bytes.", maxKeyBytes)
	}
	d := Submitted{Command: ctx.Cause().Causation, Kind: r.Kind, Member: r.Member, Asker: by.By, At: ctx.Now().UTC()}
	if args.Key != "" {
		d.Key, d.Move = digest([][]byte{[]byte(by.By), []byte(args.Key)}), digest(r)
		first, err := m.book.byKey(d.Key, d.At)
		if err != nil {
			return err
		}
		if first != nil {
			return m.repeat(first, d.Move, done)
		}
	}
	o, err := r.order(ctx, by)
	if err != nil && rejectionOf(err).Reason == feature.Mistake {
		return err
	}
	ctx.Record(d)
	j := m.adopt(ctx, m.book.byID(d.Command))
	switch {
	case err != nil:
		j.reject(err)
	case r.Kind == gatherAll:
		j.gather(o, r.Members)
	default:
		j.send(o)
	}
	j.await(func() { done(j.entry.view(), nil) })
	return nil
}

func (m *movement) repeat(first *entry, move string, done func(command, error)) error {
	if first.Move != move {
		return feature.Refuse("key_reused", "That idempotency key was used for another move, command %s.", first.Command)
	}
	tell := func() {
		c := first.view()
		c.Repeat = true
		done(c, nil)
	}
	if j := m.jobs[first.Command]; j != nil {
		j.await(tell)
	} else {
		tell()
	}
	return nil
}

type commandID struct {
	ID string `arg:"id" help:"The move's ID."`
}

func (m *movement) find(ctx feature.Context, id string) (*entry, error) {
	if e := m.book.byID(id); e != nil && !e.expired(ctx.Now()) {
		return e, nil
	}
	return nil, feature.Refuse(notFound, "No command %s was submitted to this room, or it is too old.", feature.Quote(id))
}

func (m *movement) inspect(ctx feature.Context, _ feature.Caller, args commandID) (command, error) {
	if ctx.Status().LogDown { // the book may be ahead of the log
		return command{}, feature.Refuse("log_down", "The log can't be written just now, so I can't say how that command stands.")
	}
	e, err := m.find(ctx, args.ID)
	if err != nil {
		return command{}, err
	}
	return e.view(), nil
}

func (m *movement) withdraw(ctx feature.Context, _ feature.Caller, args commandID, done func(command, error)) error {
	e, err := m.find(ctx, args.ID)
	if err != nil {
		return err
	}
	tell := func(err error) {
		if err == nil && e.State != withdrawn {
			err = feature.Refuse("not_queued", "Command %s is no longer queued. To stop a member, cancel their route.", e.Command)
		}
		done(e.view(), err)
	}
	if e.State != queued {
		tell(nil)
		return nil
	}
	j := m.adopt(ctx, e)
	j.withdrawal = ctx.Cause()
	ctx.WithdrawMove(e.Member, e.Command, func(dropped bool, err error) {
		if dropped {
			j.reject(feature.Refuse(feature.Cancelled, "The order was withdrawn before it began."))
		}
		j.withdrawal = feature.Cause{}
		tell(err)
	})
	return nil
}

func planRequest(ctx feature.Context, by feature.Caller, args struct {
	Move json.RawMessage `arg:"move"`
}, done func(plan, error)) error {
	r, err := readRequest(args.Move)
	if err != nil {
		return err
	} else if r.Kind == gatherAll {
		return errGatherPreview
	}
	o, err := r.order(ctx, by)
	if err == nil {
		preview(ctx, o, done)
	}
	return err
}
