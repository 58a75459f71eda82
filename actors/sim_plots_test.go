package actors_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// Both rooms have this map, with a door at 3,5.
const simSketch = `
	........
	........
	........
	........
	......<.
	###L####
	........
	........`

// What is planted in chat, passwords and clothes, and must never be stored.
const (
	plantedText  = "QUINCE"
	plantedCode  = "48217395"
	plantedColor = "#5ec2e7"
)

// founding is typed by the plaza's admin before the faults begin.
var founding = []string{
	"location add yard rect:0,0,2,2", "location add stall rect:6,0,7,1", "location add dock rect:0,6,2,7", "location add lobby rect:4,2,5,3",
	"door add gate xy:3,5 time:3s", "door code gate guest " + plantedCode, "shower add stall", "shower set time 5s",
	"travel add dock key:dock fare:3", "itemset save kit Shoes", "feature enable mods",
	"feature enable casino", "feature enable hotseat", "feature enable whisperer", "door group staff add @H", "door access gate add group:staff",
	"casino set betting:5s turn:5s",
	`rule add hello at:lobby whisper:"Welcome!" grant:gold`, "exit add out 7,3 to garden 0,3",
	"patrol add rounds guard 1,3 dwell:8s 2,6 dwell:8s", "patrol start rounds",
}

