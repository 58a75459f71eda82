// Package remote holds what the backends on a database server share.
package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Timeout bounds one request to a server, well within a writer's own patience.
const Timeout = 5 * time.Second

// Name checks a URL and a town, and returns words for them that are safe to
// show: no user, password or option. It refuses a URL in which a driver might
// take part of a password for something that it would quote.
func Name(address, town string) (string, error) {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok || strings.ContainsAny(scheme, ":@") {
		return "", errors.New("the log's URL has no scheme, such as mongodb:// or kurrentdb://")
	}
	at := strings.LastIndex(rest, "@")
	login := rest[:max(at, 0)]
	unsafe := func(r rune) bool {
		return r <= ' ' || r >= unicode.MaxASCII || strings.ContainsRune("@/?#[]\\\"<>^`{|}", r)
	}
	if _, err := url.PathUnescape(login); err != nil || strings.ContainsFunc(login, unsafe) || strings.Count(login, ":") > 1 {
		return "", errors.New("a user or password in the log's URL has a character that needs a percent escape, such as %40 for @")
	}
	if town == "" || len(town) > 128 || !utf8.ValidString(town) || strings.ContainsFunc(town, unicode.IsControl) {
		return "", fmt.Errorf("a town's name is 1 to 128 bytes of plain text, not %.40q", town)
	}
	place, _, _ := strings.Cut(rest[at+1:], "?")
	return fmt.Sprintf("town %q at %s://%s", town, scheme, place), nil
}

// Sum returns the checksum of a value that is stored in chunks.
func Sum(value []byte) string {
	sum := sha256.Sum256(value)
	return hex.EncodeToString(sum[:])
}

// Assemble returns a value that is stored in chunks, which a writer may replace
// meanwhile. load fetches the value's record and then its chunks, and returns
// the record's checksum, or "" if there is none.
func Assemble(load func() (value []byte, sum string, err error)) ([]byte, error) {
	for previous := ""; ; {
		value, sum, err := load()
		switch {
		case err != nil || sum == "":
			return nil, err
		case sum == Sum(value):
			return value, nil
		case sum == previous:
			return nil, errors.New("its chunks are missing or damaged")
		}
		previous = sum
	}
}
