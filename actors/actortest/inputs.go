package actortest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// An input is one line of a script: "verb word key=value "text"".
type input struct {
	s       *script
	words   []string
	options map[string]string
	// text is all between the first and the last double quote, as it stands.
	text string
}

func (s *script) do(line, sketch string) {
	verb, rest, _ := strings.Cut(line, " ")
	if verb = strings.ToLower(verb); verb == "sync" {
		event, payload, _ := strings.Cut(strings.TrimSpace(rest), " ")
		if !json.Valid([]byte(payload)) {
			s.fail("the payload of %s is not JSON", event)
		}
		s.town().Sync(event, json.RawMessage(payload))
		return
	}
	in := &input{s: s, options: map[string]string{}}
	if first, last := strings.Index(rest, `"`), strings.LastIndex(rest, `"`); first < last {
		rest, in.text = rest[:first]+rest[last+1:], rest[first+1:last]
	}
	for word := range strings.FieldsSeq(rest) {
		if key, value, ok := strings.Cut(word, "="); ok {
			in.options[key] = value
		} else {
			in.words = append(in.words, word)
		}
	}
	if verb == "room" {
		in.room(sketch)
	} else {
		in.play(s.town(), verb, sketch)
	}
	if len(in.words)+len(in.options) > 0 {
		s.fail("%s takes no %v %v", verb, in.words, in.options)
	}
}

func (in *input) room(sketch string) {
	opts := in.s.opts
	if admins := in.option("admins"); admins != "" {
		opts.Admins = in.members(admins)
	}
	if len(in.words) > 0 && in.words[0] == "unqualified" {
		opts.Unqualified = in.word() != ""
	}
	opts.Map = in.grid(sketch)
	in.s.tn = New(in.s.t, opts)
}

func (in *input) play(tn *Town, verb, sketch string) {
	switch verb {
	case "map":
		tn.SetMap(in.grid(sketch))
	case "admins":
		tn.SetAdmins(in.members(in.word())...)
	case "join", "position":
		n, at := in.member(in.word()), in.option("at")
		if verb == "join" {
			tn.Enter(n)
		}
		if at != "" || verb == "position" {
			var x, y int
			if _, err := fmt.Sscanf(at+";", "%d,%d;", &x, &y); err != nil {
				in.s.fail("at=%s is not X,Y", at)
			}
			tn.Position(n, x, y)
		}
	case "leave":
		tn.Leave(in.member(in.word()))
	case "command":
		tn.Command(in.member(in.option("from")), in.text)
	case "say":
		tn.Say(in.member(in.option("from")), bc.ChatType(cmp.Or(in.option("as"), "Chat")), in.text)
	case "obey":
		tn.Obey(in.duration())
	case "wait":
		tn.Wait(in.duration())
	case "log":
		state := in.word()
		if state != "down" && state != "up" {
			in.s.fail("the log is down or up, not %s", state)
		}
		tn.LogDown(state == "down")
	case "panic":
		tn.Panic(in.word())
	case "show":
		tn.traced = in.words
		in.words = nil
	case "drop":
		tn.Drop()
	case "crash":
		tn.Crash()
	case "stop":
		tn.Stop()
	case "start":
		tn.Start()
	default:
		in.s.fail("unknown input %q", verb)
	}
}

// word and option each take what they return out of the input.
func (in *input) word() string {
	if len(in.words) == 0 {
		in.s.fail("an argument is missing")
	}
	w := in.words[0]
	in.words = in.words[1:]
	return w
}

func (in *input) option(key string) string {
	defer delete(in.options, key)
	return in.options[key]
}

func (in *input) member(text string) bc.MemberNumber {
	if text == "bot" {
		return Bot
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		in.s.fail("%q is not a member number, or bot", text)
	}
	return bc.MemberNumber(n)
}

func (in *input) members(list string) []bc.MemberNumber {
	members := []bc.MemberNumber{}
	for _, text := range strings.FieldsFunc(list, func(r rune) bool { return strings.ContainsRune("(,)", r) }) {
		members = append(members, in.member(text))
	}
	return members
}

func (in *input) duration() time.Duration {
	d, err := time.ParseDuration(in.word())
	if err != nil {
		in.s.fail("%v", err)
	}
	return d
}

func (in *input) grid(sketch string) *grid.Map {
	m, err := cmp.Or(in.s.opts.Map, openFloor()), error(nil)
	if sketch != "" {
		m, err = grid.ParseSketch(sketch)
	}
	if mode := in.option("mode"); err == nil && mode != "" {
		m, err = grid.ParseMapData([]byte(strings.Replace(string(m.MapData()), strconv.Quote(string(m.Mode())), strconv.Quote(mode), 1)))
	}
	if err != nil {
		in.s.fail("%v", err)
	}
	return m
}