// A plot is lines that make sense in their order. A seed weaves a few together.
//
// A line begins with who acts: the admin A, the members P, Q and R, or the garden's
// admin G, or .ALL three members. It goes on with a command, or with a deed of [simulation.deed]. One of
// {a|b} is chosen; @P is that player's number, @H the helper's, @N anyone's, and XY a tile.
var plots = map[string][]string{
	"walks": {
		"A map {walk|teleport} @P to {xy:XY|key:yard|here}", "A map walk @Q to xy:XY {via xy:XY|replan|}", "A map teleport @R to xy:XY",
		"P {stop|map status|.walk XY|.place XY}", "A map {step @N east|step @N south|back @P|cancel @Q|replan on|replan off}",
		"A map {preview @P to xy:XY|status @N|walk @N to key:dock}", "R .place 0,3", "A map route @R 0,3 1,3 2,3", "A audit @P",
	},
	"crowds": {
		"A map gather {all|@P,@Q} to key:{yard|lobby}", "Q {stop|.walk XY|.wait}", "A map follow @P @Q for 20s", "Q .walk XY",
		"A map follow @R @P for 10s", "Q .place XY", "A map walk @P to xy:XY",
	},
	"doors": {
		"P .place 3,4", "P code {" + plantedCode + "|" + plantedCode + "|1111}", "P .walk {3,6|3,5|2,3}", "A door open gate", "A {.describe|door close gate}",
		"A door group watch {add @Q|remove @Q|delete}", "A door access gate add group:watch", "Q .place 2,4", "Q door open",
		"A door {edit gate time:2s auto:4,4|pause 5s|pause off|list|show gate|disable gate}", "A door enable gate",
		"A door {add side xy:6,5|code gate once 9" + plantedCode + " once}", "A door open side", "A door remove side",
	},
	"locks": {
		"A door code gate spare 8" + plantedCode + " {once|}", "P .place 3,4", "{A door code gate spare remove|P code 8" + plantedCode + "}",
		"A door group night add @Q", "A door group night delete", "A .unlock", "A door close gate",
	},
	"guard's door": {
		"A door edit gate {keypad:3,4|keypad:0,3|keypad:2,4 inside:0,6,7,6|auto:4,4}", "A helper task guard go dock", "A helper task guard go yard", "A .wait",
		"A door edit gate keypad:none inside:none auto:none",
	},
	"outfits": {
		"P outfit allow", "A outfit add @P Hat Bandana", "A outfit {recolor @P Hat #336699|configure @P Hat type=Circles}",
		"A outfit add @P ItemNeck LeatherCollar", "A outfit lock @P ItemNeck TimerPassword time:1m password:" + plantedText,
		"P {outfit status|.undress}", "A itemset {apply @P kit|list|show kit|save spare Socks|remove spare}", "A outfit {remove @P Hat|add @H Hat Beret1|remove @N Hat}",
		"A itemset apply @P kit", "A {.wait|itemset takeoff @P kit}", "A itemset takeoff @P kit", "P outfit {release|deny}",
	},
	"shower": {
		"Q outfit allow", "Q .place 6,0", "Q .wait", "R outfit allow", "R .place 7,1", "Q {.place 3,1|.wait|.leave}", "R shower {clothes|forget}",
		"A shower {owed|show|song add La la|song list|song remove 1|song reset|set towel Dry.|remove stall}", "A shower add stall",
	},
	"travel": {
		"P travel dock", "P {.wait|.wait|stop|travel yes}", "Q travel to yard", "Q travel {yes|yes|no}", "R travel {list|dock|}",
		"A travel {add yard fare:1 cast:500ms|edit dock cooldown:5s|show dock|disable dock}", "R travel yard", "A travel {enable dock|remove yard}",
	},
	"ferry": {
		"A location add pier xy:7,2", "A travel add pier fare:2 cast:20s", "Q travel pier", "Q .leave", "A .wall 7,2", "R travel pier", "A .floor 7,2",
		"A {travel|travel|location} remove pier",
	},
	"roulette": {"P roulette red 5", "Q {bet 17 2|roulette odd 3}", "P spin", "R casino", "R roulette black 1", "A casino {cancel|set min:1 max:50}"},
	"blackjack": {
		".ALL blackjack 4", ".ALL deal", ".ALL {hit|stand|double|split}", ".ALL {hit|stand}", ".ALL stand",
	},
	"hotseat": {
		"P hotseat join", "Q hotseat join", "R hotseat join", ".ALL hotseat ask Why " + plantedText + "?", ".ALL hotseat {answer " + plantedText + "|pass}",
		"P hotseat {status|leave}", "A hotseat {skip|end}",
	},
	"whisperer": {
		".ALL whisperer join", "A whisperer join", "P whisperer say " + plantedText, "P .wait", "P .wait", "P .wait", "P .wait",
		"Q whisperer guess @{P|R}", "R whisperer guess @{P|Q}",
		"Q whisperer {status|leave}", "A whisperer {end|bar @R|barred}", "A whisperer unbar @R",
	},
	"credits": {
		"P credits daily", "P credits give @N 3", "Q credits {top|history|}", "A credits {grant @N 10|forfeit @N 5}", "G credits grant @P 5", "A .pay",
	},
	"helpers": {
		"A helper task guard go {yard|dock|xy:XY}", "A helper task guard {say|whisper @P} " + plantedText, "A helper task guard dress kit {@P|}",
		"A helper {list|show guard|cancel guard all}", "A helper task guard room garden", "G helper task guard go xy:XY", "G helper task guard room plaza",
	},
	"patrols": {
		`A patrol interrupt rounds lobby say:"Halt!"`, "P .place 4,2", "A patrol {pause rounds|show rounds|list|edit rounds add 5,1 dwell:8s}",
		"A patrol resume rounds", "A patrol stop rounds", "G {location add pond xy:2,2|exit list}", "G exit add side 0,4 to plaza 0,4",
		"A patrol add tour guard 6,3 dwell:8s garden/pond dwell:8s", "A patrol start {tour|tour|rounds}", "A .wait", "A {patrol remove tour|exit remove out}",
	},
	"shut garden": {
		"G exit add side 0,4 to plaza 0,4", "G .lock", "A patrol add visit guard garden/2,1 priority:5 pace:500ms", "A patrol start visit", "A .wait", "A .wait",
		"A helper task guard room garden", "G .admit", "A patrol remove visit",
	},
	"places": {
		"A rule add dress at:yard {itemset:kit|take:gold} cooldown:5s", "P outfit allow", "P .place {1,1|5,3}", "A rule {list|show hello @P|disable hello|enable hello|remove dress}",
		"A location {edit yard rect:0,0,3,2|mark yard avoid|mark lobby no-travel|unmark yard avoid|list|show yard}",
		"A location {disable|remove} {lobby|stall|dock}", "A location enable {lobby|stall|dock}",
	},
	"room": {
		"A map save first", "A .build", "A map {restore first|list}", "A .describe", "A room {promote|demote|kick} @{P|Q}", "A room ban @R", "A room unban @R", "R room adopt", "A map remove first",
	},
	"talk": {
		"A motd {set Hello.|show|clear}", "P {help|help doors|status}", "A {testcomms|testmods @P}", "P .befriend", "A alias add tp map teleport",
		"A tp @P to xy:XY", "A alias {list|remove tp|show tp|edit tp map walk|disable tp|enable tp}", "A feature list", "Q .say " + plantedText,
		"A feature {enable|enable|disable} welcome", "A voice {set greeting off|set help Hello.|set nickname Vera|clear greeting|clear nickname|show}",
		"P {language cn|language en|language room|帮助}", "A wording {set en \"You can use:\" Try:|list|disable en|enable en|remove en}",
	},
	"definitions": {
		"A group add team @P", "A group {edit team @P @Q|list|show team}", "A {undo|history group team|history location yard|who}", "A location remove {yard|lobby|dock}",
		"A {undo|undo|.wait}", "A rule edit hello cooldown:2s", "A {itemset disable kit|shower disable stall|patrol disable rounds|exit edit out entry:1,3}",
		"A {itemset enable kit|shower enable stall|patrol enable rounds|undo}", "A {shower list|exit show out|group remove team}", "A undo",
	},
	"switches": {
		"A feature disable {" + switchable + "}", "A .wait", "A feature enable {" + switchable + "}",
	},
	"requests": {"A .request", "A .request", "G .request", "A .request", "A .pay"},
	"garden":   {"G map teleport @G to xy:XY", "G door add gate xy:3,5 time:2s", "G door open gate", "R .cross", "G map walk @R to xy:XY", "G feature enable casino", "R roulette red 2", "R .cross"},
}

