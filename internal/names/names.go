// Package names keeps the name that each member was last seen with. Names are kept
// apart from the log, so that one can be erased.
package names

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/typing"
	"github.com/veratown-bot/veratown/internal/wholefile"
)

const (
	// File is the book's file in a data directory.
	File = "names.json"
	// maxMembers bounds a book. Past it, the tenth that was seen longest ago is forgotten.
	maxMembers = 20_000
	maxLength  = 20
)

// A Name is what a member goes by.
type Name struct {
	Name     string `json:"name"`
	Nickname string `json:"nickname,omitempty"`
	// Seen is the day on which they were last seen.
	Seen time.Time `json:"seen"`
}

// Of returns a character's names, in a form that is safe to show.
func Of(c *bc.Character) Name { return Name{Name: clean(c.Name), Nickname: clean(c.Nickname)} }

var (
	// numberLike matches a member's number, also behind a letter that looks like "#".
	numberLike = regexp.MustCompile(`[#@♯ⵌꖛ] *\d+`)
	// unwanted matches all but letters with up to three accents, digits, spaces and a little punctuation.
	unwanted = regexp.MustCompile(`(\pL\pM{0,3})|[^\d '._-]`)
	// lookAlikes mends the curly apostrophe, and the Hangul fillers, which are letters that show nothing.
	lookAlikes = strings.NewReplacer("’", "'", "\u115f", "", "\u1160", "", "\u3164", "", "\uffa0", "")
)

// clean returns a name that can't pass for a member's number, close a bracket or steer a
// terminal. One without a letter becomes "".
func clean(name string) string {
	name = numberLike.ReplaceAllString(plain(name), "")
	// Dropping a character may put a number together, so look for one again.
	name = numberLike.ReplaceAllString(unwanted.ReplaceAllString(name, "$1"), "")
	name = plain(fmt.Sprintf("%.*s", maxLength, name))
	if !strings.ContainsFunc(name, unicode.IsLetter) {
		return ""
	}
	return name
}

// plain returns a name in the form in which it is kept and compared.
func plain(name string) string {
	return typing.Plain(typing.Fold(lookAlikes.Replace(name)))
}

// Fits reports whether typed is the name or the nickname, in any case.
func (n Name) Fits(typed string) bool { return n.is(plain(typed)) }

func (n Name) is(name string) bool {
	return name != "" && (strings.EqualFold(n.Name, name) || strings.EqualFold(n.Nickname, name))
}

// A Book is a town's names. It is safe for concurrent use, and a nil Book can be read.
type Book struct {
	path string

	mu      sync.Mutex
	members map[bc.MemberNumber]Name
	// unsaved is set while the file is behind, and due from a change until the next try to save.
	unsaved, due bool
	// saving keeps an older content from replacing a newer.
	saving sync.Mutex
}

// Open reads the book of a data directory. With no directory, it is kept in memory only.
// After an error the book is empty, and can be used.
func Open(dir string) (*Book, error) {
	b := &Book{members: map[bc.MemberNumber]Name{}}
	if dir == "" {
		return b, nil
	}
	b.path = filepath.Join(dir, File)
	data, err := os.ReadFile(b.path)
	if errors.Is(err, fs.ErrNotExist) {
		return b, nil
	}
	var members map[bc.MemberNumber]Name
	if err := cmp.Or(err, json.Unmarshal(data, &members)); err != nil {
		return b, fmt.Errorf("read %s: %w", b.path, err)
	}
	for n, name := range members {
		b.members[n] = Name{clean(name.Name), clean(name.Nickname), name.Seen}
	}
	return b, nil
}

// See notes a character's names, and reports whether the book has just come to need saving.
func (b *Book) See(c *bc.Character, now time.Time) (save bool) {
	name := Of(c)
	name.Seen = now.UTC().Truncate(24 * time.Hour)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.members[c.MemberNumber] == name {
		return false
	}
	b.members[c.MemberNumber] = name
	if len(b.members) > maxMembers {
		oldest := slices.SortedFunc(maps.Keys(b.members), func(x, y bc.MemberNumber) int { return b.members[x].Seen.Compare(b.members[y].Seen) })
		for _, n := range oldest[:maxMembers/10] {
			delete(b.members, n)
		}
	}
	save = !b.due
	b.unsaved, b.due = true, true
	return save
}

// Name returns what member n goes by, or "".
func (b *Book) Name(n bc.MemberNumber) string {
	if b == nil {
		return ""
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return cmp.Or(b.members[n].Nickname, b.members[n].Name)
}

// Label returns "Alice #12", or "#12" if the name is unknown.
func (b *Book) Label(n bc.MemberNumber) string {
	return strings.TrimSpace(b.Name(n) + " " + n.String())
}

// Find returns the members whom typed fits, in order. It also takes a label, such as
// "Alice #12", if that name is that member's.
func (b *Book) Find(typed string) []bc.MemberNumber { return b.FindSince(typed, time.Time{}) }

// FindSince is [Book.Find] among those who were seen on a day that began at since or later.
func (b *Book) FindSince(typed string, since time.Time) (found []bc.MemberNumber) {
	if b == nil {
		return nil
	}
	typed, number, labelled := strings.Cut(plain(typed), " #")
	b.mu.Lock()
	defer b.mu.Unlock()
	for n, name := range b.members {
		if name.is(typed) && !name.Seen.Before(since) && (!labelled || n.String() == "#"+number) {
			found = append(found, n)
		}
	}
	slices.Sort(found)
	return found
}

// A Listing is one member's entry in a [Book].
type Listing struct {
	Member bc.MemberNumber
	Name
}

// Search returns up to limit members whose name or nickname contains typed, in any case. Those whom it
// fits whole come first, and then those seen last. It also takes a number, alone or in a label.
func (b *Book) Search(typed string, limit int) (found []Listing) {
	if b == nil {
		return nil
	}
	typed = strings.ToLower(plain(typed))
	number := typed[strings.LastIndexAny(typed, "#@")+1:]
	b.mu.Lock()
	for n, name := range b.members {
		if n.String() == "#"+number || strings.Contains(strings.ToLower(name.Name+"\n"+name.Nickname), strings.TrimPrefix(typed, "@")) {
			found = append(found, Listing{n, name})
		}
	}
	b.mu.Unlock()
	rank := func(l Listing) int {
		if l.is(typed) || l.Member.String() == "#"+number {
			return 0
		}
		return 1
	}
	slices.SortFunc(found, func(x, y Listing) int {
		return cmp.Or(rank(x)-rank(y), y.Seen.Compare(x.Seen), cmp.Compare(x.Member, y.Member))
	})
	return found[:min(limit, len(found))]
}

// Forget erases member n's names, from the file too, and reports whether there were any.
func (b *Book) Forget(n bc.MemberNumber) (known bool, err error) {
	b.mu.Lock()
	_, known = b.members[n]
	delete(b.members, n)
	b.unsaved = true
	b.mu.Unlock()
	return known, b.Save()
}

// Save writes the book to its file, if it has changed.
func (b *Book) Save() error {
	b.saving.Lock()
	defer b.saving.Unlock()
	b.mu.Lock()
	members, unsaved := maps.Clone(b.members), b.unsaved
	b.unsaved, b.due = false, false
	b.mu.Unlock()
	if !unsaved || b.path == "" {
		return nil
	}
	err := wholefile.Write(b.path, func(w io.Writer) error { return json.NewEncoder(w).Encode(members) })
	if err != nil {
		b.mu.Lock()
		b.unsaved = true
		b.mu.Unlock()
	}
	return err
}
