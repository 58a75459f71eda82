package outfits_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

func TestNobodyIsChangedWithoutConsent(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	s.say(s.admin, "outfit add @guest Beret1", "does not allow")
	s.say(s.admin, "outfit allow @guest", "only for themselves")
	s.say(s.admin, "itemset apply @guest uniform", "does not allow")
	if s.writes() != 0 {
		t.Errorf("%d writes", s.writes())
	}
	s.allow()
	s.Crash()
	s.Start()
	s.Wait(5 * time.Second)
	s.say(s.admin, "outfit add @guest beret1", "Done: add Hat Beret1.")
	s.wears("Beret1")
}

func TestConsentAndReleaseHoldInEveryRoom(t *testing.T) {
	s := newScene(t, actortest.Options{Configure: func(c *actors.Config) {
		lodge := c.Rooms[0]
		lodge.Key, lodge.Account, lodge.Settings.Name = "lodge", "porter", "lodge"
		c.Rooms = append(c.Rooms[:1:1], lodge)
	}})
	visit := func(room string) {
		s.do(s.guest.Leave())
		s.do(s.guest.Join(room))
	}
	visit("lodge")
	s.allow()
	visit(actortest.Room)
	s.say(s.admin, "outfit add @guest LeatherCollar", "Done")
	s.say(s.admin, "outfit lock @guest ItemNeck Metal", "Done")
	visit("lodge")
	s.say(s.guest, "outfit deny", "I won't")
	s.say(s.guest, "outfit release", "2 of 2 done")
	s.wears()
	visit(actortest.Room)
	s.say(s.admin, "outfit add @guest Beret1", "does not allow")
}

func TestDenyStopsQueuedPiecesWhileTheLogIsDown(t *testing.T) {
	for seed := range uint64(4) {
		s := newScene(t, actortest.Options{Seed: seed})
		s.saveUniform()
		s.allow()
		s.send(s.admin, "itemset apply @guest uniform")
		s.awaitFirstPiece()
		s.LogDown(true)
		s.Wait(5 * time.Second) // the second piece waits in the queue for its request to be durable
		s.send(s.guest, "outfit deny")
		s.Wait(time.Second)
		s.LogDown(false)
		s.hears(s.admin, "1 of 3 done", "2. Refused [no_consent]: add ClothOuter LabCoat", "3. Not tried: add Shoes Sneakers1")
		s.wears("Beret1")
		s.Crash()
		s.Start()
		s.Wait(5 * time.Second)
		s.say(s.guest, "outfit status", "I may not")
	}
}

func TestReleaseTakesOffOnlyWhatIsStillTheBots(t *testing.T) {
	for _, short := range []bool{false, true} {
		s := newScene(t, actortest.Options{})
		s.guest.Behave(bcsim.Behaviour{Minimises: short})
		s.do(s.guest.Wear(item("Glasses", "Glasses1", ""), item("ItemNeck", "LeatherCollar", "")))
		s.saveUniform()
		s.allow()
		s.say(s.admin, "itemset apply uniform @guest", "3 of 3 done")
		s.say(s.admin, "outfit recolor @guest Shoes #00ff00", "Done")
		s.say(s.admin, "outfit recolor @guest Glasses #00ff00", "Done")
		s.say(s.admin, "outfit lock @guest ItemNeck Combination combination:4821", "Done")
		s.do(s.guest.Wear(item("Hat", "Beret1", "#ff0000")))
		s.say(s.guest, "outfit deny", "/bot outfit release")
		s.Crash()
		s.do(s.guest.Wear(item("ClothOuter", "LabCoat", "#ff0000")))
		s.Start()
		s.Wait(5 * time.Second)
		s.say(s.guest, "outfit release", "2 of 3 done", "Refused [changed_since]: remove ClothOuter LabCoat")
		s.wears("Beret1", "Glasses1", "LabCoat", "LeatherCollar")
		s.say(s.guest, "outfit release", "nothing that I put on")
	}
}

func TestReleaseEndsASetUnderWay(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	s.allow()
	s.send(s.admin, "itemset apply @guest uniform")
	s.awaitWrite()
	s.say(s.guest, "outfit release", "1 of 1 done")
	s.wears()
}

