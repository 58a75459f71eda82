package actortest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// An Input is a kind of line in a script.
type Input struct {
	Usage, Summary string
	// OfGames is set if only a game's test can have it.
	OfGames bool
}

// Inputs lists all that there are.
func Inputs() (all []Input) {
	for _, v := range verbs() {
		all = append(all, v.Input)
	}
	return all
}

type verb struct {
	Input
	play func(*input)
	// raw is set if it reads the rest of its line by itself.
	raw bool
}

func (v verb) name() string { return strings.Fields(v.Usage)[0] }

func verbs() []verb {
	plain := func(usage, summary string, play func(*input)) verb {
		return verb{Input: Input{Usage: usage, Summary: summary}, play: play}
	}
	ofGames := func(usage, summary string, play func(*input)) verb {
		return verb{Input: Input{usage, summary, true}, play: play}
	}
	ofTown := func(usage, summary string, play func(*Town)) verb {
		return plain(usage, summary, func(in *input) { play(in.s.tn) })
	}
	return []verb{
		plain("room [admins=(bot,1)] [language=CN] [mode=Hybrid] [unqualified]",
			"Comes first. Rows below it, such as | ..#.., draw its map, which is otherwise open floor.", (*input).room),
		ofGames("game [set=KEY=VALUE]… [at=X,Y] [seed=N]",
			"Installs the game here, with these inputs, and not at the start. Another seed gives other draws.", (*input).install),
		plain("join N [at=X,Y|LOCATION] [name=Ann] [credits=20]", "Member N arrives. Their first tile calls no on.enter.", (*input).join),
		plain("position N at=X,Y|LOCATION", "They move there.", (*input).position),
		plain("leave N", "They leave the room.", func(in *input) { in.s.tn.Leave(in.actor(in.word())) }),
		plain(`command from=N "LINE"`, "They give a command, as with /bot.", (*input).command),
		plain(`say from=N [as=Chat|Emote|Whisper] "TEXT"`, "They speak.", (*input).say),
		plain("activity from=N [to=N] NAME", "They do an activity, such as Nod.", (*input).activity),
		plain("dice from=N KIND RESULT", "They roll, as in 2d6 3,4, or flip, as in coin heads.", (*input).dice),
		plain("pose N [POSE]…", "They take these poses, such as Kneel.", (*input).pose),
		plain("item N GROUP[/ASSET]", "They put on an item, such as Hat/Beret1, or empty the group.", (*input).item),
		plain("expression N GROUP[/NAME]", "They show an expression, such as Eyes/Closed, or end it.", (*input).expression),
		plain(`do "LINE"`, "Gives an admin's command from outside the room, and shows its result.", (*input).shell),
		plain("wait 5s", "Lets that much time pass.", (*input).wait),
		ofGames("state [N] [PATH]", "Shows g.state, or that of member N, or a part such as tables.0.round.", (*input).state),
		ofGames("timers", "Shows the game's timers.", (*input).timers),
		plain("credits N…", "Shows these members' credits.", (*input).credits),
		plain("draw [LOCATION|rect:X,Y,X,Y]", "Shows the map or a part of it, and who stands where.", (*input).draw),
		plain("obey 500ms", "Members take that long to obey a teleport. With 0 they never do.", func(in *input) { in.s.tn.Obey(in.duration()) }),
		plain("map [mode=Hybrid]", "An admin replaces the map, with the rows below.", func(in *input) { in.s.tn.SetMap(in.grid()) }),
		plain("admins (bot,1)", "Replaces the room's admins.", func(in *input) { in.s.tn.SetAdmins(in.members(in.word())...) }),
		ofTown("crash", "Kills the bot, as kill -9 does.", (*Town).Crash),
		ofTown("stop", "Stops it in good order.", (*Town).Stop),
		plain("start", "Starts it again.", (*input).start),
		ofTown("drop", "Breaks its link. It dials again within a second.", (*Town).Drop),
		plain("log down|up", "Its log fails, or works again.", (*input).log),
		plain("panic STREAM", "The next turn of that actor, such as member/plaza/2, panics.", func(in *input) { in.s.tn.Panic(in.word()) }),
		plain("show [TYPE]…", "The trace also has the events whose types begin so, such as route.started.", func(in *input) { in.s.tn.traced = in.allWords() }),
		{Input: Input{Usage: "sync EVENT JSON", Summary: "The server sends any event."}, play: (*input).sync, raw: true},
	}
}

func (in *input) room() {
	s, opts := in.s, in.s.opts
	if s.tn != nil {
		s.fail("room comes first, and once")
	}
	if admins := in.option("admins"); admins != "" {
		opts.Admins = in.members(admins)
	}
	if len(in.words) > 0 && in.words[0] == "unqualified" {
		opts.Unqualified = in.word() != ""
	}
	opts.Map = in.grid()
	s.tn = newTown(s.t, opts, s.game)
	if language := in.option("language"); language != "" {
		s.tn.Set("Language", strings.ToUpper(language))
	}
	if s.game != nil {
		s.prepareGame()
	}
}

