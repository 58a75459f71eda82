package appearance

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/internal/lzstring"
	"github.com/veratown-bot/veratown/bc/internal/wire"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// This file reads and writes outfit codes, in which players share what they wear.
// A code is a JSON list of items, compressed to lz-string's Base64.

const (
	// MaxCodeSize is the most that [ReadCode] takes, in bytes.
	MaxCodeSize = 1 << 20
	// maxExpandedCode is in UTF-16 units. It has room for the largest item set.
	maxExpandedCode = 256 << 10
	// maxCodeItems is over three times the number of the game's groups, since mods add their own.
	maxCodeItems = 300
)

// ErrCodeCut means that the end of a code is missing.
var ErrCodeCut = phrase.Errorf("the outfit code is cut short")

// fence matches the start of a block of code in Markdown. An outfit code never begins with a small letter.
var fence = regexp.MustCompile("^```[a-z]*")

// ReadCode returns the items of an outfit code. The code may be wrapped over lines, be in
// quotes or backticks, and lack its padding. An entry that is no item comes back without a Group.
// No error repeats any of the code.
func ReadCode(code string) ([]bc.Item, error) {
	if len(code) > MaxCodeSize {
		return nil, phrase.Errorf("the outfit code is over the limit of %d MiB", MaxCodeSize>>20)
	}
	if code = bareCode(code); code == "" {
		return nil, phrase.Errorf("the outfit code is empty")
	}
	units, err := lzstring.Decompress(code, maxExpandedCode)
	switch {
	case errors.Is(err, lzstring.ErrTooLarge):
		return nil, phrase.Errorf("the outfit code expands to over %d characters, which is the limit", maxExpandedCode)
	case err != nil && strings.HasPrefix(code, "nob"):
		return nil, phrase.Errorf("the outfit code has lost its capital letters, as in the game's /beep")
	case err != nil && code[0] != 'N': // the bracket that opens a list compresses to that
		return nil, phrase.Errorf("that is no outfit code, or its start is missing")
	case errors.Is(err, lzstring.ErrTruncated):
		return nil, ErrCodeCut
	case err != nil:
		return nil, phrase.Errorf("the outfit code is damaged, or other text follows it")
	}
	var entries []json.RawMessage
	if json.Unmarshal([]byte(string(utf16.Decode(units))), &entries) != nil || len(entries) == 0 {
		return nil, phrase.Errorf("the code holds no list of items")
	} else if len(entries) > maxCodeItems {
		return nil, phrase.Errorf("the outfit code lists %d items, and the limit is %d", len(entries), maxCodeItems)
	}
	items := make([]bc.Item, len(entries))
	for i, entry := range entries {
		if wire.Decode(entry, &items[i]) != nil {
			items[i] = bc.Item{}
		}
	}
	return items, nil
}

// bareCode undoes what mail, chat and editors do to a long line. None of what it removes can be part of a code.
func bareCode(code string) string {
	code = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '>' {
			return -1
		}
		return r
	}, code)
	return strings.Trim(fence.ReplaceAllString(code, ""), "\"'`“”‘’「」()（）<|.,;。")
}

// WriteCode returns the outfit code for items.
func WriteCode(items []bc.Item) (string, error) {
	data, err := wire.Encode(items)
	return lzstring.Compress(utf16.Encode([]rune(string(data)))), err
}
