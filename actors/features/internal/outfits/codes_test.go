package outfits_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// codeOf returns the outfit code for items, which are JSON.
func codeOf(t *testing.T, items ...string) string {
	t.Helper()
	var list []bc.Item
	if err := json.Unmarshal([]byte("["+strings.Join(items, ",")+"]"), &list); err != nil {
		t.Fatal(err)
	}
	code, err := appearance.WriteCode(list)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

const (
	codedHat  = `{"Group":"Hat","Name":"Bandana","Color":"#336699","Property":{"TypeRecord":{"typed":1}}}`
	codedSign = `{"Group":"ItemMisc","Name":"WoodenSign","Property":{"Text":"Marmot"},"Craft":{"Name":"Marmot sign","Description":"Oak"}}`
	codedHair = `{"Group":"HairFront","Name":"HairFront1"}`
)

func TestACodeKeepsClothesAndItemsAndLeavesTheBodyAlone(t *testing.T) {
	s := newScene(t, actortest.Options{})
	s.allow()
	code := codeOf(t, codedHair, codedHat, codedSign)
	s.say(s.guest, "itemset import kit "+code, "admin")
	s.say(s.admin, "itemset import kit "+code, "revision 1, 2 pieces", "Left out the body", "HairFront")
	s.say(s.admin, "itemset apply @guest kit", "2 of 2 done")
	s.wears("Bandana", "WoodenSign")

	hat, _ := s.guest.Wearing("Hat")
	sign, _ := s.guest.Wearing("ItemMisc")
	got := fmt.Sprint(gjson.ParseBytes(hat.Color).Array()[0], " ", gjson.GetBytes(hat.Property, "TypeRecord.typed"), " ",
		gjson.GetBytes(sign.Property, "Text"), " ", gjson.GetBytes(sign.Craft, "[Name,Description]"))
	if want := `#336699 1 Marmot ["Marmot sign","Oak"]`; got != want {
		t.Errorf("the guest got %s, want %s", got, want)
	}
	if log := s.log(); strings.Contains(log, "Marmot") || strings.Contains(log, code[:40]) {
		t.Errorf("the log holds private text:\n%s", log)
	}
}

func TestAnImportSaysWhatItLeftOutAndWhy(t *testing.T) {
	s := newScene(t, actortest.Options{})
	for _, tt := range []struct{ item, want string }{
		{`{"Group":"Hat_Mod","Name":"Crown"}`, "no such group"},
		{`{"Group":"Shoes","Name":"SevenLeagueBoots"}`, "Left out Shoes"},
		{`{"Group":"ItemScript","Name":"Script"}`, "it is a script"},
		{`{"Group":"Hat","Name":"Beret1"}`, "another piece in that group"},
		{`{"Group":"Shoes","Name":"Sneakers1","Color":"#12"}`, "is no colour"},
		{`{"Group":"ItemNeck","Name":"LeatherCollar","Property":{"LockedBy":"PasswordPadlock","Password":"TULIP"}}`, "its lock needs a secret"},
		{`{"Group":"ItemMisc","Name":"WoodenSign","Property":{"Text":"Far too long for any sign"}}`, "can't be written"},
	} {
		s.say(s.admin, "itemset import kit "+codeOf(t, codedHat, tt.item), "item set kit", tt.want)
	}
	s.say(s.admin, "itemset import kit "+codeOf(t, `{"Group":"Hat","Name":"Bandana","Property":{"TypeRecord":{"typed":77}}}`), "lacks its choice")
	s.say(s.admin, "itemset import old "+codeOf(t, `{"Group":"Hat","Name":"Bandana","Property":{"Type":"Flowers"}}`), "1 piece")
	s.say(s.admin, "itemset show old", "=Flowers")
}

func TestABadCodeLeavesTheSetAsItWas(t *testing.T) {
	s := newScene(t, actortest.Options{})
	code := codeOf(t, codedHat, codedSign)
	s.say(s.admin, "itemset import kit "+code, "revision 1")
	s.say(s.admin, "itemset import kit "+code[:100], "cut short", "veratown itemset import kit FILE")
	s.say(s.admin, "itemset import kit my best one!", "no outfit code")
	s.say(s.admin, "itemset import kit "+codeOf(t, codedHair), "no clothes or items", "HairFront")
	s.say(s.admin, "itemset import "+code+" kit", "key before the code")
	s.say(s.admin, "itemset show kit", "revision 1, 2 pieces")
}

func TestAnExportedCodeImportsAsTheSameSet(t *testing.T) {
	s := newScene(t, actortest.Options{})
	collar := `{"Group":"ItemNeck","Name":"LeatherCollar","Property":{"LockedBy":"MetalPadlock","OverridePriority":9}}`
	s.say(s.admin, "itemset import kit "+codeOf(t, codedHat, codedSign, collar), "3 pieces")
	s.say(s.admin, "itemset show kit", "lock:MetalPadlock", "priority:9")
	s.send(s.admin, "itemset export kit")
	s.Wait(5 * time.Second)
	code := regexp.MustCompile(`N[\w+/=]{100,}`).FindString(fmt.Sprint(s.Replies(s.admin.Number())))
	s.say(s.admin, "itemset import kit "+code, "Nothing changed")

	s.do(s.admin.Wear(item("Hat", "Beret1", "")))
	s.say(s.admin, "itemset save barefoot Hat Shoes", "2 pieces")
	s.say(s.admin, "itemset export barefoot", "as a code", "Left out Shoes: a code can't say to empty a group")
}

func TestACodeThatWouldNotFitAMessageIsNotSent(t *testing.T) {
	s := newScene(t, actortest.Options{})
	var noise []byte
	for range 40 {
		noise = fmt.Appendf(noise, "%x", sha256.Sum256(noise))
	}
	s.do(s.admin.Wear(bc.Item{Group: "Hat", Name: "Beret1", Property: json.RawMessage(`{"Pattern":"` + string(noise) + `"}`)}))
	s.say(s.admin, "itemset save big", "1 piece")
	s.say(s.admin, "itemset export big", "too long for one message", "veratown itemset export big")
}

func TestAnImportAnswersInChinese(t *testing.T) {
	tn := actortest.New(t, actortest.Options{})
	tn.Set("Language", "CN")
	tn.Join(1, 0, 0)
	tn.Expect(1, "itemset import kit "+codeOf(t, codedHair, codedHat), "已略去身体部分", "HairFront")
	tn.Expect(1, "itemset import kit 你好", "这不是服装代码")
}
