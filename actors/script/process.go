package script

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// The child keeps so many programs, each until it has gone unused for so long.
	maxPrograms, maxUnused = 64, 10 * time.Minute
	// A child that has calls, and says nothing for so many seconds, is frozen.
	maxSilence = 10
)

// A process is the bot's side of one life of the child.
type process struct {
	cmd *exec.Cmd
	// ended is closed once it is gone. If it has asked to be replaced, lastWord then says why.
	ended    chan struct{}
	lastWord message
	// closed and frozen say why it was killed.
	closed, frozen atomic.Bool
	// silence counts the seconds for which calls have heard nothing.
	silence atomic.Int32
	lastID  atomic.Uint64

	sending sync.Mutex
	out     *gob.Encoder
	// programs are those that the child has, the longest unused first. Sending guards them.
	programs []sentProgram

	mu    sync.Mutex
	calls map[uint64]*call
}

type sentProgram struct {
	*Program
	id   uint64
	used time.Time
}

// startProcess starts a child. Once that is gone, and before its calls learn of it, onEnd is told how it died.
func startProcess(onEnd func(*process, error)) (*process, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	var stderr opening
	cmd := &exec.Cmd{Path: self, Args: []string{os.Args[0], childCommand}, Env: []string{}, Stderr: &stderr, SysProcAttr: ownGroup()}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, ended: make(chan struct{}), out: gob.NewEncoder(stdin), calls: map[uint64]*call{}}
	go p.monitor()
	go func() {
		p.receive(stdout)
		p.kill()
		death := cmd.Wait()
		if p.frozen.Load() {
			death = fmt.Errorf("it said nothing for %d s", maxSilence)
		} else if len(stderr) > 0 {
			death = errors.Join(death, errors.New(strings.TrimSpace(string(stderr))))
		}
		onEnd(p, death)
		close(p.ended)
	}()
	return p, nil
}

// An opening keeps the start of what is written to it.
type opening []byte

func (o *opening) Write(b []byte) (int, error) {
	*o = append(*o, b[:min(len(b), 2000-len(*o))]...)
	return len(b), nil
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // it fails only if it is gone

// receive hands the child's messages to their calls, until its last.
func (p *process) receive(stdout io.Reader) {
	for in := gob.NewDecoder(stdout); ; {
		var m message
		if in.Decode(&m) != nil {
			return
		}
		if m.Kind >= kindStuck {
			p.lastWord = m
			return
		}
		p.silence.Store(0)
		p.mu.Lock()
		if c := p.calls[m.Call]; c != nil {
			c.heard, c.overdue = true, m.Spent >= MaxTime
			if m.Kind != kindBusy {
				c.inbox <- m
			}
		}
		p.mu.Unlock()
	}
}

// monitor kills a child that is frozen, and has it forget unused programs. It counts ticks, which a sleeping machine skips.
func (p *process) monitor() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-p.ended:
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		idle := len(p.calls) == 0
		p.mu.Unlock()
		switch {
		case idle && p.sending.TryLock():
			p.silence.Store(0)
			p.forgetOld()
			p.sending.Unlock()
		case p.silence.Add(1) > maxSilence:
			p.frozen.Store(true)
			p.kill()
		}
	}
}

// send writes a message. That fails only if the child is gone, which its calls learn from ended.
func (p *process) send(m message) {
	p.sending.Lock()
	defer p.sending.Unlock()
	_ = p.out.Encode(m)
}

// sendStart starts a call, and sends its program unless the child has the same already.
func (p *process) sendStart(id uint64, program *Program, input string) {
	p.sending.Lock()
	defer p.sending.Unlock()
	m := message{Kind: kindStart, Call: id, Program: id, Code: program, Text: input}
	i := slices.IndexFunc(p.programs, func(s sentProgram) bool {
		return s.Program == program || s.Prelude == program.Prelude && maps.Equal(s.Files, program.Files)
	})
	if i >= 0 {
		m.Program, m.Code = p.programs[i].id, nil
		p.programs = slices.Delete(p.programs, i, i+1)
	}
	p.programs = append(p.programs, sentProgram{program, m.Program, time.Now()})
	_ = p.out.Encode(m) // as in send
	p.forgetOld()
}

// forgetOld has the child drop the programs that are too many, or unused. Sending must be held.
func (p *process) forgetOld() {
	for len(p.programs) > maxPrograms || len(p.programs) > 0 && time.Since(p.programs[0].used) > maxUnused {
		_ = p.out.Encode(message{Kind: kindForget, Program: p.programs[0].id}) // as in send
		p.programs = slices.Delete(p.programs, 0, 1)
	}
}

// A call is one attempt at a call, in one process.
type call struct {
	*process
	id uint64
	// inbox has room for all that the child sends unanswered, since it waits for each answer.
	inbox chan message
	// heard is set once the child has said anything of the call, and overdue if its time was up by then.
	heard, overdue bool
}

func (p *process) newCall() *call {
	return &call{process: p, id: p.lastID.Add(1), inbox: make(chan message, 1)}
}

var errEnded = errors.New("the process has ended")

// run makes the attempt. If the process ends first, it returns errEnded.
func (c *call) run(ctx context.Context, program *Program, caller Caller) (string, error) {
	input := caller.Begin()
	c.mu.Lock()
	c.calls[c.id] = c
	c.mu.Unlock()
	var m message
	defer func() {
		c.mu.Lock()
		delete(c.calls, c.id)
		c.mu.Unlock()
		if m.Kind != kindDone {
			c.send(message{Kind: kindCancel, Call: c.id})
		}
	}()
	c.sendStart(c.id, program, input)
	for {
		select {
		case m = <-c.inbox:
		case <-ctx.Done():
		case <-c.ended:
			if len(c.inbox) == 0 {
				return "", errEnded
			}
			m = <-c.inbox
		}
		switch {
		case ctx.Err() != nil:
			return "", ctx.Err()
		case m.Kind == kindQuestion:
			c.send(message{Kind: kindAnswer, Call: c.id, Text: caller.Ask(m.Text)})
		case m.Fault != nil:
			return "", m.Fault
		default:
			return m.Text, nil
		}
	}
}
