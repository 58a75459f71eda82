package worldfile

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// refusal returns what "veratown world apply" says against a file.
func (tn town) refusal(text string) string {
	tn.t.Helper()
	file, err := tn.read(text)
	if err != nil {
		return err.Error()
	}
	worlds, err := actors.ReadWorlds(tn.t.Context(), tn.log, actors.Config{})
	tn.must(err)
	for _, p := range worlds.Plan(actortest.Room, file.Sections, false).Problems {
		file.Problemf(p.Path, "%s", p.Text)
	}
	return fmt.Sprint(file.Err())
}

func TestRulesApplyRunAndExportReadably(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(readText(t, "testdata/rules.yaml"))
	tn.Join(2, 5, 5)
	tn.Wait(5 * time.Second)
	tn.Say(2, bc.Emote, "search the bin")
	tn.Wait(5 * time.Second)
	tn.Hears(2, "That makes 1.")
	tn.roundTrip(`
    on: emote search bin
`, `
    do:
      - var add finds {member} 1
      - one_of:
          - say {member} finds a spoon.
          - credits grant {member} 5
      - wait 2s
      - tell {member} That makes {finds}.
    else:
      - tell {member} The bin is empty.
`, `
      - each: bin
        do:
          - one_of:
              - - tell {member} Off you go.
                - map teleport {member} to key:cell
              - []
`)
}

func TestTheOrderOfSectionsDoesNotMatter(t *testing.T) {
	text := readText(t, "testdata/rules.yaml")
	sections := regexp.MustCompile(`(?m)^\S.*\n( .*\n)*`).FindAllString(text, -1)
	slices.Reverse(sections)
	forwards, backwards := newTown(t, 0), newTown(t, 0)
	forwards.apply(text)
	backwards.apply(strings.Join(sections, ""))
	if got, want := backwards.export(), forwards.export(); got != want {
		t.Errorf("%s\nwant\n%s", got, want)
	}
}

// ruleHead is four lines long.
const ruleHead = "rules:\n  - key: a\n    on: arrive\n    do:\n"

func TestAStepIsReadAsTyped(t *testing.T) {
	tn := newTown(t, 0)
	for typed, want := range map[string]string{
		`say Score: 5`:                    `say Score: 5`,
		`say Größe:   007 # a comment`:    `say Größe:   007`,
		`say Score: {finds}`:              `say Score: {finds}`,
		`say {member}: null`:              `say {member}: null`,
		`say Choose:`:                     `say Choose:`,
		`say Tom: &Jerry too`:             `say Tom: &Jerry too`,
		`say Try: !pull now`:              `say Try: !pull now`,
		`wait: 2s`:                        `wait 2s`,
		`say: "Score: #1"`:                `say Score: #1`,
		`say: {member}`:                   `say {member}`,
		`!say Hello`:                      `!say Hello`,
		`! say Hello`:                     `! say Hello`,
		`!say Score: 5`:                   `!say Score: 5`,
		`!map teleport {member} to key:a`: `!map teleport {member} to key:a`,
		`"say You are #1" #quoted`:        `say You are #1`,
		`'say "Hi", it''s me'`:            `say "Hi", it's me`,
		`say "Hi" # greets`:               `say "Hi"`,
		`“say Score: 5”`:                  `say Score: 5`,
		`say C# or no.#1`:                 `say C# or no.#1`,
		`&first say Hello`:                `say Hello`,
		">\n        say One\n        two": `say One two`,
	} {
		file, err := tn.read(ruleHead + "      - " + typed + "\n      - wait 1s\n")
		if err != nil {
			t.Errorf("%s: %v", typed, err)
		} else if got := gjson.GetBytes(file.Sections["rules"], "0.do"); got.Get("0").Str != want || len(got.Array()) != 2 {
			t.Errorf("%s is read as %s", typed, got)
		}
	}
}

func TestARuleAsTypedIsTheSameAsACleanOne(t *testing.T) {
	tn := newTown(t, 0)
	sections := func(text string) string {
		file, err := tn.read(text)
		tn.must(err)
		data, err := json.Marshal(file.Sections)
		tn.must(err)
		return string(data)
	}
	want := sections(`rules: [{key: a, "on": "at 0 20 * * FRI", if: ["open:vault"], do: [{one_of: [["say Hi"], ["wait 2s"]]}], else: ["say No"]}]`)
	for _, typed := range []string{
		"rules:\n- key: a\n  on: at 0 20 * * FRI\n  if: open:vault\n  do:\n    one_of:\n    - say Hi\n    - wait: 2s\n  else: say No\n",
		"rules:\r\n- Key: a\r\n  ON: at 0 20 * * FRI # weekly\r\n  if: [open:vault]\r\n  do:\r\n  - One_Of: [say Hi, wait 2s] #either\r\n  else:\r\n    say: No\r\n",
	} {
		if got := sections(typed); got != want {
			t.Errorf("%s\nis read as %s\nwant %s", typed, got, want)
		}
	}
}

func TestAVariableStartsAsTyped(t *testing.T) {
	tn := newTown(t, 0)
	tn.apply(`variables:
  - {key: zero, start: 0}
  - {key: debt, start: -5}
  - {key: agent, type: text, start: 007}
  - {key: answer, type: text, start: no}
  - {key: price, type: text, start: 1.50}
  - {key: lit, type: flag, start: true}
`)
	tn.roundTrip("-5", "007", "1.50")
}

