package host_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/actors"
)

func TestEveryKindHasTheSameVerbs(t *testing.T) {
	s := newStudy(t)
	s.Expect(3, "note add a one", "Only a room admin")
	for _, c := range [][2]string{
		{"note list", "There are no notes yet."},
		{"note add a one", `Added note a "one".`},
		{"note add a two", "exists already"},
		{`note add "a b" two`, "is no key"},
		{"note edit a", "Say what to change."},
		{"note edit A two", "did you mean a?"},
		{"note edit a two", `Changed note a "two".`},
		{"note edit a two", "Nothing changed"},
		{"note edit a three revision:1", "It is at revision 2."},
		{"note disable a revision:2", "is now disabled"},
		{"note disable a", "disabled already"},
		{"note enable a", "is now enabled"},
		{"note show a", `Note a "two".`},
		{"note list", `a "two"`},
		{"note remove a", "Removed note a"},
		{"note remove a", "Not found"},
		{"note add a new", "Added"},
		{"note remove a revision:1", "It is at revision 5."},
	} {
		s.Expect(1, c[0], c[1])
	}
	s.wantNotes("a=new")
}

func TestUndoTakesBackTheCallersOwnChanges(t *testing.T) {
	s := newStudy(t)
	s.Expect(1, "undo", "no change")
	s.Expect(1, "note add a one")
	s.Expect(1, "note edit a two")
	s.Expect(2, "note add b other")
	s.Crash()
	s.Start()
	s.Expect(1, "undo", "Undone: changed note a.")
	s.wantNotes("a=one b=other")
	s.Expect(1, "undo", "Undone: removed note a.")
	s.Expect(1, "undo", "no change")
	s.wantNotes("b=other")
}

func TestUndoStopsAtALaterChange(t *testing.T) {
	s := newStudy(t)
	s.Expect(1, "note add a one")
	s.Expect(2, "note edit a two")
	s.Expect(1, "undo", "note a has been changed since", "#2")
	s.wantNotes("a=two")
	s.Expect(2, "undo", "Undone")
	s.Expect(1, "undo", "Undone")
	s.wantNotes("")
}

func TestHistorySaysWhoChangedWhat(t *testing.T) {
	s := newStudy(t)
	s.Expect(1, "note add a one")
	s.shell("note edit a two", "Changed")
	s.Expect(2, "note remove a")
	lines := strings.Split(s.Expect(1, "history note a"), "\n")
	for i, want := range []string{"newest first", "#2, at revision 2", `changed by the command line, at revision 2. text: "one" -> "two"`, "#1, at revision 1"} {
		if len(lines) != 4 || !strings.Contains(lines[i], want) {
			t.Errorf("line %d of %q lacks %q", i, lines, want)
		}
	}
	s.Expect(1, "history note b", "no change")
	s.Expect(1, "history nothing b", "is no kind")
}

func TestARemovalWarnsOfItsUsers(t *testing.T) {
	s := newStudy(t)
	s.Expect(1, "note add a one at:hall", "no location has the key")
	s.Expect(1, "location add hall xy:5,5")
	s.Expect(1, "note add a one at:hall", "Added")
	s.Expect(2, "location remove hall", "note a uses location hall")
	s.Expect(1, "note show a", "there is no location hall")
	s.Expect(1, "note remove a")
	s.Expect(1, "undo", "is back, but disabled")
	s.Expect(1, "note enable a", "no location has the key")
}

func TestAnApplyWarnsOfWhatIsMissing(t *testing.T) {
	s := newStudy(t)
	result, reason := s.ask(applying(`{"locations":[{"key":"hall","region":"xy:5,5"}],"rules":[{"key":"r","location":"hall","itemset":"kit"}]}`))
	if reason != "" || !strings.Contains(result.Text, "rule r uses itemset kit, which does not exist") {
		t.Errorf("%q: %s", reason, result.Text)
	}
}

