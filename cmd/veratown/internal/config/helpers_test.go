package config

import (
	"fmt"
	"strings"
	"testing"
)

const twoRooms = minimal + "  - name: Old Dock\n    account: dockbot\n"

func TestHelpersFindTheirHome(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, home := range map[string]string{
		minimal + "helpers:\n  - {key: guard, account: g}\n":                    "square",
		twoRooms + "helpers:\n  - {key: guard, account: g, room: OLD-dock}\n":   "old-dock",
		"Helpers:\n  - {key: guard, account: g, room: “old dock”}\n" + twoRooms: "old-dock",
	} {
		if h := load(t, text).Helpers; len(h) != 1 || h[0].Key != "guard" || h[0].Account != "g" || h[0].Room != home {
			t.Errorf("%s gives %+v", text, h)
		}
	}
	if h := load(t, minimal+"helpers: []\n").Helpers; len(h) > 0 {
		t.Errorf("an empty list gives %+v", h)
	}
}

func TestAccountsAreDressableOnlyIfTheySaySo(t *testing.T) {
	helpers := "helpers:\n  - {key: guard, account: g}\n  - {key: doll, account: d, dressable: yes}\n"
	if c := load(t, minimal+helpers); c.Rooms[0].Dressable || c.Helpers[0].Dressable || !c.Helpers[1].Dressable {
		t.Errorf("got %+v and %+v", c.Rooms, c.Helpers)
	}
	if c := load(t, minimal+"    dressable: true\n"); !c.Rooms[0].Dressable {
		t.Errorf("got %+v", c.Rooms)
	}
}

func TestHelperRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	const guard = "\n  - {key: guard, account: g, room: square}"
	for helpers, want := range map[string]string{
		" guard":                           `:7: helpers: want a list of helpers`,
		"\n  - guard":                      `:8: want a helper's keys`,
		"\n  - {account: g, room: square}": `:8: this helper has no "key"`,
		"\n  - {key: g, room: square}":     `:8: this helper has no "account"`,
		"\n  - {key: g, account: g}":       `:8: this helper has no "room"; give its home, one of square, old-dock`,

		"\n  - {key: g, account: g, room: sqare}":              `:8: room: the town has no room "sqare"; did you mean "square"?`,
		"\n  - {key: g, account: g, room: [a]}":                `:8: room: want a single value`,
		"\n  - {key: g, account: BOT, room: square}":           `:8: the room on line 3 also uses the account "bot"`,
		"\n  - {key: g, account: g, room: square, pwd: x}":     `:8: a password does not go in this file`,
		guard + "\n  - {key: cook, account: G, room: square}":  `:9: the helper on line 8 also uses the account "g"`,
		guard + "\n  - {key: guard, account: h, room: square}": `:9: the helper on line 8 also has the key "guard"`,
	} {
		write(t, DefaultFile, twoRooms+"helpers:"+helpers+"\n")
		_, err := Load(DefaultFile)
		if got := fmt.Sprint(err); !strings.Contains(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("helpers:%s\ngives %s\nwant only %s", helpers, got, want)
		}
	}
}