func TestAWrongRuleIsRefusedAtItsLine(t *testing.T) {
	tn := newTown(t, 0)
	for steps, want := range map[string]string{
		"- say You are #1":                   `:5: do: a # starts a comment, which would cut this step short; write it as "say You are #1"`,
		"- say You are # 1!":                 `:5: do: a # starts a comment`,
		"- tell #12 hi":                      `write it as "tell #12 hi"`,
		"- say Rank: 5 #1":                   `write it as "say Rank: 5 #1"`,
		`- say "Press # now"`:                `:5: do: a # starts a comment`,
		"- #12":                              `a step is missing`,
		"- say Hi\n        wait 2s":          `:5: do: this reads as one step of several lines`,
		"- say Hi\n        - wait 2s":        `:5: do: this reads as one step of several lines`,
		"say Hi\n      wait 2s":              `:5: do: this reads as one step of several lines`,
		"|\n      say Hi\n      wait 2s":     `this reads as one step of several lines`,
		`- "Hi" says the bot`:                `:5: not valid YAML`,
		`- 'say it's me'`:                    `put all of it in the other kind of quotes`,
		`- "say Score": 5`:                   `:5: do: put the whole step in "quotes"`,
		`- say Tom: "Hi"`:                    `:5: do: YAML would take this step apart`,
		`- say Score: {finds} points`:        `put text with punctuation in "quotes"`,
		`[say Hi, tell {member} Hi]`:         `put text that has {braces} in "quotes"`,
		`[say Hello, world]`:                 `:5: rule a: Step do.2: "world" is no command`,
		"- - say Hi":                         `:5: do: want a step, not a list`,
		"- oneof: [say Hi]":                  `:5: unknown key "oneof"; did you mean "one_of"?`,
		"- one_of:\n      - say Hi":          `:5: rule a: Step do.1: write a command`,
		"- say Hi\n    if: ! admin":          `:6: if: put text that starts with ! in "quotes"`,
		"- say Hi\n    true: arrive":         `:6: unknown key "true"; did you mean "on"?`,
		"- say Hi\n    again: later":         `:6: rule a: Again is`,
		"- say Hi\n    else:\n      - sya x": `:7: rule a: Step else.1: "sya x" is no command. Did you mean say?`,
	} {
		if got := tn.refusal(ruleHead + "      " + steps + "\n"); !strings.Contains(got, want) {
			t.Errorf("%s\ngives %s\nwant %s", steps, got, want)
		}
	}
	text := readText(t, "testdata/rules.yaml")
	for _, c := range [][3]string{
		{"emote search", "emoet search", `:10: rule bin: "emoet" is no trigger. Did you mean emote?`},
		{"on: emote search bin", "on:", `:9: rule bin has no trigger`},
		{"    on: emote search bin\n", "", `:9: rule bin has no trigger`},
		{"credits grant", "credit grant", `:17: rule bin: Step do.2.2.1: "credit grant {member} 5" is no command. Did you mean credits grant?`},
		{"{finds}", "{find}", `:19: rule bin: Step do.4: There is no {find}. Did you mean {finds}?`},
		{"open vault", "open valt", `:25: rule friday: Step do.1: Not found: no door has the key "valt". Did you mean vault?`},
		{"each: bin", "each: bim", `:26: rule friday: Step do.2: Not found: no location has the key "bim". Did you mean bin?`},
		{"key:cell", "key:cel", `:30: rule friday: Step do.2.1.1.2: Not found: no location has the key "cel". Did you mean cell?`},
		{"in:bin", "in:bim", `rule bin: Not found: no location has the key "bim". Did you mean bin?`},
	} {
		if got := tn.refusal(strings.Replace(text, c[0], c[1], 1)); !strings.Contains(got, c[2]) {
			t.Errorf("%s gives %s\nwant %s", c[1], got, c[2])
		}
	}
}

func TestAChangeWarnsOfTheRulesThatItBreaks(t *testing.T) {
	tn := newTown(t, 0)
	text := readText(t, "testdata/rules.yaml")
	tn.apply(text)
	tn.Expect(1, "!door remove vault", "Warning: rule friday can't work now. Step do.1: Not found: no door")
	if reply := tn.Expect(1, "!location remove cell", "Removed"); strings.Contains(reply, "Warning") {
		t.Errorf("a rule that was broken already is named again: %s", reply)
	}
	if export := tn.export(); strings.Count(export, "disabled: true") != 1 {
		t.Errorf("only the broken rule should be disabled:\n%s", export)
	}

	tn.apply(text)
	tn.apply("rules: [{key: bin, on: arrive, do: ['var add finds {member} 1', 'say {finds}']}]")
	for _, change := range []string{"variables: [{key: finds, per: member, type: text}]", "variables: []"} {
		if got := fmt.Sprint(tn.apply(change).Warnings); !strings.Contains(got, "rule bin can't work now. Step do.1") {
			t.Errorf("%s warns %s", change, got)
		}
		tn.apply("variables: [{key: finds, per: member}]")
	}
}

func TestAThousandRulesApplyAndAreWarnedOf(t *testing.T) {
	tn := newTown(t, 0)
	var text strings.Builder
	text.WriteString(gate + "\ndoors: [{key: vault, tile: 'xy:10,10'}, {key: spare, tile: 'xy:12,10'}]\nrules:\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "  - key: r%d\n    on: enter gate\n    do:\n      - tell {member} Hello.\n      - wait 2s\n      - door open vault\n", i)
	}
	if got := len(tn.apply(text.String()).Changes); got != 1003 {
		t.Errorf("%d changes", got)
	}
	if got := tn.apply("doors: [{key: vault, tile: 'xy:10,10'}]").Warnings; got != nil {
		t.Errorf("removing a door that no rule uses warns %q", got)
	}
	if got := tn.apply("doors: []").Warnings; len(got) != 11 || got[10] != "Warning: 990 more can't work now." {
		t.Errorf("the warnings are %q", got)
	}
}
