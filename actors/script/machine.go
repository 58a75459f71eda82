package script

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"modernc.org/quickjs"
)

// InProcess runs scripts in this process. It keeps to the limits, but it can't stop a script
// inside a built-in function, such as a search of a huge array: only a [Child] can.
type InProcess struct{}

// Call implements [Engine].
func (InProcess) Call(ctx context.Context, p *Program, c Caller) (string, error) {
	input, unseen := c.Begin(), func(time.Duration) {}
	m, err := load(ctx, p, unseen)
	if err != nil {
		return "", err
	}
	defer m.close()
	return m.call(ctx, input, c.Ask, unseen)
}

// smallMemory is what a machine may hold while it waits for its call. A usual one holds a third of it.
const smallMemory = 1 << 20

// A machine is a JavaScript VM that has loaded a program, and makes one call of it.
type machine struct {
	vm *quickjs.VM
	modules
	// run is the prelude's value, game the default export, and ask the function that leads to answer.
	run, game, ask quickjs.Value
	answer         func(question string) string
	// held lists the values that must be freed before the VM is.
	held []quickjs.Value
	// small is set if it holds no more than smallMemory after loading.
	small bool
	// spent is how much of MaxTime it has used.
	spent time.Duration
	// asking is set while it waits for an answer, and answered if it has had one since the last tick.
	asking, answered atomic.Bool
	// halted is why it was stopped. That stands, whatever the script does about it.
	halted atomic.Pointer[Error]
}

// load returns a new machine that has run p's prelude and modules. As long as that takes, it
// keeps telling onTick how much time has been spent.
func load(ctx context.Context, p *Program, onTick func(spent time.Duration)) (*machine, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	vm.SetMemoryLimit(MaxMemory)
	vm.SetGCThreshold(MaxMemory / 8) // most calls end before there is anything worth collecting
	vm.SetWTF8(true)
	m := &machine{vm: vm, modules: modules{files: p.Files}}
	err = m.limited(ctx, onTick, func() (err error) {
		if m.ask, err = m.newAsk(); err != nil {
			return err
		}
		if m.run, err = m.evalPrelude(p.Prelude); err != nil {
			return err
		}
		if m.game, err = m.importMain(); err != nil {
			return err
		}
		m.small = m.holdsUnder(smallMemory)
		return nil
	})
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

// call makes the machine's one call, and tells onTick as load does.
func (m *machine) call(ctx context.Context, input string, ask func(string) string, onTick func(spent time.Duration)) (output string, err error) {
	m.answer = func(question string) string {
		if len(question) > maxText {
			m.halt(tooLarge("something that it has passed to the bot"))
		}
		if ctx.Err() != nil || m.halted.Load() != nil {
			m.vm.Interrupt()
			return ""
		}
		m.asking.Store(true)
		defer m.asking.Store(false)
		defer m.answered.Store(true)
		return ask(question)
	}
	err = m.limited(ctx, onTick, func() error {
		result, err := m.run.Call(quickjs.UndefinedValue, m.game, input, m.ask)
		if err != nil {
			return err
		}
		// Promises' callbacks come too late to have any effect. They run only to find an import() among them.
		m.answer = func(string) string { return "" }
		if late, _ := m.vm.ExecutePendingJobs(); late > 0 {
			return m.locate(threwf("a handler can't leave work to a promise: set a timer, or use on.done"), promiseUse)
		}
		text, isText := result.(string)
		switch {
		case !isText:
			return threwf("its result is not a text")
		case len(text) > maxText:
			return tooLarge("its state")
		}
		output = text
		return nil
	})
	if err != nil {
		return "", err
	}
	return output, nil
}

// limited does work in the VM, and interrupts that once its time is up or ctx is done.
func (m *machine) limited(ctx context.Context, onTick func(spent time.Duration), work func() error) error {
	before := m.spent
	waited := func() bool { return !m.answered.Swap(false) && m.asking.Load() }
	defer watch(waited, func(ran time.Duration) {
		m.spent = before + ran
		if m.spent >= MaxTime {
			m.halt(tookTooLong())
		}
		if ctx.Err() != nil {
			m.vm.Interrupt()
		}
		onTick(m.spent)
	})()
	err := work()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return m.explain(err)
}

// halt stops the script. The VM forgets an interrupt whenever Go calls into it, so it may take several.
func (m *machine) halt(why *Error) {
	m.halted.CompareAndSwap(nil, why)
	m.vm.Interrupt()
}

// hold has a value freed with the machine.
func (m *machine) hold(v quickjs.Value, err error) (quickjs.Value, error) {
	if err == nil {
		m.held = append(m.held, v)
	}
	return v, err
}

func (m *machine) close() {
	for _, v := range m.held {
		v.Free()
	}
	_ = m.vm.Close() // it never fails
}

// newAsk returns the function that asks. The VM can make one only as a global, which goes before any script runs.
func (m *machine) newAsk() (quickjs.Value, error) {
	if err := m.vm.RegisterFunc("ask", func(question string) string { return m.answer(question) }, false); err != nil {
		return quickjs.Value{}, err
	}
	return m.hold(m.vm.EvalValue(`[ask, delete globalThis.ask][0]`, quickjs.EvalGlobal))
}

// preludes holds the bytecode of recent preludes by their source, since parsing takes longer than all else in a call.
var preludes struct {
	sync.Mutex
	bytecode map[string][]byte
	bytes    int
}

func (m *machine) evalPrelude(source string) (_ quickjs.Value, err error) {
	const maxBytes = 4 << 20
	preludes.Lock()
	bytecode := preludes.bytecode[source]
	preludes.Unlock()
	if bytecode == nil {
		if bytecode, err = m.vm.Compile(source, quickjs.EvalGlobal); err != nil {
			return quickjs.Value{}, err
		}
		preludes.Lock()
		if preludes.bytecode == nil || preludes.bytes > maxBytes {
			preludes.bytecode, preludes.bytes = map[string][]byte{}, 0
		}
		preludes.bytecode[source] = bytecode
		preludes.bytes += len(source) + len(bytecode)
		preludes.Unlock()
	}
	return m.hold(m.vm.EvalBytecodeValue(bytecode))
}

// holdsUnder reports whether the VM holds less than so many bytes. It tells that only by refusing to take more.
func (m *machine) holdsUnder(bytes uintptr) bool {
	m.vm.SetMemoryLimit(bytes)
	defer m.vm.SetMemoryLimit(MaxMemory)
	more, err := m.hold(m.vm.NewString(strings.Repeat(" ", 1<<10)))
	if err == nil {
		_, err = more.Any()
	}
	return err == nil
}
