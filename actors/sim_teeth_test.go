package actors_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var teeth = flag.Bool("teeth", false, "break the product in each way of testdata/teeth, and see the simulation fail")

// A mutation breaks the rule whose number begins its file's name. The file has four
// lines: what goes wrong, a path below actors, "- " and the text to find, and "+ "
// and its replacement, in which BROKEN is true while this mutation is tried.
type mutation struct{ name, rule, path, find, replace string }

// mutate returns the mutations, and the files as they are with all of them applied.
func mutate(t *testing.T) (all []mutation, files map[string]string) {
	files = map[string]string{}
	paths, _ := filepath.Glob("testdata/teeth/*.mutation") // the pattern is well-formed
	for _, path := range paths {
		lines := strings.Split(strings.TrimSpace(contentOf(t, path)), "\n")
		if len(lines) != 4 || !strings.HasPrefix(lines[2], "- ") || !strings.Contains(lines[3], "BROKEN") {
			t.Fatalf("%s is no mutation", path)
		}
		m := mutation{name: strings.TrimSuffix(filepath.Base(path), ".mutation"), path: lines[1], find: lines[2][2:], replace: lines[3][2:]}
		m.rule, _, _ = strings.Cut(m.name, "-")
		if files[m.path] == "" {
			files[m.path] = contentOf(t, m.path)
		}
		if n := strings.Count(files[m.path], m.find); n != 1 {
			t.Errorf("%s: %s has %q %d times, not once", path, m.path, m.find, n)
		}
		files[m.path] = strings.Replace(files[m.path], m.find, strings.ReplaceAll(m.replace, "BROKEN", fmt.Sprintf("(mutation == %q)", m.name)), 1)
		dir := filepath.Dir(m.path)
		files[filepath.Join(dir, "mutation.go")] = fmt.Sprintf("package %s\nimport \"os\"\nvar mutation = os.Getenv(\"MUTATION\")\n", filepath.Base(dir))
		all = append(all, m)
	}
	return all, files
}

func contentOf(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestMutationsApply(t *testing.T) {
	all, _ := mutate(t)
	rules := map[string]bool{}
	for _, m := range all {
		rules[m.rule] = true
	}
	for rule := range strings.FieldsSeq("1 2 3 4 5 6") {
		if !rules[rule] {
			t.Errorf("no mutation breaks rule %s", rule)
		}
	}
}

// TestTeeth builds the simulation once, over an overlay that has every mutation,
// and runs it with each in turn. The tree is not touched.
func TestTeeth(t *testing.T) {
	if !*teeth {
		t.Skip("make teeth runs this")
	}
	all, files := mutate(t)
	dir, overlay := t.TempDir(), map[string]string{}
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for path, text := range files {
		overlay[path] = write(fmt.Sprint(len(overlay), ".go"), []byte(text))
	}
	config, _ := json.Marshal(map[string]any{"Replace": overlay}) // it is only strings
	binary := filepath.Join(dir, "mutant.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", write("overlay.json", config), "-o", binary).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	run := func(name string, first, count int) string {
		cmd := exec.CommandContext(t.Context(), binary, "-test.run=TestSimulation$", "-test.failfast", fmt.Sprint("-seed=", first), fmt.Sprint("-seeds=", count))
		cmd.Env = append(os.Environ(), "MUTATION="+name, "GOMAXPROCS=1")
		out, _ := cmd.CombinedOutput() // the output tells
		return string(out)
	}
	for _, m := range all {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			out, seed := run(m.name, 1, 1000), 0
			caught := regexp.MustCompile(`rule ` + m.rule + `: .*`).FindString(out)
			if _, err := fmt.Sscanf(regexp.MustCompile(`seed \d+ failed`).FindString(out), "seed %d", &seed); err != nil || caught == "" {
				t.Fatalf("the simulation did not fail on rule %s:\n%s", m.rule, out)
			}
			if control := run("", seed, 1); !strings.HasPrefix(control, "PASS") {
				t.Fatalf("seed %d fails without the mutation too:\n%s", seed, control)
			}
			t.Logf("seed %d: %.150s", seed, caught)
		})
	}
}
