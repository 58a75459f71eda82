package actors_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var teeth = flag.Bool("teeth", false, "break the product in each way of testdata/teeth, and see the simulation fail")

// A mutation breaks the rule whose number begins its file's name. The file's first
// line says what goes wrong. Each edit then has three: a path below actors, "- " and
// the text to find, and "+ " and its replacement, in which BROKEN is true while this
// mutation is tried.
type mutation struct{ name, rule string }

// mutate returns the mutations, and the files as they are with all of them applied.
func mutate(t *testing.T) (all []mutation, files map[string]string) {
	files = map[string]string{}
	paths, _ := filepath.Glob("testdata/teeth/*.mutation") // the pattern is well-formed
	for _, path := range paths {
		m := mutation{name: strings.TrimSuffix(filepath.Base(path), ".mutation")}
		m.rule, _, _ = strings.Cut(m.name, "-")
		_, edits, _ := strings.Cut(strings.TrimSpace(contentOf(t, path)), "\n")
		for edit := range slices.Chunk(strings.Split(edits, "\n"), 3) {
			if len(edit) != 3 || !strings.HasPrefix(edit[1], "- ") || !strings.Contains(edit[2], "BROKEN") {
				t.Fatalf("%s is no mutation", path)
			}
			file, find, replace := edit[0], edit[1][2:], edit[2][2:]
			if files[file] == "" {
				files[file] = contentOf(t, file)
			}
			if n := strings.Count(files[file], find); n != 1 {
				t.Errorf("%s: %s has %q %d times, not once", path, file, find, n)
			}
			files[file] = strings.Replace(files[file], find, strings.ReplaceAll(replace, "BROKEN", fmt.Sprintf("(mutation == %q)", m.name)), 1)
			dir := filepath.Dir(file)
			files[filepath.Join(dir, "mutation.go")] = fmt.Sprintf("package %s\nimport \"os\"\nvar mutation = os.Getenv(\"MUTATION\")\n", filepath.Base(dir))
		}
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
	for rule := range strings.FieldsSeq("1 2 3 4 5 6 7 8 9 10") {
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
			seed, caught := 0, ""
			for caught == "" { // a mutation may break another rule in an earlier seed
				out := run(m.name, seed+1, 1000-seed)
				if _, err := fmt.Sscanf(regexp.MustCompile(`seed \d+ failed`).FindString(out), "seed %d", &seed); err != nil {
					t.Fatalf("the simulation did not fail on rule %s:\n%s", m.rule, out)
				}
				caught = regexp.MustCompile(`rule ` + m.rule + `: .*`).FindString(out)
			}
			if control := run("", seed, 1); !strings.HasPrefix(control, "PASS") {
				t.Fatalf("seed %d fails without the mutation too:\n%s", seed, control)
			}
			t.Logf("seed %d: %.150s", seed, caught)
		})
	}
}
