package script

import (
	"context"
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

// childCommand is the hidden command that makes a program the child.
const childCommand = "__script-engine"

const (
	// grace is how long a script gets to notice that its time is up.
	grace = 200 * time.Millisecond
	// The child gives up once it has grown by maxGrowth, or by maxIdleGrowth with nothing to do.
	// That bounds many calls at once, and what the VM's own limit does not count, such as its stack.
	maxGrowth, maxIdleGrowth = 256 << 20, 48 << 20
	// headStart is how long the child rests after a call, so that the bot finds a processor free for its reply.
	headStart = 5 * time.Millisecond
	// restingThreads run Go code while no script is slow.
	restingThreads = 2
)

// The child is the program itself, and turns off here. So it runs nothing of main, which might open
// files, and every program that can start a child can also be one, a test included.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childCommand {
		go serve() // this goroutine is tied to one thread, which makes it slow to wake
		select {}
	}
}

// A server is the child's side of a [Child].
type server struct {
	// baseline is the memory that the process had before any script.
	baseline int64

	sending sync.Mutex
	out     *gob.Encoder

	mu    sync.Mutex
	calls map[uint64]*servedCall
}

type servedCall struct {
	answers chan string
	cancel  context.CancelFunc
}

// serve runs calls until standard input ends, which it does however the bot ends.
func serve() {
	// A service manager signals the bot and the child together, and the bot needs it until it has stopped.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	runtime.GOMAXPROCS(restingThreads)
	debug.SetGCPercent(25) // the VMs are not on Go's heap, so there is little to collect
	settle()
	s := &server{baseline: residentBytes(), out: gob.NewEncoder(os.Stdout), calls: map[uint64]*servedCall{}}
	go s.tidy()

	programs := map[uint64]*preparer{}
	for in := gob.NewDecoder(pollableStdin()); ; {
		var m message
		if in.Decode(&m) != nil {
			os.Exit(0)
		}
		switch m.Kind {
		case kindStart:
			if m.Code != nil {
				programs[m.Program] = &preparer{program: m.Code}
			}
			s.start(m.Call, programs[m.Program], m.Text)
		case kindForget:
			programs[m.Program].forget()
			delete(programs, m.Program)
		default:
			s.deliver(m)
		}
	}
}

func (s *server) send(m message) {
	s.sending.Lock()
	if s.out.Encode(m) != nil || m.Kind >= kindStuck {
		os.Exit(0)
	}
	s.sending.Unlock()
}

// start runs a call on a goroutine of its own, and then prepares for the program's next.
func (s *server) start(id uint64, p *preparer, input string) {
	ctx, cancel := context.WithCancel(context.Background())
	call := &servedCall{answers: make(chan string, 1), cancel: cancel}
	s.mu.Lock()
	s.calls[id] = call
	s.mu.Unlock()

	ask := func(question string) string {
		s.send(message{Kind: kindQuestion, Call: id, Text: question})
		select {
		case answer := <-call.answers:
			return answer
		case <-ctx.Done():
			return ""
		}
	}
	go func() {
		defer cancel()
		oversee := s.overseer(id)
		m, err := p.take(ctx, oversee)
		if err != nil {
			s.finish(id, "", err)
			return
		}
		output, err := m.call(ctx, input, ask, oversee)
		s.finish(id, output, err)
		time.Sleep(headStart)
		m.close()
		if m.small {
			p.prepare(s.overseer(0))
		}
	}()
}

// deliver hands a call its answer, or cancels it.
func (s *server) deliver(m message) {
	s.mu.Lock()
	call := s.calls[m.Call]
	s.mu.Unlock()
	switch {
	case call == nil:
	case m.Kind == kindAnswer:
		call.answers <- m.Text
	default:
		call.cancel()
	}
}

func (s *server) finish(id uint64, output string, err error) {
	s.mu.Lock()
	delete(s.calls, id)
	s.mu.Unlock()
	fault, known := errors.AsType[*Error](err)
	if err != nil && !known {
		fault = &Error{Reason: Died, Message: err.Error()}
	}
	s.send(message{Kind: kindDone, Call: id, Text: output, Fault: fault})
}

// overseer returns what is done at each tick of a slow call.
func (s *server) overseer(id uint64) func(spent time.Duration) {
	const ticksToReport = 25
	ticks := 0
	return func(spent time.Duration) {
		if residentBytes()-s.baseline > maxGrowth {
			s.send(message{Kind: kindFull, Call: id})
		}
		if ticks%ticksToReport == 0 || spent >= MaxTime {
			s.send(message{Kind: kindBusy, Call: id, Spent: spent})
		}
		ticks++
		if spent >= MaxTime+grace {
			s.send(message{Kind: kindStuck, Call: id})
		}
		// Go would have a quick call wait its turn behind every slow one. The system lets it go first.
		if threads := restingThreads + int(running.Load()); threads > runtime.GOMAXPROCS(0) {
			runtime.GOMAXPROCS(threads)
		}
	}
}

// tidy undoes what greedy scripts have left behind. The VMs' allocator keeps much of what they free.
func (s *server) tidy() {
	for range time.Tick(30 * time.Second) {
		if running.Load() > 0 {
			continue
		}
		runtime.GOMAXPROCS(restingThreads)
		if residentBytes()-s.baseline > maxIdleGrowth {
			s.send(message{Kind: kindBloated})
		}
	}
}

// A preparer keeps a machine ready for a program's next call, which then need not wait for the loading.
type preparer struct {
	program *Program

	mu                   sync.Mutex
	ready                *machine
	preparing, forgotten bool
}

// take returns the machine that is ready, or else a new one.
func (p *preparer) take(ctx context.Context, onTick func(time.Duration)) (*machine, error) {
	p.mu.Lock()
	m := p.ready
	p.ready = nil
	p.mu.Unlock()
	if m != nil {
		return m, nil
	}
	return load(ctx, p.program, onTick)
}

func (p *preparer) prepare(onTick func(time.Duration)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ready != nil || p.preparing || p.forgotten {
		return
	}
	p.preparing = true
	p.mu.Unlock()
	m, err := load(context.Background(), p.program, onTick)
	p.mu.Lock()
	p.preparing = false
	switch {
	case err != nil: // the next call meets the fault itself
	case p.forgotten || !m.small:
		m.close()
	default:
		p.ready = m
	}
}

func (p *preparer) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ready != nil {
		p.ready.close()
	}
	p.ready, p.forgotten = nil, true
}
