package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
)

// A Child runs scripts in one other process, where none can hurt this one. That process is this same
// program, with no environment. It starts with the first call, is replaced when a script can't be
// stopped in any other way or when it dies, and ends when this process does.
type Child struct {
	logger *slog.Logger
	// trial is held by the one suspect that runs. A suspect was under way when the child ran out of memory.
	trial chan struct{}

	mu      sync.Mutex
	current *process
	closed  bool
}

// NewChild returns an engine that has yet to start its process. The logger, which may be nil, is
// told whenever that starts, or ends early.
func NewChild(logger *slog.Logger) *Child {
	return &Child{logger: cmp.Or(logger, slog.New(slog.DiscardHandler)), trial: make(chan struct{}, 1)}
}

var errClosed = errors.New("it has been closed")

// Call implements [Engine].
func (c *Child) Call(ctx context.Context, p *Program, caller Caller) (string, error) {
	suspect, missed := false, false
	for ctx.Err() == nil {
		proc, err := c.process()
		if err != nil {
			return "", err
		}
		call := proc.newCall()
		output, err := call.run(ctx, p, caller)
		if !errors.Is(err, errEnded) {
			return output, err
		}
		switch last := proc.lastWord; {
		case call.overdue:
			return "", tookTooLong()
		case last.Kind == kindFull && suspect && last.Call == call.id:
			return "", neededTooMuch()
		case last.Kind == kindFull && !suspect:
			// Nothing tells whose memory it was, so the suspects run again one at a time.
			select {
			case c.trial <- struct{}{}:
				suspect = true
				defer func() { <-c.trial }()
			case <-ctx.Done():
			}
		case last.Kind != 0 || proc.closed.Load(): // it was ended because of another
		case !call.heard && !missed: // it may have died before the call came
			missed = true
		default:
			return "", &Error{Reason: Died, Message: "the process that runs scripts ended during the call"}
		}
	}
	return "", ctx.Err()
}

// process returns the one that runs, and starts one if none does.
func (c *Child) process() (*process, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, errClosed
	}
	if c.current == nil {
		proc, err := startProcess(c.replace)
		if err != nil {
			return nil, fmt.Errorf("starting the process that runs scripts: %w", err)
		}
		c.current = proc
		c.logger.Info("started the process that runs scripts", "pid", proc.cmd.Process.Pid)
	}
	return c.current, nil
}

// replace follows the end of a process. One that died is replaced only when it is needed, lest it die again at once.
func (c *Child) replace(proc *process, death error) {
	c.mu.Lock()
	c.current = nil
	c.mu.Unlock()
	switch {
	case proc.closed.Load():
		return
	case proc.lastWord.Kind == kindStuck:
		c.logger.Warn("the process that runs scripts is being replaced, since a script could not be interrupted")
	case proc.lastWord.Kind == kindFull:
		c.logger.Warn("the process that runs scripts is being replaced, since scripts took too much memory")
	case proc.lastWord.Kind == kindBloated:
		c.logger.Debug("the process that runs scripts is being replaced, to free memory")
	default:
		c.logger.Error("the process that runs scripts has died, and the next call starts another", "error", death)
		return
	}
	_, _ = c.process() // the next call tries again, and reports the error
}

// Close ends the process, and waits for that. Calls under way, and later ones, fail.
func (c *Child) Close() {
	c.mu.Lock()
	proc := c.current
	c.closed = true
	c.mu.Unlock()
	if proc != nil {
		proc.closed.Store(true)
		proc.kill()
		<-proc.ended
	}
}
