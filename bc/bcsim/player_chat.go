package bcsim

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
)

const whisperRange, hearingRange = 1, 7

// Each runs from an opening bracket to the first closing one, or to the end.
var outOfCharacter = regexp.MustCompile(`\([^)]*\)?`)

// pronouns replaces the words that stand for a message's source character, as for one who is "they".
var pronouns = strings.NewReplacer("PronounPossessive", "their", "PronounSelf", "themself", "PronounSubject", "they", "PronounObject", "them")

var errTooLong = errors.New("a message holds at most 2000 UTF-16 units")

// A Line is one entry of a player's chat.
type Line struct {
	Time time.Time
	From bc.MemberNumber
	Name string // the sender's
	// Type is "Chat", "Whisper" or "Emote"; or else "Action", "Activity" or
	// "ServerMessage", whose Text is a translation key.
	Type string
	// Text is as much of the message as the player sees. On a map, from beyond
	// 1 tile for a whisper and 7 for the rest, that is only its parts in
	// brackets. Walls are not taken into account.
	Text string
}

// String returns the line much as the chat shows it.
func (l Line) String() string {
	switch {
	case l.Type == "Chat":
		return l.Name + ": " + l.Text
	case l.Type == "Whisper":
		return "Whisper from " + l.Name + ": " + l.Text
	case l.Type == "Emote" && strings.HasPrefix(l.Text, "*"):
		return l.Text + "*"
	case l.Type == "Emote":
		return "*" + l.Name + " " + l.Text + "*"
	}
	return "(" + l.Name + ": " + l.Text + ")"
}

// Type enters text in the chat box:
//
//	/bot text       a hidden message, in one packet for each other member
//	/me text, *text an emote
//	/w 1234 text    a whisper, as is /whisper
//	/beep 1234 text a beep, in lower case
//	text            chat; a bracket left open is closed
//
// Any other command is an error, and sends nothing.
func (p *Player) Type(text string) *Call {
	return p.inRoom("type "+strconv.Quote(text), func(sc *scene) error {
		text = strings.TrimFunc(text, isSpace)
		word, rest, _ := strings.Cut(text, " ")
		switch command := strings.ToLower(word); {
		case text == "":
			return nil
		case command == "/bot":
			for _, n := range sc.order {
				if n != p.number {
					if err := p.say("Hidden", "ChatRoomBot "+text[len(word):], n); err != nil {
						return err
					}
				}
			}
			return nil
		case command == "/me":
			return p.say("Emote", rest, 0)
		case command == "/w" || command == "/whisper":
			n, message, err := addressed(word, rest)
			if err != nil {
				return err
			}
			return p.whisper(n, message)
		case command == "/beep":
			n, message, err := addressed(word, rest)
			if err != nil {
				return err
			}
			return p.typeBeep(n, message)
		case text[0] == '/':
			return fmt.Errorf("the client has no command %s", word)
		case text[0] == '*':
			return p.say("Emote", strings.TrimSuffix(text[1:], "*"), 0)
		}
		return p.say("Chat", closeBracket(text), 0)
	})
}

// addressed splits the arguments of a command that begin with a member number.
func addressed(command, args string) (bc.MemberNumber, string, error) {
	who, message, _ := strings.Cut(strings.TrimSpace(args), " ")
	n, err := strconv.Atoi(who)
	if err != nil {
		return 0, "", fmt.Errorf("%s wants a member number, not %q", command, who)
	}
	return bc.MemberNumber(n), message, nil
}

// Whisper whispers to member n. On a map it fails with [ErrOutOfRange], and
// sends nothing, unless n stands on a neighbouring tile.
func (p *Player) Whisper(n bc.MemberNumber, text string) *Call {
	return p.inRoom("whisper to "+n.String(), func(*scene) error { return p.whisper(n, text) })
}

func (p *Player) whisper(n bc.MemberNumber, text string) error {
	sc := p.scene
	other := sc.others[n]
	if other == nil {
		return fmt.Errorf("%v is not in the room", n)
	}
	if sc.onMap() && reach(sc.at, sc.where(other)) > whisperRange {
		return ErrOutOfRange
	}
	return p.say("Whisper", closeBracket(text), n)
}

