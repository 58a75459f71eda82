package config

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/internal/typing"

	"github.com/agnivade/levenshtein"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/socket"
)

// Each value has one parser, whether it comes from the file, from a flag or
// from an answer to "veratown init".

var curlyQuoted = regexp.MustCompile(`^(?:[“„]([^“”]*)[”“]|‘(.*)’)$`)

// Unquote trims s of space, and of the curly quotes that neither YAML nor a
// shell takes for quotes.
func Unquote(s string) string {
	return strings.TrimSpace(curlyQuoted.ReplaceAllString(strings.TrimSpace(s), "$1$2"))
}

// ParseServer returns the one spelling of a server's address.
func ParseServer(s string) (string, error) {
	s = strings.TrimRight(strings.ToLower(s), "/")
	if _, err := socket.NewDialer(s, ""); err != nil {
		return "", err
	}
	return s, nil
}

// ParseOrigin returns the origin that a browser sends from the page at s.
func ParseOrigin(s string) (string, error) {
	u, err := url.Parse(strings.ToLower(s))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || !printableASCII(u.Host) {
		return "", errors.New("want the address of the game's web page, starting with https:// or http://")
	}
	return u.Scheme + "://" + u.Host, nil
}

// DefaultOrigin returns the origin for a server on this machine, and "" for
// any other, where a wrong guess would hide the room from its visitors.
func DefaultOrigin(server string) string {
	if IsLoopback(server) {
		return "http://localhost"
	}
	return ""
}

// IsLoopback reports whether a server's address is on this machine.
func IsLoopback(server string) bool {
	u, err := url.Parse(server)
	return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// ParseRoomName returns s if the game takes it for a room's name. A curly
// apostrophe, which the game does not take, becomes a straight one.
func ParseRoomName(s string) (string, error) {
	s = strings.ReplaceAll(s, "’", "'")
	switch {
	case !printableASCII(s):
		return "", fmt.Errorf("the game refuses %.40q; use only unaccented letters, digits, spaces and ASCII punctuation", s)
	case s == "" || len(s) > 20:
		return "", fmt.Errorf("a room's name has 1 to 20 characters, not %d", len(s))
	}
	return s, nil
}

// ParseAccount returns s if it can be the name that an account logs in with.
func ParseAccount(s string) (string, error) {
	if s == "" || len(s) > 20 || !printableASCII(s) || strings.Contains(s, " ") {
		return "", errors.New("want the name that the bot logs in with: 1 to 20 characters, with no spaces or accents")
	}
	return s, nil
}

// ParseMember reads a member number, with or without the # or @ of chat.
func ParseMember(s string) (bc.MemberNumber, error) {
	n, err := strconv.ParseInt(strings.TrimLeft(s, "#@"), 10, 32)
	if err != nil || n <= 0 {
		return 0, fmt.Errorf("%.40q is not a member number; give the digits from the member's profile, such as 12345", s)
	}
	return bc.MemberNumber(n), nil
}

var keyWord = regexp.MustCompile(`[a-z0-9]+`)

// KeyFor returns the key of a room that has this name and no key of its own.
// Logs are filed under it, so the rule must never change.
func KeyFor(name string) string {
	words := keyWord.FindAllString(strings.ReplaceAll(strings.ToLower(name), "'", ""), -1)
	if words == nil {
		return "room-" + hex.EncodeToString([]byte(name))
	}
	return strings.Join(words, "-")
}

func parseKey(s string) (string, error) {
	const want = "want 1 to 48 lower case letters, digits and dashes between them"
	switch {
	case len(s) > 48 || !keyWord.MatchString(strings.ToLower(s)):
		return "", errors.New(want)
	case s != KeyFor(s):
		return "", fmt.Errorf("%s; did you mean %q?", want, KeyFor(s))
	}
	return s, nil
}

// ParseHTTP reads an address to listen on. It returns "" for "off".
func ParseHTTP(s string) (string, error) {
	if strings.EqualFold(s, "off") {
		return "", nil
	}
	host, port, err := net.SplitHostPort(s)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil || strings.ContainsAny(host, " /@") {
		return "", fmt.Errorf(`want host:port, such as %s, or "off"`, DefaultHTTP)
	}
	return s, nil
}

var hostAndPort = regexp.MustCompile(`^([a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:.]+\])(:[0-9]{1,5})?$`)

// parseHTTPHost also takes the URL that a browser shows.
func parseHTTPHost(s string) (string, error) {
	s = strings.TrimSuffix(strings.ToLower(s), "/")
	if rest, ok := strings.CutPrefix(s, "https://"); ok {
		s = strings.TrimSuffix(rest, ":443")
	} else if rest, ok := strings.CutPrefix(s, "http://"); ok {
		s = strings.TrimSuffix(rest, ":80")
	}
	if len(s) > 260 || !hostAndPort.MatchString(s) {
		return "", errors.New("want a host name, such as town.example.org, with no path and no wildcard")
	}
	return s, nil
}

func parseStepTimeout(s string) (time.Duration, error) {
	d, ok := typing.Duration(s)
	if !ok || d < time.Second || d > time.Minute {
		return 0, fmt.Errorf("want a time with its unit from 1s to 60s, such as 5s or 1500ms, not %.40q", s)
	}
	return d, nil
}

var truth = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func parseBool(s string) (bool, error) {
	b, ok := truth[strings.ToLower(s)]
	if !ok {
		return false, fmt.Errorf("want true or false, not %.40q", s)
	}
	return b, nil
}

func parseLimit(s string) (int, error) {
	n, err := strconv.Atoi(s)
	if err != nil || n < 2 || n > 20 {
		return 0, fmt.Errorf("want a whole number from 2 to 20, not %.40q", s)
	}
	return n, nil
}

// textUpTo counts as the game does, in UTF-16 units.
func textUpTo(limit int) func(string) (string, error) {
	return func(s string) (string, error) {
		if n := len(utf16.Encode([]rune(s))); n > limit {
			return "", fmt.Errorf("the game allows %d characters; shorten this by %d", limit, n-limit)
		}
		return s, nil
	}
}

// oneOf takes any case, and returns the choice's own.
func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(s string) (T, error) {
		c, near := nearest(s, choices)
		switch {
		case strings.EqualFold(s, string(c)):
			return c, nil
		case near:
			return "", fmt.Errorf("unknown value %.40q; did you mean %q?", s, c)
		}
		return "", fmt.Errorf("unknown value %.40q; the choices are %q", s, choices)
	}
}

// nearest returns the choice most like s, and whether s may be a slip for it.
func nearest[T ~string](s string, choices []T) (best T, near bool) {
	if len(s) > 40 {
		return choices[0], false
	}
	least := 0
	for i, c := range choices {
		n := levenshtein.ComputeDistance(strings.ToLower(s), strings.ToLower(string(c)))
		if i == 0 || n < least || (n == least && len(c) > len(best)) {
			best, least = c, n
		}
	}
	return best, least <= min(2, len(best)/2) && len(best) > 2
}

func printableASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII || unicode.IsControl(r) })
}
