package api

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events/memlog"
)

const rowsPath = prefix + "/activity"

// expel has n leave after the line by which BC announces a kick or a ban.
func expel(tn *actortest.Town, line string, n, admin bc.MemberNumber) {
	tn.Sync("ChatRoomMessage", object{"Sender": n, "Type": "Action", "Content": line, "Dictionary": []object{
		{"Tag": "SourceCharacter", "MemberNumber": admin}, {"Tag": "TargetCharacterName", "MemberNumber": n},
	}})
	tn.Leave(n)
}

// joinAsBob brings in a member who has a name of their own.
func joinAsBob(tn *actortest.Town, n bc.MemberNumber) {
	tn.Enter(n)
	tn.Sync("ChatRoomSyncCharacter", object{"SourceMemberNumber": n, "Character": object{"MemberNumber": n, "ID": "bob", "Name": "Bob"}})
	tn.Position(n, 20, 20)
}

func journalRows(t *testing.T, tn *actortest.Town, c *client) {
	tn.Obey(200 * time.Millisecond)
	joinAsBob(tn, 12)
	tn.Wait(time.Minute)
	since := fmt.Sprintf("%s?after=%d", rowsPath, len(tn.Events()))
	tn.Command(1, "map walk @2 to xy:15,5")
	c.get(since).want("items.#.outcome", `["running"]`, "items.0.results", `["#2 is being walked from 3,5 to 15,5."]`)
	tn.Wait(20 * time.Second)
	tn.Command(1, "map teleport @12 to xy:9,9")
	tn.Wait(5 * time.Second)
	tn.Command(2, "map teleport @12 to xy:1,1")
	for x := range 3 {
		tn.Position(12, 10+x, 9)
	}
	tn.Wait(10 * time.Minute)
	expel(tn, "ServerKick", 12, 1)
	tn.Wait(time.Second)

	c.get(prefix+"/journal?kind=session.probe&limit=1").want("items.#", "1")
	all := c.get(since).want(
		"items.#.title", `["#12 was kicked by #1.","#12 went to 12,9.","map teleport","map teleport","map walk"]`,
		"items.#.about", `["kick","move","command","command","command"]`, "items.#.who", `["#1","#12","#2","#1","#1"]`,
		"items.#.outcome", `["refused","done","done"]`, "items.2.reason", `"unauthorized"`, "items.1.action_count", "3",
		"items.3.results", `["Teleported #12 from 20,20 to 9,9."]`, "items.4.results", `["Walked #2 from 3,5 to 15,5, in 12 steps."]`,
		`items.4.actions.#(text%"step*")#|#`, "12",
	)
	c.get(plaza+"/at/"+all.Get("items.3.moment").Raw).want("members.#(number=12).tile", "[9,9]")
	c.get(prefix+"/explain/"+all.Get("items.4.actions.3.position").Raw).want("rows", "["+all.Get("items.4").Raw+"]")

	positions := c.all(since+"&limit=1", "@this", "position")
	for filter, want := range map[string][]int{
		"search=TELEPORT": {2, 3}, "search=" + url.QueryEscape("\u2068Bob\u2069 #12"): {0, 1, 3}, "search=bob": {0, 1, 3},
		"search=%231": {0, 3, 4}, "search=!map+refused": {2}, "search=nothing": {}, "member=2": {2, 4}, "about=move&member=12": {1, 3},
		"about=move&member=1": {}, "about=kick": {0}, "outcome=refused": {2}, "room=yard": {},
	} {
		got := c.all(since+"&"+filter, "@this", "position")
		if want := each(want, func(i int) string { return positions[i] }); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", filter, got, want)
		}
	}
	for _, bad := range []string{"about=x", "outcome=x", "search=" + strings.Repeat("x", maxSearch+1), "order=asc"} {
		c.do(400, "GET", rowsPath+"?"+bad, "")
	}

	tn.Command(1, "say The lights dim.")
	c.get(rowsPath+"?limit=1").want("items.0.actions.0.text", `"narrate something to the room"`)
}

func visitors(t *testing.T, tn *actortest.Town, c *client) {
	joinAsBob(tn, 3)
	for _, line := range []string{"var define finds", "var define motto type:text", "var define round per:room", "var set finds @3 4"} {
		tn.Command(1, line)
		tn.Wait(time.Second)
	}
	tn.Leave(3)
	tn.Wait(time.Second)
	c.get(prefix+"/visitors?search=BO").want("items.#.member", "[3]", "items.0.room", "")
	c.get(prefix+"/visitors?search=%232").want("items.0.member", "2", "items.0.room", `"plaza"`, "items.0.tile", "[3,5]")
	c.get(prefix+"/visitors?limit=2").want("items.#", "2")
	const ask = `{"command":"var of","args":{"member":3}}`
	c.do(200, "POST", do, ask).want("result.values.#.[key,value]", `[["finds","4"],["motto",""]]`)
	c.auditor().do(403, "POST", do, ask)
	if got := c.get(rowsPath + "?limit=1").Get("items.0.title").Str; got != "#3 left." {
		t.Errorf("reading variables has left the row %q", got)
	}
}