func closeBracket(text string) string {
	if strings.LastIndex(text, "(") > strings.LastIndex(text, ")") {
		return text + ")"
	}
	return text
}

// say sends a message; to is 0 for the whole room.
func (p *Player) say(kind, text string, to bc.MemberNumber) error {
	var entries []dict
	if kind == "Chat" || kind == "Whisper" {
		text, entries = p.pronounce(text)
	}
	content := encode(text)
	if !content.isStringUpTo(maxContent) {
		return errTooLong
	}
	d := dict{"Type": kind, "Content": content}
	if to != 0 {
		d["Target"] = to
	}
	if kind != "Hidden" {
		d["Dictionary"] = append(entries, dict{"Tag": "MsgId", "MsgId": strconv.FormatUint(p.rand.Uint64(), 36)})
	}
	p.send("ChatRoomChat", d)
	return nil
}

func (p *Player) hearMessage(o object) {
	sc := p.scene
	from, _ := o["Sender"].member()
	kind, content, entries := o["Type"].str(), o["Content"].str(), o["Dictionary"].array()
	isTeleport := kind == "Hidden" && content == "ChatRoomMapViewTeleport"
	if isTeleport {
		p.teleports++
	}
	switch {
	case !slices.Contains(sc.order, from) || slices.Contains(p.behaviour.Ignores, from):
	case kind != "Hidden":
		p.show(from, kind, content, entries)
	case !sc.isAdmin(from) || len(entries) == 0:
	case isTeleport:
		if first := entries[0].object(); first["Tag"].str() == "MapViewTeleport" {
			p.teleport(first["Position"])
		}
	case content == "ChatRoomMapViewChangeKey":
		p.changeKeys(entries)
	}
}

func (p *Player) nameOf(n bc.MemberNumber) string {
	if other := p.scene.others[n]; other != nil {
		return other.name
	}
	return p.cfg.Name
}

func (p *Player) show(from bc.MemberNumber, kind, text string, entries []value) {
	sc := p.scene
	nameless := kind == "Emote" && strings.HasPrefix(text, "*")
	carries := kind == "ServerMessage" || kind == "Action" && strings.HasPrefix(text, "Server")
	for _, entry := range entries {
		o := entry.object()
		if n, ok := o["SourceCharacter"].member(); ok && slices.Contains(sc.order, n) {
			carries = carries || o["HasSuperPowers"].isTrue() && sc.isAdmin(n)
			text = pronouns.Replace(strings.ReplaceAll(text, "SourceCharacter", p.nameOf(n)))
		}
		text = substitute(text, o)
	}
	if kind == "Chat" && p.behaviour.Deaf {
		text = muffle(text)
	}
	limit := choose(kind == "Whisper", whisperRange, hearingRange)
	if other := sc.others[from]; other != nil && !carries && sc.onMap() && reach(sc.at, sc.where(other)) > limit {
		if kind == "Action" || kind == "Activity" {
			return // unlike speech, not even their brackets carry
		}
		text = strings.Join(outOfCharacter.FindAllString(text, -1), " ")
	}
	if text != "" && kind != "Status" {
		if nameless && !strings.HasPrefix(text, "*") {
			text = "*" + text // the game has dropped the name before it judges the distance
		}
		p.seen = append(p.seen, Line{Time: p.clock.Now(), From: from, Name: p.nameOf(from), Type: kind, Text: text})
	}
}

// substitute applies one dictionary entry, whose tag is a regular expression.
// Each entry can multiply the text, so one that could outgrow a packet is skipped.
func substitute(text string, entry object) string {
	if entry["Tag"].str() == "" || !entry["Text"].isString() {
		return text
	}
	tag, err := regexp.Compile(entry["Tag"].str())
	with := entry["Text"].str()
	if err != nil || len(text)+len(tag.FindAllStringIndex(text, -1))*len(with) > bc.MaxPacketBytes {
		return text
	}
	return tag.ReplaceAllLiteralString(text, with)
}
