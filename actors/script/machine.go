package script

import (
	"context"
	"path"
	"regexp"
	"strconv"

	"modernc.org/quickjs"
)

// InProcess runs scripts in this process.
type InProcess struct{}

var frame = regexp.MustCompile(`[( ]([^\s()]+\.js):(\d+)`)

// Call implements [Engine].
func (InProcess) Call(_ context.Context, p *Program, c Caller) (string, error) {
	vm, err := quickjs.NewVM()
	if err != nil {
		return "", err
	}
	defer vm.Close()
	vm.SetMemoryLimit(MaxMemory)
	_ = vm.SetEvalTimeout(MaxTime)
	vm.SetModuleLoader(func(_ *quickjs.VM, name string) (string, error) { return p.Files[name], nil },
		func(_ *quickjs.VM, from, name string) (string, error) { return path.Join(path.Dir(from), name), nil })
	_ = vm.RegisterHostFunc("ask_", func(args []any) (any, error) { return c.Ask(args[0].(string)), nil })
	var out any
	if _, err = vm.Eval("globalThis.call_ = "+p.Prelude[len(regexp.MustCompile(`^(//.*\n|\n)*`).FindString(p.Prelude)):], quickjs.EvalGlobal); err == nil {
		if _, err = vm.Eval(`import game from "./game.js"; globalThis.run_ = (input) => call_(game, input, ask_)`, quickjs.EvalModule); err == nil {
			out, err = vm.Call("run_", c.Begin())
		}
	}
	if err != nil {
		e := &Error{Reason: Threw, Message: err.Error()}
		if thrown, ok := err.(*quickjs.Error); ok {
			if m := frame.FindStringSubmatch(thrown.Stack); m != nil {
				e.File = m[1]
				e.Line, _ = strconv.Atoi(m[2])
			}
		}
		return "", e
	}
	return out.(string), nil
}
