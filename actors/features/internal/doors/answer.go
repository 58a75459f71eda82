package doors

import (
	"cmp"

	"github.com/veratown-bot/veratown/actors/feature"
)

// An answer takes what has become of one door: a text, or else a refusal.
type answer func(feature.Text, error)

func silent(feature.Text, error) {}

// saidBy returns the answer that hands its words to say.
func saidBy(say func(feature.Text)) answer {
	return func(text feature.Text, err error) {
		if err != nil {
			text = feature.Textf("%v", err)
		}
		say(text)
	}
}

// A report is the one result of a command that opens or closes the doors at a keypad.
type report struct {
	// Doors are the keys of those for which it was not refused.
	Doors []string `json:"doors"`
	text  feature.Text
}

func (r report) Text() feature.Text { return r.text }

// gather returns what makes the answer for each of n doors. After the last one has
// been called, done gets them all. It gets a refusal only if every door was refused.
func gather(n int, done func(report, error)) func(key string) answer {
	var all report
	var why string
	return func(key string) answer {
		return func(text feature.Text, err error) {
			if err == nil {
				all.Doors = append(all.Doors, key)
			} else {
				text, why = feature.Textf("%v", err), cmp.Or(why, reason(err))
			}
			all.text, n = feature.Lines(all.text, text), n-1
			switch {
			case n != 0:
			case all.Doors == nil:
				done(all, feature.Refuse(why, "%s", all.text))
			default:
				done(all, nil)
			}
		}
	}
}