func (in *input) join() {
	tn, n := in.s.tn, in.member(in.word())
	if name := in.option("name"); name != "" {
		tn.stage.names[n] = name
	}
	if credits := in.option("credits"); credits != "" {
		in.grant(n, in.number(credits))
	}
	at := in.option("at")
	tn.Enter(n)
	if at != "" {
		tile := in.tile(at)
		tn.Position(n, tile.X, tile.Y)
	} else if in.s.game != nil {
		tile := in.freeTile(tn.stage.grid().Spawn(nil), in.region("rect:0,0,39,39"))
		tn.Position(n, tile.X, tile.Y)
	}
}

func (in *input) position() {
	n, tile := in.actor(in.word()), in.tile(in.option("at"))
	in.s.tn.Position(n, tile.X, tile.Y)
}

func (in *input) command() { in.s.tn.Command(in.actor(in.option("from")), in.text) }

func (in *input) say() {
	as := cmp.Or(in.option("as"), "Chat")
	in.s.tn.Say(in.actor(in.option("from")), bc.ChatType(capital(as)), in.text)
}

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (in *input) message(from bc.MemberNumber, as bc.ChatType, content string, dictionary ...object) {
	in.s.tn.Sync("ChatRoomMessage", object{"Sender": from, "Type": as, "Content": content, "Dictionary": dictionary})
}

func (in *input) activity() {
	from, name := in.option("from"), in.word()
	source, target := in.actor(from), in.actor(cmp.Or(in.option("to"), from))
	in.message(source, bc.Activity, name, object{"SourceCharacter": source}, object{"TargetCharacter": target}, object{"ActivityName": name})
}

func (in *input) dice() {
	from, kind, result := in.actor(in.option("from")), strings.ToUpper(in.word()), cmp.Or(in.word(), "?")
	if kind == "COIN" {
		in.message(from, bc.Action, "ActionCoin", object{"Tag": "CoinResult", "TextToLookUp": capital(result)})
		return
	}
	total := 0
	for die := range strings.SplitSeq(result, ",") {
		total += in.number(die)
	}
	if strings.Contains(result, ",") {
		result += fmt.Sprintf(" = %d", total)
	}
	in.message(from, bc.Action, "ActionDice", object{"Tag": "DiceType", "Text": kind}, object{"Tag": "DiceResult", "Text": result})
}

func (in *input) pose() {
	n := in.actor(in.word())
	poses := append([]string{}, in.allWords()...)
	in.s.tn.stage.member(n)["ActivePose"] = poses
	in.s.tn.Sync("ChatRoomSyncPose", object{"MemberNumber": n, "Pose": poses})
}

func (in *input) item() {
	n := in.actor(in.word())
	group, asset, named := strings.Cut(in.word(), "/")
	change := object{"Target": n, "Group": group}
	worn := slices.DeleteFunc(in.s.tn.stage.outfit(n), func(item object) bool { return item["Group"] == group })
	if named {
		change["Name"], worn = asset, append(worn, object{"Group": group, "Name": asset})
	}
	in.s.tn.stage.member(n)["Appearance"] = worn
	in.s.tn.Sync("ChatRoomSyncItem", object{"Source": n, "Item": change})
}

func (in *input) expression() {
	n := in.actor(in.word())
	group, name, named := strings.Cut(in.word(), "/")
	change := object{"MemberNumber": n, "Group": group}
	if named {
		change["Name"] = name
	}
	if !slices.ContainsFunc(in.s.tn.stage.outfit(n), func(item object) bool { return item["Group"] == group }) {
		in.s.fail("member %d has nothing in the group %s, so it can show no expression", n, group)
	}
	in.s.tn.Sync("ChatRoomSyncExpression", change)
}

func (in *input) wait() {
	d := in.duration()
	if g := in.s.game; g != nil {
		if g.waited += min(d, MaxWait+1); g.waited > MaxWait {
			in.s.fail("a test can wait for %v hours in all", MaxWait.Hours())
		}
	}
	in.s.tn.Wait(d)
}

func (in *input) start() {
	if in.s.tn.Running() {
		in.s.fail("the bot is running, so write crash or stop first")
	}
	in.s.tn.Start()
}

func (in *input) log() {
	state := in.word()
	if state != "down" && state != "up" {
		in.s.fail("the log is down or up, not %s", state)
	}
	in.s.tn.LogDown(state == "down")
}

func (in *input) sync() {
	event, payload, _ := strings.Cut(in.rest, " ")
	if !json.Valid([]byte(payload)) {
		in.fail("the payload of %s is not JSON", event)
	}
	in.s.tn.Sync(event, json.RawMessage(payload))
}

func (in *input) credits() {
	for _, who := range append([]string{in.word()}, in.allWords()...) {
		n := in.member(who)
		in.s.tn.note("credits %d: %d", n, in.s.tn.ledger.Members[n].Available)
	}
}

func (in *input) draw() {
	opts, stage := grid.DrawOptions{Legend: true}, in.s.tn.stage
	if len(in.words) > 0 {
		opts.Only = in.region(in.word())
	}
	for n, at := range stage.tiles() {
		if n != Bot {
			opts.Marks = append(opts.Marks, grid.Mark{At: at, Label: fmt.Sprintf("@%d", n)})
		}
	}
	var picture strings.Builder
	_ = grid.Draw(&picture, stage.grid(), nil, opts) // a Builder never fails
	in.s.tn.note("%s", strings.ReplaceAll("map:\n"+picture.String(), "\n", "\n"+indent))
}
