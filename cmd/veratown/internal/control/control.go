// Package control lets a command change a town, whether or not its bot runs.
//
// A running bot serves every [Op] as HTTP on a Unix socket in its data directory,
// or on Windows a named pipe. [Op.Do] uses that socket if it answers, and otherwise starts the
// town for the moment. The same function does the work either way.
package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/archive"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
)

const (
	// A bot that is starting or stopping holds the lock and has no socket.
	// lockPatience outlasts a stop.
	lockPatience = 6 * time.Second
	lockRetry    = 100 * time.Millisecond
)

// Services are the parts of a started town that operations work on.
type Services struct {
	Config      *config.Config
	Projections Projections
	Town        *actors.Town
	Log         events.Reader
	Pruner      *archive.Pruner
}

// A Target is the town that a command is to change.
type Target struct {
	// Dir is its data directory.
	Dir string
	// Start takes the writer's lock and starts the town with no rooms. Its error
	// wraps [sqlitelog.ErrLocked] if another process has the lock.
	Start func(context.Context) (s Services, stop func() error, err error)
}

// An Op is one operation. Its input and output survive a round trip through JSON.
type Op[In, Out any] struct {
	name string
	run  func(context.Context, Services, In) (Out, error)
}

// Do performs the operation on t, at most once. Of an error that a running bot
// returns, only the text arrives.
func (op Op[In, Out]) Do(ctx context.Context, t Target, in In) (out Out, err error) {
	for giveUp := time.Now().Add(lockPatience); ; {
		if out, err := op.Ask(ctx, t.Dir, in); !errors.Is(err, ErrNoBot) {
			return out, err
		}
		s, stop, err := t.Start(ctx)
		if err == nil {
			out, err = op.run(ctx, s, in)
			return out, errors.Join(err, stop())
		}
		if !errors.Is(err, sqlitelog.ErrLocked) {
			return out, err
		}
		if time.Now().After(giveUp) {
			return out, fmt.Errorf("nothing answers on the control socket, and %w", err)
		}
		select {
		case <-ctx.Done():
			return out, ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}

// ErrNoBot means that nothing listens on a data directory's control socket.
var ErrNoBot = errors.New("no bot is running")

// Ask is [Op.Do] for a running bot alone: without one, it returns [ErrNoBot].
func (op Op[In, Out]) Ask(ctx context.Context, dir string, in In) (out Out, err error) {
	conn, err := dial(ctx, dir)
	if err != nil {
		return out, ErrNoBot
	}
	defer conn.Close()
	body, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://veratown"+op.path(), bytes.NewReader(body))
	if err != nil {
		return out, err
	}
	transport := &http.Transport{
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		DisableKeepAlives: true,
	}
	resp, err := transport.RoundTrip(req)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(resp.Body)
	}
	switch {
	case err != nil:
		return out, fmt.Errorf(`the running bot did not answer (%w); "veratown events" shows whether it made the change`, err)
	case resp.StatusCode == http.StatusNotFound:
		return out, fmt.Errorf("the running bot is of a version that has no operation %q; restart it", op.name)
	case resp.StatusCode != http.StatusOK:
		return out, errors.New(strings.TrimSpace(string(body)))
	}
	err = json.Unmarshal(body, &out)
	return out, err
}

func (op Op[In, Out]) path() string { return "/v1/" + op.name }
