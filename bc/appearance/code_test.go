package appearance

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/bc/internal/lzstring"
)

const sampleItems = `[{"Group":"Hat","Name":"Bandana","Color":["#336699"],"Property":{"TypeRecord":{"typed":1}}},` +
	`{"Group":"ItemMisc","Name":"WoodenSign","Property":{"Text":"Open"},"Craft":{"Name":"招牌 🪧"}},` +
	`{"Group":"ItemNeck","Name":"LeatherCollar","Color":"Red","Property":{"Type":"a1b0","LockedBy":"MetalPadlock"}}]`

func codeOf(text string) string { return lzstring.Compress(utf16.Encode([]rune(text))) }

func TestReadCodeTakesACodeAsItIsPasted(t *testing.T) {
	code := codeOf(sampleItems)
	for name, pasted := range map[string]string{
		"as it is":        code,
		"without padding": strings.TrimRight(code, "="),
		"from Notepad":    "\ufeff" + code + "\r\n",
		"quoted in mail":  "> " + code[:70] + "\n> " + code[70:],
		"in quotes":       "“" + code + "”",
		"in Markdown":     "```text\n" + code + "\n```",
		"as a spoiler":    "||" + code + "||",
	} {
		if items, err := ReadCode(pasted); err != nil || len(items) != 3 || !strings.Contains(string(items[1].Craft), "招牌 🪧") {
			t.Errorf("%s: got %v, %v", name, items, err)
		}
	}
}

func TestReadCodeSaysWhatIsWrong(t *testing.T) {
	code := codeOf(sampleItems)
	for _, tt := range []struct{ code, want string }{
		{" \n", "is empty"},
		{"my outfit!", "no outfit code"},
		{code[:len(code)/2], "cut short"},
		{strings.ToLower(code), "lost its capital letters"},
		{code + code, "other text follows"},
		{codeOf(`{"Tiles":"ddd"}`), "no list of items"},
		{codeOf(`[]`), "no list of items"},
		{codeOf("[" + strings.Repeat("{},", maxCodeItems) + "{}]"), "lists 301 items"},
		{codeOf("[" + strings.Repeat(" ", maxExpandedCode)), "expands to over 262144"},
		{strings.Repeat("N", MaxCodeSize+1), "limit of 1 MiB"},
	} {
		if _, err := ReadCode(tt.code); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%.30q: got %v, want %q", tt.code, err, tt.want)
		}
	}
}

// Each input is tried as a code and as what a code expands to, which random bytes would seldom reach.
func FuzzReadCode(f *testing.F) {
	f.Add(sampleItems)
	f.Add(codeOf(sampleItems))
	f.Add(`[null,7,{"Group":"Hat","Name":"Bandana","Color":[1,null],"Property":{"TypeRecord":{"typed":-1}},"Craft":[]}]`)
	facts := Builtin()
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ReadCode(text) // it must not panic
		items, _ := ReadCode(codeOf(text))
		for i, item := range items {
			if change, _, check := facts.Adopt(item); check.OK() {
				items[i], _ = facts.Share(change)
			}
		}
		code, err := WriteCode(items)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := ReadCode(code); len(again) != len(items) && len(text) < maxExpandedCode/16 {
			t.Fatalf("%d items were written, and %d read: %v", len(items), len(again), err)
		}
	})
}
