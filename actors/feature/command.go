package feature

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"github.com/veratown-bot/veratown/bc"
)

// A Command is something that members can type, and that tokens, the shell and other
// features can ask for. [Define] makes one from a struct of arguments; this is the plain form.
type Command struct {
	// Name is its lower-case words, such as "map walk". The longest match wins.
	// It displaces every built-in command whose name begins with these words, and
	// can't begin with "alias", "feature" or "stop".
	Name string
	// Usage shows its arguments, such as "@<member> to <place>".
	Usage   string
	Summary string
	// Summaries, if set, stand for the Summary of an offered command in "!help".
	Summaries Variants
	// Admin limits it to the room's admins.
	Admin bool
	// Secret says that its arguments carry secrets. No alias may stand for it,
	// and the town never repeats them; nor may Run.
	Secret bool
	// Private refuses it unless it comes by whisper or beep.
	Private bool
	// Urgent lets it run while the log is down. It is for commands that only
	// halt something. Past a member's rate it still runs, but its replies are dropped.
	Urgent bool
	// Game is set in an offered command that belongs to the game with that key. Several games
	// may offer one word, and the key before the word always says which is meant.
	Game string
	// Relevant, if set, says whether it has anything to work on for this caller here. If not,
	// "!help" leaves it out. It can still be given.
	Relevant func(Context, Caller) bool
	// Traits are its other traits.
	Traits Trait
	// Parameters and Result describe a typed command's arguments, and are a value of its
	// result's type. [Define] sets them.
	Parameters []Parameter
	Result     Result
	// Run carries it out. An error is handed to [Call.Refuse]; what Run had
	// recorded by then stays.
	Run func(Context, Call) error

	typed *typed
}

// A Channel is the way by which a command came.
type Channel string

// The channels of a command.
const (
	ByChat    Channel = "chat"
	ByEmote   Channel = "emote"
	ByWhisper Channel = "whisper"
	// ByBot is "/bot …", which every client receives and none shows.
	ByBot Channel = "/bot"
	// ByBeep is a beep from a friend of the bot who is in the room.
	ByBeep Channel = "beep"
)

// Private reports whether no other member's client receives what is sent this way.
func (c Channel) Private() bool { return c == ByWhisper || c == ByBeep }

// A Call is one use of a command.
type Call struct {
	// From is the member who gave it, or 0 if it came from outside the game.
	From    bc.MemberNumber
	Channel Channel
	// By names the caller as the log does. Admin says whether they have an admin's rights.
	By    string
	Admin bool
	// Args are the words after the command's name, with their case kept and their
	// quotes removed. Outside quotes they are in plain form, so "＠７" is "@7". Text is
	// the same part of the line, as typed.
	Args []string
	Text string
	// Values, if not nil, holds the arguments by name, in place of Args and Text.
	Values map[string]json.RawMessage

	// Reply answers the sender in private.
	Reply func(text string)
	// Finish ends a typed command with its result.
	Finish func(Result)
	// Refuse tells the sender err's text, and logs the refusal. The log gets the
	// reason of a [Refusal], and never the text.
	Refuse func(err error)
}

// A Refusal is an error that says why something was not done.
type Refusal struct { //nolint:errname // it is an answer to a person, not a fault
	// Reason is a short code for the log, such as "no_route".
	Reason string
	// Text is for the person who asked.
	Text string
	// Details, which may be nil, tells a program more, such as the tile at fault.
	Details map[string]any

	words Text // Text, with its members not yet named
}

func (r *Refusal) Error() string { return r.Text }

// Mistake is the Reason of a refusal that is answered with the usage line.
const Mistake = "mistake"

// Refuse returns a [Refusal] whose text is made as by [Textf].
func Refuse(reason, format string, args ...any) error {
	words := Textf(format, args...)
	return &Refusal{Reason: reason, Text: words.String(), words: words}
}

// At returns a copy of the [Refusal] err that says which part of a definition is at fault, such as "name" or
// "waypoints/2". A form shows it at that field, and a world file at that line. Any other error is returned as it is.
func At(field string, err error) error {
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return err
	}
	placed := *refusal
	placed.Details = map[string]any{}
	maps.Copy(placed.Details, refusal.Details)
	within, _ := refusal.Details["path"].(string)
	placed.Details["path"] = strings.Trim(field+"/"+within, "/")
	return &placed
}

// Mistakef returns a [Refusal] of a command that was typed wrongly.
func Mistakef(format string, args ...any) error { return Refuse(Mistake, format, args...) }