func TestAReadOnlyTokenLearnsNoVariable(t *testing.T) {
	tn, c := newTown(t)
	for _, line := range []string{
		"var define role type:text", "var set role @2 wolf", "var define word type:text per:room", "var set word wolf",
		`rule add r on:"command me" if:role=wolf do:"tell {member} You are {role}."`,
	} {
		tn.Command(1, line)
		tn.Wait(time.Second)
	}
	for _, line := range []string{"var list", "var read role", "var of @2", "rule show r @2", "rule try r @2"} {
		ask := string(jsonOf(object{"command": line}))
		if got := c.do(200, "POST", do, ask).Get("text").Str; !strings.Contains(got, "wolf") {
			t.Errorf("%s says %q", line, got)
		}
		c.auditor().do(403, "POST", do, ask)
	}
	c.auditor().do(403, "POST", do, `{"command":"rule runs r"}`)
}

func TestACommandThatIsMistypedOrOffHasARow(t *testing.T) {
	tn, c := newTown(t)
	tn.Command(1, "feature disable doors")
	tn.Wait(time.Second)
	since := fmt.Sprintf("?after=%d", len(tn.Events()))
	tn.Say(2, bc.Whisper, "!cdoe hunter2")
	tn.Say(2, bc.Whisper, "!code hunter2")
	tn.Wait(5 * time.Second)
	c.do(422, "POST", do, `{"command":"hunter2"}`)
	c.do(409, "POST", do, `{"command":"door open hunter2"}`)
	// Neither a read nor a read-only token adds to the log.
	c.do(409, "POST", do, `{"command":"door list"}`)
	c.auditor().do(422, "POST", do, `{"command":"hunter2"}`)
	tn.Wait(time.Second)
	c.get(rowsPath+since).want("items.#.title", `["door open","(unknown)","code","(unknown)"]`, "items.3.who", `"#2"`,
		"items.#.reason", `["feature off","unknown command","feature off","unknown command"]`, `items.#(outcome=="refused")#|#`, "4")
	if got := c.get(prefix + "/events" + since).Raw; strings.Contains(got, "hunter") || strings.Contains(got, "cdoe") {
		t.Errorf("the log has %s", got)
	}
}

func TestOnlyAnAdminsKickJustBeforeALeaveCounts(t *testing.T) {
	tn, c := newTown(t)
	for _, n := range []bc.MemberNumber{3, 4, 5} {
		tn.Enter(n)
	}
	expel(tn, "ServerBan", 3, 1)
	expel(tn, "ServerKick", 4, 2)
	tn.Sync("ChatRoomMessage", object{"Sender": 5, "Type": "Action", "Content": "ServerKick", "Dictionary": []object{{"Tag": "SourceCharacter", "MemberNumber": 1}}})
	tn.Say(5, bc.Whisper, "still here")
	tn.Leave(5)
	tn.Wait(time.Second)
	c.get(prefix+"/events?type=member.left").want("items.#.text", `["#3 was banned by #1.","#4 left.","#5 left."]`)
}

func TestACancelledWalkEndsInBothRows(t *testing.T) {
	tn, c := newTown(t)
	tn.Obey(200 * time.Millisecond)
	tn.Command(1, "map walk @2 to xy:30,5")
	tn.Wait(2 * time.Second)
	tn.Command(1, "map cancel @2")
	tn.Wait(5 * time.Second)
	c.get(rowsPath+"?about=command").want("items.#.title", `["map cancel","map walk"]`, "items.#.outcome", `["done","stopped"]`,
		"items.1.reason", `"cancelled"`, "items.0.members", "[1,2]")
}

func TestADayOver30DaysBackIsFound(t *testing.T) {
	tn, c := newTown(t)
	day := tn.Now().UTC().Add(-time.Hour)
	tn.Command(1, "credits grant @2 5")
	tn.Wait(time.Second)
	tn.JumpClock(40 * 24 * time.Hour)
	tn.Wait(time.Minute)
	tn.Command(1, "credits grant @2 6")
	tn.Wait(time.Second)
	c.get(rowsPath+"?search=grant&since="+day.Format(time.RFC3339)+"&until="+day.AddDate(0, 0, 1).Format(time.RFC3339)).
		want("items.#.results", `[["#2 was granted 5 credits: by admin #1."]]`)
}

func TestRowsAreTheSameInAnyWindow(t *testing.T) {
	log := memlog.New()
	c := generated(t, log, 3500)
	head, err := log.Head(t.Context())
	must(t, err)
	book := newRowBook(c.cfg.Catalog, 1, head.Position)
	for e, err := range log.Read(t.Context(), 1) {
		must(t, err)
		book.add(e)
	}
	want := each(book.finish(head.Position), func(row *activityRow) string { return string(jsonOf(row)) })
	slices.Reverse(want)
	if got := c.all(fmt.Sprint(rowsPath, "?limit=", len(want)/5), "@this", "@this"); !slices.Equal(got, want) {
		t.Errorf("the pages have %d rows, which differ from the %d of one pass", len(got), len(want))
	}
}
