package names_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/names"
)

var today = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func open(t *testing.T, dir string) *names.Book {
	t.Helper()
	b, err := names.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func see(b *names.Book, n bc.MemberNumber, name, nickname string) bool {
	return b.See(&bc.Character{MemberNumber: n, Name: name, Nickname: nickname}, today)
}

func TestALabelIsSafeToShow(t *testing.T) {
	for nickname, want := range map[string]string{
		"":                                "Account",
		"Mary  Ann":                       "Mary Ann",
		"Agent 47":                        "Agent 47",
		"O’Neil-2":                        "O'Neil-2",
		"लक्ष्मीं":                        "लक्ष्मीं",
		"7":                               "Account",
		"#7":                              "Account",
		"\u3164\u200b":                    "Account",
		"Bob #7":                          "Bob",
		"Bob ＃７":                          "Bob",
		"Bob ⵌ(7":                         "Bob",
		"a)\n!stop %s":                    "a stop s",
		"\u202eEve\x1b":                   "Eve",
		"x" + strings.Repeat("\u0301", 9): "x" + strings.Repeat("\u0301", 3),
		strings.Repeat("é", 99):           strings.Repeat("é", 20),
	} {
		b := open(t, "")
		see(b, 9, "Account", nickname)
		if got := b.Label(9); got != want+" #9" {
			t.Errorf("%q is shown as %q, want %q", nickname, got, want+" #9")
		}
		if got := b.Find(want); !slices.Equal(got, []bc.MemberNumber{9}) {
			t.Errorf("%q, as it is shown, finds %v", nickname, got)
		}
	}
}

func TestFind(t *testing.T) {
	b := open(t, "")
	see(b, 3, "Alice", "Ally")
	see(b, 2, "ALICE", "")
	see(b, 9, "Eve", "Bob #7")
	for typed, want := range map[string][]bc.MemberNumber{
		"alice": {2, 3}, "ａｌｌｙ": {3}, "Alice #3": {3}, "Alice #9": nil, "Bob #7": nil, "Ali": nil, "": nil,
	} {
		if got := b.Find(typed); !slices.Equal(got, want) {
			t.Errorf("%q finds %v, want %v", typed, got, want)
		}
	}
}

func TestForgettingReachesTheFile(t *testing.T) {
	dir := t.TempDir()
	b := open(t, dir)
	see(b, 2, "Alice", "")
	see(b, 3, "Bob", "")
	if err := b.Save(); err != nil {
		t.Fatal(err)
	}
	for _, want := range []bool{true, false} {
		if known, err := open(t, dir).Forget(2); known != want || err != nil {
			t.Errorf("Forget gave %v, %v", known, err)
		}
	}
	data, err := os.ReadFile(filepath.Join(dir, names.File))
	if err != nil || strings.Contains(string(data), "Alice") || open(t, dir).Label(3) != "Bob #3" {
		t.Errorf("the file holds %s, %v", data, err)
	}
}

func TestAFailedSaveIsMadeUp(t *testing.T) {
	dir := t.TempDir()
	b, path := open(t, dir), filepath.Join(dir, names.File)
	if !see(b, 2, "Alice", "") || see(b, 3, "Bob", "") {
		t.Error("two changes must ask for one save")
	}
	if err := os.MkdirAll(filepath.Join(path, "in the way"), 0o700); err != nil {
		t.Fatal(err)
	}
	if b.Save() == nil {
		t.Fatal("the book was saved over a directory")
	}
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
	if err := b.Save(); err != nil || open(t, dir).Name(2) != "Alice" {
		t.Errorf("the second save gave %v", err)
	}
}

func TestADamagedFileLeavesAnEmptyBook(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, names.File), []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	b, err := names.Open(dir)
	if err == nil || b.Label(2) != "#2" || !see(b, 2, "Alice", "") {
		t.Errorf("Open gave %v, and the label %q", err, b.Label(2))
	}
}

func TestThoseSeenLongestAgoMakeRoom(t *testing.T) {
	b := open(t, "")
	b.See(&bc.Character{MemberNumber: 1, Name: "Old"}, today.AddDate(0, 0, -2))
	for n := range bc.MemberNumber(20_000) {
		see(b, n+2, "N", "")
	}
	if kept := len(b.Find("n")); b.Name(1) != "" || kept != 18_001 {
		t.Errorf("member 1 is %q, and %d others are kept", b.Name(1), kept)
	}
}

func TestExpandLeavesUsersTextAlone(t *testing.T) {
	b := open(t, "")
	see(b, 2, "Alice", "")
	for description, want := range map[string]string{
		`#2 gave #23 "room \" #2", and #2's key.`: `Alice #2 gave #23 "room \" #2", and Alice #2's key.`,
		`a#2 #02 #2b #99999999999999999999 "2`:    `a#2 #02 #2b #99999999999999999999 "2`,
		`#2 said "cut short at #2`:                `Alice #2 said "cut short at #2`,
	} {
		if got := b.Expand(description); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