const switchable = "movement|doors|shower|travel|casino|hotseat|whisperer|patrols|outfits|locations|helpers|rules"

// junkWords take the place of a command's words.
var junkWords = []string{
	"", "@", "@0", "@-1", "@99999999999999999999", "-1", "0", "1e99", "9007199254740993", "xy:", "xy:40,40", "xy:-1,2", "rect:7,7,0,0", `"`, "“”",
	"key:", ":", "all", "here", "%s%n", "\u202e\x1b[2J", "😀", "time:0s", "for", "to", strings.Repeat("x", 300),
}

// junkSyncs are sent to the town as the events of junkEvents. None is well-formed.
var (
	junkEvents = []string{
		"ChatRoomSync", "ChatRoomSyncSingle", "ChatRoomSyncCharacter", "ChatRoomSyncMapData", "ChatRoomSyncMemberJoin", "ChatRoomSyncMemberLeave",
		"ChatRoomSyncRoomProperties", "ChatRoomSyncItem", "ChatRoomSyncPose", "ChatRoomMessage", "AccountBeep", "AccountQueryResult", "NoSuchEvent",
	}
	junkSyncs = []string{`null`, `7`, `[]`, `[[[[{}]]]]`, `{}`, `{"MemberNumber":"x","MapData":7}`, `{"Character":[null],"Sender":-1.5,"Item":[]}`}
)

type dice struct{ *rand.Rand }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

var choice = regexp.MustCompile(`\{[^{}]*\|[^{}]*\}`)

// choose settles each {a|b} of line. A rule's {member} stays.
func (d dice) choose(line string) string {
	return choice.ReplaceAllStringFunc(line, func(set string) string { return oneOf(d, strings.Split(set[1:len(set)-1], "|")...) })
}

// garble spoils one of a command's arguments, or adds one.
func (d dice) garble(text string) string {
	words := append(strings.Fields(text), "")
	words[max(d.IntN(len(words)), d.IntN(len(words)))] = oneOf(d, junkWords...)
	return strings.Join(words, " ")
}
