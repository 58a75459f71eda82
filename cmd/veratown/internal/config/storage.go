package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/events"
)

// KeyEnv names the environment variable that may hold the town key.
const KeyEnv = "VERATOWN_TOWN_KEY"

// DefaultRetention is how long events stay in a SQLite log before they move to archives.
const DefaultRetention = 30 * 24 * time.Hour

// ArchiveDir returns the directory for pruned events.
func (c *Config) ArchiveDir() string { return cmp.Or(c.Archive, filepath.Join(c.Data, "archive")) }

// KeyPath returns the file for the town key.
func (c *Config) KeyPath() string { return cmp.Or(c.KeyFile, filepath.Join(c.Data, "town.key")) }

// KeyGiven reports whether the operator has said where the town key is.
func (c *Config) KeyGiven() bool {
	return c.KeyFile != "" || strings.TrimSpace(os.Getenv(KeyEnv)) != ""
}

// Key reads the town key from [KeyEnv], or else from its file. The error wraps
// fs.ErrNotExist if it is in neither.
func (c *Config) Key() (*events.Key, error) {
	text, source := os.Getenv(KeyEnv), KeyEnv
	if strings.TrimSpace(text) == "" {
		var err error
		source = c.KeyPath()
		if text, err = ReadText(source, maxPasswordFileSize); err != nil {
			return nil, fmt.Errorf("read the town key from %s: %w", source, err)
		}
	}
	key, err := events.ParseKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return key, nil
}

func (d *draft) parseKeyFile(s string) (string, error) {
	if _, err := events.ParseKey(s); err == nil {
		return "", fmt.Errorf("the key itself does not go in this file; name a file that holds it, or set %s", KeyEnv)
	}
	return d.parsePath(s)
}

// databaseURL returns a parser that takes "sqlite", for which it returns "", or
// a URL of one of the schemes. Its errors quote nothing of the URL.
func databaseURL(schemes ...string) func(string) (string, error) {
	return func(s string) (string, error) {
		s, err := expand(s)
		if err != nil || strings.EqualFold(s, "sqlite") {
			return "", err
		}
		scheme, rest, _ := strings.Cut(s, "://")
		if scheme = strings.ToLower(scheme); !slices.Contains(schemes, scheme) || rest == "" {
			return "", fmt.Errorf(`want "sqlite", or a URL that starts with one of %s://`, strings.Join(schemes, "://, "))
		}
		// A driver would take part of such a password for a host, and show it.
		login := rest[:max(strings.LastIndex(rest, "@"), 0)]
		if _, err := url.PathUnescape(login); err != nil || strings.ContainsAny(login, "@/?# ") || strings.Count(login, ":") > 1 {
			return "", errors.New("a user or password in the URL has a character that needs a percent escape, " +
				"such as %40 for @; or write ${NAME}, and put it as it is in that environment variable")
		}
		return scheme + "://" + rest, nil
	}
}

var variable = regexp.MustCompile(`\$\{(\w+)\}`)

// expand replaces each ${NAME} by that environment variable. One that stands for
// a user or a password is escaped, so that it may hold any character.
func expand(s string) (string, error) {
	var b strings.Builder
	done := 0
	for _, at := range variable.FindAllStringSubmatchIndex(s, -1) {
		before, name, after := s[:at[0]], s[at[2]:at[3]], s[at[1]:]
		value := strings.TrimSpace(os.Getenv(name))
		if value == "" {
			return "", fmt.Errorf("the environment variable %s is not set", name)
		}
		if strings.Contains(before, "://") && strings.Contains(after, "@") {
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		b.WriteString(s[done:at[0]] + value)
		done = at[1]
	}
	return b.String() + s[done:], nil
}

// Redact returns a database's URL without its user, password and options.
func Redact(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	return scheme + "://" + rest
}

var retentionSpan = regexp.MustCompile(`^(\d{1,4}) *(d|days?|w|weeks?)$`)

func parseRetention(s string) (time.Duration, error) {
	if strings.EqualFold(s, "off") {
		return 0, nil
	}
	if m := retentionSpan.FindStringSubmatch(strings.ToLower(s)); m != nil {
		days, _ := strconv.Atoi(m[1]) // it is digits
		if m[2][0] == 'w' {
			days *= 7
		}
		if days > 0 {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}
	return 0, fmt.Errorf(`want a number of days or weeks, such as 90d or 12w, or "off"; not %.40q`, s)
}
