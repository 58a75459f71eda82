package world

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// A ConditionForm describes one kind of [Condition], for help, the manual and the world file's schema.
type ConditionForm struct {
	// Name is the word that begins it. The form "variable" begins with a variable's key instead.
	Name string
	// Usage is an example, and Summary says when it holds.
	Usage, Summary string
}

// Texts returns its Usage and its Summary, for a member to read.
func (f ConditionForm) Texts() (usage, summary feature.Text) {
	k := cmp.Or(kindByWord[f.Name], comparison)
	return k.examples(), k.summary
}

// ConditionForms lists all that there are.
func ConditionForms() []ConditionForm {
	var all []ConditionForm
	for _, k := range kinds {
		all = append(all, ConditionForm{k.word, k.examples().String(), k.summary.String()})
	}
	return all
}

// A kind is the grammar and the meaning of a condition's first word.
type kind struct {
	word, usage            string
	summary                feature.Text
	name, detail, relation need
	// aboutRoom is set if it needs no member.
	aboutRoom bool
	// least and most bound the number.
	least, most int64
	// read, if set, checks the name and puts it in its usual form.
	read func(*Condition) error
	// uses, if it has a Kind, is the reference that the name makes.
	uses feature.Reference
	// check, if set, refuses a condition that names what the room or the game lacks.
	check  func(Condition, feature.Definitions) error
	decide func(Condition, Subject) Answer
}

// examples returns the usage, for a member to read.
func (k *kind) examples() feature.Text {
	if k.word == "variable" {
		return feature.Textf("%s or a flag's key", k.usage)
	} else if first, second, two := strings.Cut(k.usage, " or "); two {
		return feature.Textf("%s or %s", first, second)
	}
	return feature.Textf("%s", k.usage)
}

// A need says whether a kind of condition takes one part of the text form.
type need int

const (
	never need = iota
	may
	must
)

func (n need) allows(part string) bool { return n == may || (n == must) == (part != "") }

// checkedLocation is only Wanted because checkLocation refuses a missing one, with a suggestion.
var checkedLocation = feature.Reference{Kind: "location", Need: feature.Wanted}

// comparison is checked by checkComparison, which reads this list and so can't be named in it.
var comparison = &kind{
	word: "variable", usage: "finds<3, score>=-2, phase=night, phase!=day",
	summary: feature.Textf("The variable with that key compares so, or the flag is set."),
	uses:    feature.Reference{Kind: "variable", Need: feature.Wanted}, decide: compareVariable,
}

// kinds is the one list of conditions.
var kinds = []*kind{
	{word: "admin", usage: "admin", summary: feature.Textf("The member is a room admin."), decide: admin},
	{word: "owner", usage: "owner", summary: feature.Textf("The member has an owner."), decide: owner},
	{word: "lover", usage: "lover", summary: feature.Textf("The member has a lover."), decide: lover},
	{word: "consents", usage: "consents", summary: feature.Textf("The member has said !outfit allow."), decide: consents},
	{
		word: "group", usage: "group:vip", summary: feature.Textf("The member is in that group."),
		name: must, uses: feature.Reference{Kind: "group", Need: feature.Wanted}, decide: group,
	},
	{
		word: "in", usage: "in:vault", summary: feature.Textf("The member is in that location."),
		name: must, uses: checkedLocation, check: checkLocation, decide: inLocation,
	},
	{word: "key", usage: "key:gold", summary: feature.Textf("The member has that map key."), name: must, read: readMapKey, decide: hasMapKey},
	{word: "title", usage: "title:Magician", summary: feature.Textf("The member has that title."), name: must, decide: title},
	{word: "pose", usage: "pose:Kneel", summary: feature.Textf("The member has chosen that pose."), name: must, check: inGame(Condition.isPose), decide: pose},
	{
		word: "reputation", usage: "reputation:Dominant>=50", summary: feature.Textf("The member's reputation compares so."),
		name: must, relation: must, least: -100, most: 100, decide: reputation,
	},
	{word: "arousal", usage: "arousal<30", summary: feature.Textf("The member's meter compares so."), relation: must, most: 100, decide: arousal},
	{word: "credits", usage: "credits>=10", summary: feature.Textf("The member's credits compare so."), relation: must, most: events.MaxCredits, decide: credits},
	{
		word: "expression", usage: "expression:Eyes/Closed", summary: feature.Textf("The member shows that expression."),
		name: must, detail: must, check: inGame(Condition.isGroup), decide: anyItem(shows, Condition.isGroup),
	},
	{
		word: "wears", usage: "wears:Hat or wears:Hat/Beret1", summary: feature.Textf("The member wears something in that group, or that item."),
		name: must, detail: may, check: inGame(Condition.isItem), decide: anyItem(named, Condition.isItem),
	},
	{
		word: "lock", usage: "lock or lock:ItemArms", summary: feature.Textf("The member wears a lock, anywhere or in that group."),
		name: may, check: inGame(Condition.isGroup), decide: anyItem(locked, Condition.isGroup),
	},
	{
		word: "timer", usage: "timer or timer:ItemArms", summary: feature.Textf("The member wears an item with a timer, anywhere or in that group."),
		name: may, check: inGame(Condition.isGroup), decide: anyItem(timed, Condition.isGroup),
	},
	comparison,
	{
		word: "occupied", usage: "occupied:vault", summary: feature.Textf("A member is in that location."),
		aboutRoom: true, uses: feature.Reference{Kind: "location"}, decide: occupied,
	},
	// This one is read as "not occupied".
	{word: "empty", usage: "empty:vault", summary: feature.Textf("No member is in that location.")},
	{
		word: "count", usage: "count:vault>=3", summary: feature.Textf("The number of members in that location compares so."),
		aboutRoom: true, name: must, relation: must, most: 1000, uses: checkedLocation, check: checkLocation, decide: count,
	},
	{word: "open", usage: "open:gate", summary: feature.Textf("That door is open."), aboutRoom: true, uses: feature.Reference{Kind: "door"}, decide: doorOpen},
	{word: "time", usage: "time:22:00-06:00", summary: feature.Textf("It is between those times, in UTC."), aboutRoom: true, decide: timeOfDay},
	{word: "chance", usage: "chance:30", summary: feature.Textf("By chance, that many times in 100."), aboutRoom: true, name: must, read: readChance, decide: chance},
}

// kindByWord has the kinds that begin with their word.
var kindByWord = func() map[string]*kind {
	all := map[string]*kind{}
	for _, k := range kinds {
		if k != comparison {
			all[k.word] = k
		}
	}
	return all
}()

func conditionWords() []string { return slices.Sorted(maps.Keys(kindByWord)) }
