package script

import (
	"path"
	"regexp"
	"strings"

	"modernc.org/quickjs"
)

// ownCode is the VM's name for the file of all code that we give it ourselves.
const ownCode = "<eval>"

// modules are a machine's view of a game's files.
type modules struct {
	files map[string]string
	// loaded names the files that have been imported, in that order.
	loaded []string
	// linked is set once all import statements have been followed.
	linked bool
}

// importMain runs the game's modules, and returns the default export of [Main].
func (m *machine) importMain() (game quickjs.Value, err error) {
	if _, exists := m.files[Main]; !exists {
		return game, threwf("the game has no %s", Main)
	}
	m.vm.SetModuleLoader(m.source, m.resolve)
	// Compiling follows every import statement, and runs nothing. So any later import is an import().
	if _, err := m.vm.Compile(`import "./`+Main+`"`, quickjs.EvalModule); err != nil {
		return game, err
	}
	m.linked = true
	promise, err := m.hold(m.vm.EvalValue(`import("./`+Main+`")`, quickjs.EvalGlobal))
	if err != nil {
		return game, err
	}
	exports, err := m.await(promise)
	if err != nil {
		return game, err
	}
	name, err := m.vm.NewAtom("default")
	if err != nil {
		return game, err
	}
	if game, err = m.hold(m.vm.GetPropertyValue(exports, name)); err == nil && game.IsUndefined() {
		err = &Error{Reason: Threw, Message: "it has no default export: write export default { … }", File: Main, Line: 1}
	}
	return game, err
}

// await runs promises' callbacks until none is left, and returns what the promise has come to.
func (m *machine) await(promise quickjs.Value) (result quickjs.Value, err error) {
	var rejection error
	_, err = m.hold(promise.Then(
		func(v quickjs.Value) { result, _ = m.hold(v.Dup(), nil) },
		func(v quickjs.Value) { rejection = quickjs.ErrorFromValue(v) },
	))
	if err != nil {
		return result, err
	}
	if _, err = m.vm.ExecutePendingJobs(); err != nil {
		_, _ = m.vm.ExecutePendingJobs() // after an interrupt, only the rejection knows the line
	}
	switch {
	case rejection != nil:
		return result, rejection
	case err == nil && result.VM() == nil:
		return result, m.locate(threwf("it awaits something that never comes: set a timer, or use on.done"), promiseUse)
	}
	return result, err
}

// resolve returns the file that an import means. A refusal halts the machine, since an import() would hide it in a promise.
func (m *machine) resolve(_ *quickjs.VM, from, name string) (string, error) {
	file := path.Join(path.Dir(from), name)
	_, exists := m.files[file]
	var why string
	switch {
	case from == ownCode:
		return Main, nil
	case m.linked:
		why = "import() is not available, so use an import statement"
	case !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../"):
		why = `a game can import only its own files, by paths such as "./cards.js"`
	case strings.HasPrefix(file+"/", "../"):
		why = "that is outside the game"
	case !exists:
		why = "the game has no such file"
	default:
		return file, nil
	}
	refusal := threwf("it can't import %.200q: %s", name, why)
	if source, exists := m.files[from]; exists {
		statement := `\b(?:import|from)\s*["']` + regexp.QuoteMeta(clip(name))
		if m.linked {
			statement = `\bimport\s*\(`
		}
		refusal.File, refusal.Line = from, 1
		if at := regexp.MustCompile(statement).FindStringIndex(source); at != nil {
			refusal.Line = lineAt(source, at[0])
		}
	}
	m.halt(refusal)
	return "", refusal
}

func (m *machine) source(_ *quickjs.VM, file string) (string, error) {
	m.loaded = append(m.loaded, file)
	return m.files[file], nil
}
