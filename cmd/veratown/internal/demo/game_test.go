package demo

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAGameIsPlayedAsAnyoneAndReloaded(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Error(err)
		}
	}
	version := func(word string) string {
		return `export default { state: { steps: 0 }, on: { enter(g, { member }) { console.log("in"); g.tell(member, "` + word + ` " + ++g.state.steps); } } };`
	}
	save("game.yaml", `{key: pad, name: Pad, version: 1.0.0, locations: [{key: pad, region: "rect:1,1,3,3"}]}`)
	save("game.js", version("Old"))

	in, typed := io.Pipe()
	shown, out := io.Pipe()
	go func() {
		out.CloseWithError(PlayGame(t.Context(), Options{Data: t.TempDir(), Out: out}, GameOptions{Source: dir, In: in}))
	}()
	lines := bufio.NewReader(shown)
	await := func(want string) {
		t.Helper()
		for seen := ""; !strings.Contains(seen, want); {
			line, err := lines.ReadString('\n')
			if seen += line; err != nil {
				t.Fatalf("waiting for %q: %v, after:\n%s", want, err, seen)
			}
		}
	}
	fmt.Fprintln(typed, "baker: /jump pad")
	await("log on.enter: in\n→ Baker: *Old 1*")
	save("game.js", "export default {\n  oops")
	await("game.js:2")
	fmt.Fprintln(typed, "/as Visitor\r\n/jump pad")
	await("→ Visitor: *Old 2*")
	save("game.js", version("New"))
	fmt.Fprint(typed, "/join Eve\nEve: /jump 3, 1")
	if err := typed.Close(); err != nil {
		t.Fatal(err)
	}
	await("→ Eve: *New 3*")
	if _, err := io.ReadAll(lines); err != nil {
		t.Error(err)
	}
}
