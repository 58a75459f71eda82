package members_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
)

type object = map[string]any

// A scene is a room with the admin 1 and the members 2 and 3.
type scene struct {
	*actortest.Town
	t *testing.T
}

// newScene has a rule for each trigger. It tells the admin that trigger, the member's name and the text.
func newScene(t *testing.T, triggers ...string) scene {
	s := scene{actortest.New(t, actortest.Options{}), t}
	s.Enter(1)
	s.join(2, "")
	s.join(3, "")
	for i, on := range triggers {
		s.Expect(1, fmt.Sprintf(`rule add r%d on:"%s" do:"tell @1 %s|{member}|{text}"`, i, on, on), "Added")
	}
	return s
}

func character(n bc.MemberNumber, worn ...object) object {
	return object{"MemberNumber": n, "Name": map[bc.MemberNumber]string{2: "Ann", 3: "Bo", 4: "Cy"}[n], "Appearance": append(worn, object{"Group": "Eyes", "Name": "Eyes1"})}
}

func (s scene) join(n bc.MemberNumber, version string) {
	c := character(n)
	c["OnlineSharedSettings"] = object{"GameVersion": version}
	s.Sync("ChatRoomSyncMemberJoin", object{"SourceMemberNumber": n, "Character": c})
}

func (s scene) single(source bc.MemberNumber, c object) {
	s.Sync("ChatRoomSyncSingle", object{"SourceMemberNumber": source, "Character": c})
}

func (s scene) message(from bc.MemberNumber, as bc.ChatType, content string, dictionary ...object) {
	s.Sync("ChatRoomMessage", object{"Sender": from, "Type": as, "Content": content, "Dictionary": dictionary})
}

// fired waits two seconds, and checks all that the rules have told since the last check, in any order.
func (s scene) fired(want ...string) {
	s.t.Helper()
	s.Wait(2 * time.Second)
	if got := s.Replies(1); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		s.t.Errorf("the rules told %q, want %q", got, want)
	}
}

func TestAnArrivalWaitsForTheClient(t *testing.T) {
	s := newScene(t, "arrive", "depart", "item")
	s.join(4, "R131")
	s.Position(4, 20, 20)
	s.message(4, bc.Action, "ServerEnter")
	s.fired()
	s.single(4, character(4, object{"Group": "Hat", "Name": "Beret1"}))
	s.fired("arrive|Cy|")
	s.Wait(10 * time.Second)
	s.Leave(4)
	s.fired("depart|Cy|")

	s.join(4, "R131") // and gives no sign
	s.Wait(4 * time.Second)
	s.fired("arrive|Cy|")
	s.Leave(4)
	s.fired("depart|Cy|")

	s.join(4, "R131")
	s.Leave(4)
	s.Wait(10 * time.Second)
	s.fired("depart|Cy|")
}

func TestThoseWhomTheBotFindsHaveNotArrived(t *testing.T) {
	s := scene{actortest.New(t, actortest.Options{}), t}
	s.Enter(1)
	s.Expect(1, `rule add hi on:arrive do:"tell @1 hi"`, "Added")
	s.Expect(1, `rule add bye on:depart do:"tell @1 bye"`, "Added")
	s.Crash()
	s.Enter(2)
	s.Start()
	s.fired()
	s.Expect(1, "rule why hi @2", "did not see them join")
	s.Leave(2)
	s.fired("bye")
	s.Enter(2)
	s.fired("hi")
}

func TestAnActivityFiresForBothMembers(t *testing.T) {
	s := newScene(t, "activity", "activity wave, nod")
	act := func(from, to bc.MemberNumber, name string) {
		s.message(from, bc.Activity, "ChatOther-ItemHead-"+name, object{"SourceCharacter": from}, object{"TargetCharacter": to}, object{"ActivityName": name})
	}
	act(2, 2, "Nod")
	s.fired("activity|Ann|Nod", "activity wave, nod|Ann|Nod")
	act(2, 3, "Pet")
	s.fired("activity|Ann|Pet", "activity|Bo|Pet")
	act(2, actortest.Bot, "Pet")
	s.fired("activity|Ann|Pet")
	act(actortest.Bot, 2, "Pet")
	s.fired()
}

func TestItemsFireUnlessTheTownChangedThem(t *testing.T) {
	s := newScene(t, "item hat", "item Hat/beret1", "item Shoes")
	beret := object{"Group": "Hat", "Name": "Beret1"}
	s.Sync("ChatRoomSyncItem", object{"Source": 3, "Item": object{"Target": 2, "Group": "Hat", "Name": "Beret1"}})
	s.fired("item hat|Ann|Beret1", "item Hat/beret1|Ann|Beret1")
	s.single(2, character(2, beret))
	s.fired()
	s.single(2, character(2))
	s.fired("item hat|Ann|")

	s.single(actortest.Bot, character(2, beret))
	s.single(2, character(2)) // their client undoes it
	s.fired()
	s.Expect(1, "rule why r0", "answering a change of mine")
}

func TestPosesAndExpressionsFireWhenTheyChange(t *testing.T) {
	s := newScene(t, "pose", "pose kneel", "expression Eyes", "expression eyes/closed", "item")
	pose := func(poses ...string) { s.Sync("ChatRoomSyncPose", object{"MemberNumber": 2, "Pose": poses}) }
	pose("BaseUpper", "BaseLower")
	s.fired()
	pose("BaseUpper", "Kneel")
	s.fired("pose|Ann|Kneel", "pose kneel|Ann|Kneel")
	pose("Yoked", "Kneel")
	s.fired("pose|Ann|Yoked")

	show := func(name any) {
		s.Sync("ChatRoomSyncExpression", object{"MemberNumber": 2, "Group": "Eyes", "Name": name})
	}
	show("Closed")
	s.fired("expression Eyes|Ann|Closed", "expression eyes/closed|Ann|Closed")
	show("Closed")
	s.fired()
	show(nil)
	s.fired("expression Eyes|Ann|")
}

func TestDiceTellTheirResult(t *testing.T) {
	s := newScene(t, "dice", "dice 2d6 7", "dice d6", "dice heads")
	roll := func(kind, result string) {
		s.message(2, bc.Action, "ActionDice", object{"Tag": "DiceType", "Text": kind}, object{"Tag": "DiceResult", "Text": result})
	}
	roll("2D6", "2,5 = 7")
	s.fired("dice|Ann|2,5 = 7", "dice 2d6 7|Ann|2,5 = 7")
	roll("1D6", "4")
	s.fired("dice|Ann|4", "dice d6|Ann|4")
	roll("1D6", "anything I like")
	s.fired()
	s.message(2, bc.Action, "ActionCoin", object{"Tag": "CoinResult", "TextToLookUp": "Heads"})
	s.fired("dice|Ann|Heads", "dice heads|Ann|Heads")
}

func TestTyposAreRefused(t *testing.T) {
	s := newScene(t)
	for on, want := range map[string]string{
		"item Hatt":            "did you mean Hat?",
		"item Hat/Beret":       "did you mean Beret1?",
		"expression Eyse/Shut": "did you mean Eyes",
		"pose Kneal":           "no pose",
		"dice 2d6 13":          "from 2 to 12",
		"dice coin 3":          "Write that trigger like",
		"dice six":             "Write that trigger like",
		"arrive late":          "Write that trigger like",
	} {
		s.Expect(1, `rule add r on:"`+on+`" do:"say Hello."`, want)
	}
	s.Expect(1, "rule list", "no rules")
}