func TestReleaseWorksAfterACrashAtAnyCommit(t *testing.T) {
	for n := 1; ; n++ {
		s := newScene(t, actortest.Options{})
		s.allow()
		s.CrashAfter(n)
		s.send(s.admin, "outfit add @guest Beret1")
		s.Wait(10 * time.Second)
		if s.Running() {
			s.CrashAfter(0)
			s.wears("Beret1")
			return
		}
		s.Start()
		s.Wait(5 * time.Second)
		s.say(s.guest, "outfit release")
		s.wears()
	}
}

func TestACorrectionIsReportedAndNeitherRepeatedNorUndone(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	s.allow()
	s.guest.Behave(bcsim.Behaviour{Reverts: true, CorrectionDelay: 100 * time.Millisecond})
	s.send(s.admin, "itemset apply @guest uniform")
	s.awaitFirstPiece()
	s.guest.Behave(bcsim.Behaviour{})
	s.hears(s.admin, "2 of 3 done", "1. Taken back: add Hat Beret1", "2. Done", "3. Done")
	s.wears("LabCoat", "Sneakers1")
	if got := s.logged("outfit.corrected"); len(got) != 1 || got[0].Get("group").Str != "Hat" || s.writes() != 3 {
		t.Errorf("corrections %v after %d writes", got, s.writes())
	}
}

func TestChangesToOneMemberTakeTurns(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	s.send(s.admin, "outfit add @guest Hat Bandana color:#112233 type=Flowers")
	s.send(s.admin, "outfit configure @guest hat type=circles")
	s.send(s.admin, "outfit recolor @guest hat #445566,Default")
	s.awaitWrite()
	s.Wait(1900 * time.Millisecond)
	if s.writes() != 1 {
		t.Errorf("%d writes while the first is watched", s.writes())
	}
	s.hears(s.admin, "Done: add", "Done: configure", "Done: recolor")
	if hat, _ := s.guest.Wearing("Hat"); gjson.GetBytes(hat.Property, "TypeRecord.typed").Int() != 1 || !strings.Contains(string(hat.Color), "#445566") {
		t.Errorf("the hat is %s %s", hat.Color, hat.Property)
	}
	s.say(s.admin, "outfit remove @guest Hat", "Done: remove Hat")
	s.say(s.admin, "outfit remove @guest Hat", "already_satisfied")
	s.wears()
}

func TestRefusalsNameTheirCheck(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	s.do(s.guest.BlockItem("Hat", "Beanie"))
	s.say(s.admin, "outfit add @guest Beanie", "unsatisfied [item_blocked]")
	s.say(s.admin, "outfit add @guest Hat Sombrero9", "unsupported [unknown_asset]")
	s.do(s.guest.Wear(item("ItemArms", "SomeModsSleeves", "")))
	s.say(s.admin, "outfit add @guest ClothOuter GhostCloak", "The check is unknown")
	s.do(s.guest.SetPermission(5))
	s.say(s.admin, "outfit add @guest Beret1", "unsatisfied [no_permission]")
	s.say(s.guest, "outfit add @guest Beret1", "Only a room admin")
	if s.writes() != 0 {
		t.Errorf("%d writes", s.writes())
	}
}

