package appearance

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// A Lock is a padlock to put on an item.
type Lock struct {
	// Type is one of [LockTypes]; "Padlock" may be left off.
	Type string `json:"type"`
	// Seconds is how long a timer lock holds: five minutes if zero.
	Seconds int `json:"seconds,omitempty"`
	// RemoveItem takes the item off when the timer ends.
	RemoveItem bool   `json:"remove_item,omitempty"`
	Hint       string `json:"hint,omitempty"`
	// Secret is the password or combination. BC shows it to every client in the room.
	Secret Secret `json:"-"`
}

// A Secret is text that neither prints nor marshals. The zero Secret is empty.
type Secret struct {
	text *string // fmt prints an address where it can't call Format
}

// NewSecret wraps text.
func NewSecret(text string) Secret { return Secret{&text} }

// reveal returns the text.
func (s Secret) reveal() string {
	if s.text == nil {
		return ""
	}
	return *s.text
}

// Format prints a placeholder, whatever the verb.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[secret]") }

type relation string

const (
	anyone relation = ""
	owner  relation = "owner"
	lover  relation = "lover"
	family relation = "family"
)

type secretKind struct {
	field, preset string
	wants         error
	pattern       *regexp.Regexp
}

var (
	password    = &secretKind{"Password", "PASSWORD", phrase.Errorf("a password of 1 to 8 letters"), regexp.MustCompile(`^[A-Z]{1,8}$`)}
	combination = &secretKind{"CombinationNumber", "0000", phrase.Errorf("a combination of 4 digits"), regexp.MustCompile(`^[0-9]{4}$`)}
)

type lockKind struct {
	name    string
	who     relation
	secret  *secretKind
	longest time.Duration // zero without a timer
	needs   string        // an attribute of the item
}

const (
	day          = 24 * time.Hour
	defaultTimer = 5 * time.Minute
	longestHint  = 140
)

// lockKinds is kept by hand, not generated: what a lock allows is spread over
// the game's screens, and a lock that is not here is refused.
var lockKinds = []lockKind{
	{name: "MetalPadlock"},
	{name: "IntricatePadlock"},
	{name: "ExclusivePadlock"},
	{name: "MistressPadlock"},
	{name: "PandoraPadlock"},
	{name: "HighSecurityPadlock"},
	{name: "CombinationPadlock", secret: combination},
	{name: "PasswordPadlock", secret: password},
	{name: "SafewordPadlock", secret: password},
	{name: "TimerPadlock", longest: defaultTimer},
	{name: "MistressTimerPadlock", longest: 4 * time.Hour},
	{name: "TimerPasswordPadlock", secret: password, longest: 4 * time.Hour},
	{name: "OwnerPadlock", who: owner},
	{name: "OwnerTimerPadlock", who: owner, longest: 35 * day},
	{name: "LoversPadlock", who: lover},
	{name: "LoversTimerPadlock", who: lover, longest: 7 * day},
	{name: "FamilyPadlock", who: family},
	{name: "PortalLinkPadlock", needs: "PortalLinkLockable"},
}

// lockFields are the keys of Property that belong to a lock.
var lockFields = []string{
	"LockedBy", "LockMemberNumber", "LockMemberName", "LockPickSeed", "MemberNumberListKeys",
	"CombinationNumber", "Password", "Hint", "LockSet", "RemoveOnUnlock",
	"RemoveTimer", "RemoveItem", "ShowTimer", "EnableRandomInput", "MemberNumberList",
}

// LockTypes returns the names of the locks that a [Lock] may have.
func LockTypes() []string { return namesOf(lockKinds, func(k lockKind) string { return k.name }) }

func lockNamed(name string) (lockKind, bool) {
	if i := slices.Index(LockTypes(), name); i >= 0 {
		return lockKinds[i], true
	}
	return lockKind{}, false
}

func (l Lock) kind() (lockKind, error) {
	short := func(s string) string { return strings.TrimSuffix(fold(s), "padlock") }
	i, err := pick(phrase.Errorf("lock"), short(l.Type), namesOf(LockTypes(), short))
	return lockKinds[i], err
}

// NeedsSecret reports whether a lock of l's type takes a password or a combination.
func (l Lock) NeedsSecret() bool {
	k, err := l.kind()
	return err == nil && k.secret != nil
}

func (l Lock) resolve() (*Lock, error) {
	k, err := l.kind()
	switch {
	case err != nil:
		return nil, err
	case k.longest == 0 && (l.Seconds != 0 || l.RemoveItem):
		return nil, phrase.Errorf("%s has no timer", k.name)
	case l.Seconds < 0 || l.Seconds > int(k.longest.Seconds()):
		return nil, phrase.Errorf("%s holds for 1 second to %s", k.name, span(k.longest))
	case k.secret == nil && l.Secret.reveal() != "":
		return nil, phrase.Errorf("%s takes no password or combination", k.name)
	case k.secret != password && l.Hint != "":
		return nil, phrase.Errorf("only a lock with a password takes a hint")
	case utf8.RuneCountInString(l.Hint) > longestHint:
		return nil, phrase.Errorf("a hint holds at most %d characters", longestHint)
	}
	l.Type = k.name
	return &l, nil
}

func span(d time.Duration) error {
	switch {
	case d > day:
		return phrase.Errorf("%d days", d/day)
	case d > time.Hour:
		return phrase.Errorf("%d hours", d/time.Hour)
	}
	return phrase.Errorf("%d minutes", d/time.Minute)
}

func (l Lock) code() string { return strings.ToUpper(strings.TrimSpace(l.Secret.reveal())) }

// fields returns what l adds to an item's Property.
func (l Lock) fields(k lockKind, by bc.MemberNumber, now time.Time) map[string]any {
	p := map[string]any{"LockedBy": k.name, "LockMemberNumber": by}
	if k.secret != nil {
		p[k.secret.field] = l.code()
	}
	if k.secret == password {
		p["Hint"], p["LockSet"] = l.Hint, true
	}
	if k.name == "HighSecurityPadlock" {
		p["MemberNumberListKeys"] = strconv.Itoa(int(by))
	}
	if k.longest > 0 {
		d := time.Duration(l.Seconds) * time.Second
		if d == 0 {
			d = defaultTimer
		}
		p["RemoveTimer"], p["RemoveItem"] = now.Add(d).UnixMilli(), l.RemoveItem
	}
	if k.longest > defaultTimer {
		p["ShowTimer"], p["EnableRandomInput"], p["MemberNumberList"] = true, false, []int{}
	}
	return p
}

// unlocked returns item without its lock.
func unlocked(item bc.Item) bc.Item {
	if !slices.ContainsFunc(lockFields, func(f string) bool { return gjson.GetBytes(item.Property, f).Exists() }) {
		return item
	}
	set := map[string]any{}
	if effects := texts(gjson.GetBytes(item.Property, "Effect")); effects != nil {
		set["Effect"] = slices.DeleteFunc(effects, func(e string) bool { return e == "Lock" })
	}
	return withProperty(item, set, lockFields...)
}

// locked returns item with those lock fields and no others. R131 strips a lock
// that lacks its effect.
func locked(item bc.Item, fields map[string]any) bc.Item {
	item = unlocked(item)
	fields["Effect"] = append(texts(gjson.GetBytes(item.Property, "Effect")), "Lock")
	return withProperty(item, fields)
}