func TestAnApplyIsOneChange(t *testing.T) {
	s := newStudy(t)
	s.Expect(1, "note add old one")
	s.Expect(1, "feature disable x-notes")
	if result, reason := s.ask(applying(`{"x-notes":[{"key":"a","text":"x"},{"key":"b","text":"y","at":"hall"}]}`)); reason != "bad_world" {
		t.Errorf("a note in no location: %+v", result)
	}
	s.wantNotes("old=one")
	const world = `{"x-notes":[{"key":"b","text":"y","at":"hall"}],"locations":[{"key":"hall","region":"xy:5,5"}]}`
	if result, reason := s.ask(applying(world)); reason != "" {
		t.Fatal(result.Text)
	}
	s.wantNotes("b=y")
	s.shell("undo", "Undone")
	s.wantNotes("old=one")
	s.shell("location list", "There are no locations")

	adding := applying(world)
	adding.Args["add"] = true
	s.ask(adding)
	s.wantNotes("b=y old=one")
}

// largeWorld returns a world that takes three commits, and its notes.
func largeWorld() (world, notes string) {
	var all []note
	var pairs []string
	for i := range 30 {
		n := note{Key: fmt.Sprintf("n%02d", i), Text: strings.Repeat("x", 50_000)}
		all, pairs = append(all, n), append(pairs, n.Key+"="+n.Text)
	}
	data, _ := json.Marshal(map[string]any{"x-notes": all})
	return string(data), strings.Join(pairs, " ")
}

func TestACrashLeavesAllOrNoneOfALargeApply(t *testing.T) {
	world, applied := largeWorld()
	seen := map[bool]bool{}
	for n, crashed := 1, true; crashed; n++ {
		s := newStudy(t)
		s.Expect(1, "note add old one")
		s.CrashAfter(n)
		_, err := s.Actors().Do(t.Context(), applying(world))
		if crashed = !s.Running(); crashed {
			s.Start()
		}
		s.CrashAfter(0)
		whole := s.notes() == applied
		seen[whole] = true
		saved := 0
		for _, e := range s.Events() {
			if e.Type == "x-note.saved" {
				saved++
			}
		}
		switch {
		case !whole && (err == nil || saved != 1 || s.notes() != "old=one"):
			t.Fatalf("crash %d: %v, %d saved, and the notes %.50q", n, err, saved, s.notes())
		case whole && saved != 31:
			t.Fatalf("crash %d: %d saved, want 31", n, saved)
		case whole:
			s.shell("undo", "Undone")
			s.wantNotes("old=one")
		}
	}
	if len(seen) != 2 {
		t.Errorf("the crashes left only %v", seen)
	}
}

func TestAWriteCanNameTheRevisionThatItSaw(t *testing.T) {
	s := newStudy(t)
	for _, c := range []struct {
		command  string
		revision int
		reason   string
	}{
		{"world save", 0, ""}, {"world save", 0, "stale_revision"}, {"world remove", 2, "stale_revision"},
		{"world remove", 1, ""}, {"world save", 1, "stale_revision"},
	} {
		args := map[string]any{"kind": "x-notes", "key": "a", "revision": c.revision}
		if c.command == "world save" {
			args["definition"] = note{Key: "a", Text: "one"}
		}
		if result, reason := s.ask(actors.Request{Command: c.command, Args: args}); reason != c.reason {
			t.Errorf("%+v: %q, %s", c, reason, result.Text)
		}
	}
	s.wantNotes("")
}

func TestAProgramCannotSaveWhatWouldDoHarm(t *testing.T) {
	s := newStudy(t)
	for _, c := range []struct{ section, definition, want string }{
		{"x-notes", `{"key":"a","text":"x","disabeld":true}`, `unknown field "disabeld"`},
		{"x-notes", `{"key":"a","text":"` + strings.Repeat("x", 1<<20) + `"}`, "512 KiB"},
		{"aliases", `{"key":"Alias","for":"help"}`, "is a command"},
	} {
		save := actors.Request{Command: "world save", Args: map[string]any{"kind": c.section, "definition": json.RawMessage(c.definition)}}
		for _, r := range []actors.Request{save, applying(fmt.Sprintf(`{%q:[%s]}`, c.section, c.definition))} {
			if result, reason := s.ask(r); reason == "" || !strings.Contains(result.Text, c.want) {
				t.Errorf("%s of %.50s: %q, %.200s", r.Command, c.definition, reason, result.Text)
			}
		}
	}
	s.wantNotes("")
}