func TestTheServerIsAskedWhereItsGateIsUnknown(t *testing.T) {
	for allowed, want := range map[bool]string{true: "Done: add Hat Beret1", false: "unsatisfied [no_permission]"} {
		tn := actortest.New(t, actortest.Options{})
		tn.Enter(1)
		tn.Enter(2)
		guest := func(items string) json.RawMessage {
			return json.RawMessage(`{"SourceMemberNumber":1000,"Character":{"MemberNumber":2,"ID":"b","ItemPermission":9,"Appearance":[` + items + `]}}`)
		}
		tn.Sync("ChatRoomSyncSingle", guest(""))
		tn.Command(2, "outfit allow")
		tn.Command(1, "outfit add @2 Beret1")
		if sent := tn.Sent(); sent[len(sent)-1].Event != "ChatRoomAllowItem" {
			t.Fatalf("sent %v", sent)
		}
		tn.Sync("ChatRoomAllowItem", map[string]any{"MemberNumber": 2, "AllowItem": allowed})
		tn.Sync("ChatRoomSyncSingle", guest(`{"Group":"Hat","Name":"Beret1"}`))
		tn.Wait(3 * time.Second)
		if got := strings.Join(tn.Replies(1), "\n"); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func TestATimerLockExpiresAndItsSecretIsNeverRepeated(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	s.say(s.admin, "outfit add @guest LeatherCollar color:#abcdef", "Done")
	for _, args := range []string{"MARMOT Metal", "ItemNeck MARMOT", "ItemNeck Password MARMOT", "ItemNeck Metal password:MARMOT", "ItemNeck Timer time:MARMOT"} {
		s.say(s.admin, "outfit lock @guest "+args)
	}
	s.say(s.admin, "outfit lock @guest ItemNeck Timer time:1h", "5 minutes")
	s.say(s.admin, "outfit lock @guest ItemNeck TimerPassword time:1m remove-on-expiry password:marmot", "Done: lock ItemNeck with TimerPasswordPadlock")
	s.wears("LeatherCollar+TimerPasswordPadlock")
	s.Wait(time.Minute)
	s.wears()
	text := s.log() + strings.Join(s.Output(), "\n")
	for _, p := range s.Sent() {
		whisper, _ := p.Whisper()
		text += whisper //nolint:modernize // a few lines
	}
	for _, private := range []string{"marmot", "#abcdef"} {
		if strings.Contains(strings.ToLower(text), private) {
			t.Errorf("%s is in the log or in a reply", private)
		}
	}
}

func TestItemSetsAreVersionedAndJournaledPieceByPiece(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	s.say(s.admin, "itemset save uniform Hat,ClothOuter,Shoes", "like that already")
	s.do(s.admin.Wear(bc.Item{
		Group: "Hat", Name: "Bandana", Property: json.RawMessage(`{"TypeRecord":{"typed":2}}`),
		Craft: json.RawMessage(`{"Name":"Marmot","Description":"From a marmot"}`),
	}))
	s.say(s.admin, "itemset save uniform", "revision 2, 3 pieces")
	s.say(s.admin, "itemset show uniform", "Hat Bandana typed=Flowers")
	s.allow()
	s.do(s.guest.BlockItem("Shoes", "Sneakers1"))
	s.say(s.admin, "itemset apply @guest uniform", "revision 2", "2 of 3 done", "Refused [unsatisfied]: add Shoes Sneakers1")
	s.wears("Bandana", "LabCoat")
	pieces := 0
	for _, a := range actortest.Recorded[coreevent.ActionRequested](s.Town) {
		if strings.Contains(a.Summary, "item set uniform, revision 2, piece "+string(rune('1'+pieces))+" of 3") {
			pieces++
		}
	}
	if pieces != 3 || strings.Contains(strings.ToLower(s.log()), "marmot") {
		t.Errorf("%d pieces in the log, which must not hold crafted text:\n%s", pieces, s.log())
	}
	s.say(s.admin, "itemset remove uniform", "Removed")
	s.Stop()
	s.Start()
	s.Wait(5 * time.Second)
	s.say(s.admin, "itemset save uniform", "revision 3")
	s.say(s.admin, "itemset list", "uniform, revision 3")
}

func TestASetStopsWhenTheMemberLeaves(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	s.allow()
	s.send(s.admin, "itemset apply @guest uniform")
	s.awaitFirstPiece()
	s.guest.Leave()
	s.hears(s.admin, "1 of 3 done", "2. Refused [target_left]", "3. Not tried")
}

func TestOutfitsInChinese(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.saveUniform()
	s.do(s.admin.Update(map[string]any{"Language": "CN"}))
	s.say(s.admin, "itemset apply @guest uniform", "不允许更改装扮")
	s.say(s.guest, "允许换装", "现在我可以")
	s.do(s.guest.BlockItem("Hat", "Beret1"))
	s.say(s.admin, "itemset apply @guest uniform", "共 3 件，完成 2 件", "穿上 Hat Beret1", "对方禁用了 Beret1")
	s.Hears(s.guest.Number(), "让我更改了你的装扮")
	s.say(s.guest, "拒绝换装", "我不会", "可脱下")
	s.say(s.guest, "解除换装", "完成 2 件")
	s.wears()
}

func TestHelpOffersOutfitsOnlyWhereTheyAreUsed(t *testing.T) {
	s := newScene(t, actortest.Options{})
	offered := func() bool {
		s.Replies(s.guest.Number())
		s.send(s.guest, "help")
		s.Wait(5 * time.Second)
		return strings.Contains(s.Hears(s.guest.Number(), "help"), "outfit")
	}
	if offered() {
		t.Error("help offers outfits in a room without sets or showers")
	}
	if s.saveUniform(); !offered() {
		t.Error("help leaves outfits out of a room with a set")
	}
}
