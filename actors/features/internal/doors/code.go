package doors

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/typing"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
)

const (
	// maxCodes limits the codes of one door.
	maxCodes      = 50
	maxCodeLength = 32
)

// A Code opens one door.
type Code struct {
	// Name is what admins and the log call it, such as "guest".
	Name   string        `json:"name"`
	Secret events.Sealed `json:"secret"`
	// For, if set, limits it to those members.
	For     world.Access `json:"for,omitempty"`
	Expires time.Time    `json:"expires,omitzero"`
	// Made is when a code that expires was set, if that is known.
	Made time.Time `json:"made,omitzero"`
	// Once spends it when it has opened the door.
	Once bool `json:"once,omitempty"`
}

// newCode checks a code's name and its secret, and seals the secret. Its errors
// quote neither.
func newCode(ctx feature.Context, name, secret string) (Code, error) {
	if !typing.IsKey(name) {
		return Code{}, feature.Refuse("bad_code", "A code's name is one word of up to 40 letters, digits, dots, dashes and underscores.")
	}
	secret = normal(secret)
	unfit := func(r rune) bool {
		return !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune(`()"“”`, r)
	}
	if n := utf8.RuneCountInString(secret); n == 0 || n > maxCodeLength || strings.ContainsFunc(secret, unfit) {
		return Code{}, feature.Refuse("bad_code", "A code has 1 to %d characters, and no spaces, quotes or round brackets.", maxCodeLength)
	}
	return Code{Name: name, Secret: ctx.Seal(padded(secret))}, nil
}

func normal(secret string) string { return norm.NFKC.String(strings.TrimSpace(secret)) }

// padded hides a secret's length, which a sealed value would show.
func padded(secret string) []byte {
	return append([]byte(secret), make([]byte, max(0, utf8.UTFMax*maxCodeLength-len(secret)))...)
}

// folded returns what is compared of a code. It leaves out case, which the game's
// /beep drops, and all that reading a command may drop.
func folded(secret string) []byte {
	secret = typing.Fold(cases.Fold().String(normal(secret)))
	return padded(cmp.Or(strings.TrimRight(secret, "."), secret))
}

// matches reports whether typed is the code, in any case. The comparison takes
// constant time. It fails if the code was sealed with another key.
func (c Code) matches(ctx feature.Context, typed string) (bool, error) {
	secret, err := ctx.Open(c.Secret)
	if err != nil {
		return false, err
	}
	want, got := sha256.Sum256(folded(strings.TrimRight(string(secret), "\x00"))), sha256.Sum256(folded(typed))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1, nil
}

// expired reports whether the code's time is over.
func (c Code) expired(now time.Time) bool {
	if !c.Made.IsZero() {
		return !lasts(c.Expires, c.Expires.Sub(c.Made), now)
	}
	return !c.Expires.IsZero() && !now.Before(c.Expires)
}

// lasts reports whether something of that length, which ends at a stored time, goes
// on at now. If it begins further ahead than it lasts, a wrong clock began it, and it is over.
func lasts(end time.Time, length time.Duration, now time.Time) bool {
	return now.Before(end) && end.Sub(now)/2 < length
}

// describe says all of a code but its secret.
func (c Code) describe(ctx feature.Context) feature.Text {
	text := feature.Textf("%s", c.Name)
	if c.For != "" {
		text = text.Add(", for %s", string(c.For))
	}
	if c.lacksGroup(ctx) {
		text = text.Add(", which is gone")
	}
	if c.Once {
		text = text.Add(", for one use")
	}
	if c.expired(ctx.Now()) {
		text = text.Add(", expired")
	} else if !c.Expires.IsZero() {
		text = text.Add(", for another %s", remaining(ctx.Now(), c.Expires))
	}
	return text
}

// lacksGroup reports whether c is for a group that the room does not have.
func (c Code) lacksGroup(ctx feature.Context) bool {
	key, named := c.For.Group()
	_, err := feature.Get[world.Group](ctx.Definitions(), key)
	return named && err != nil
}
