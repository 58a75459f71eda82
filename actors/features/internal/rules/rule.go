package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/internal/typing"
)

const (
	maxWhisper  = 500
	maxWords    = 200
	maxCooldown = feature.Duration(365 * 24 * time.Hour)
)

// A rule says what happens on a trigger, or while some conditions hold.
type rule struct {
	Key   string `json:"key" arg:"key"`
	On    string `json:"on,omitempty" arg:"on,option" usage:"\"<trigger>\"" help:"What sets it off, such as \"enter hall\"." title:"When" form:"trigger"`
	While whiles `json:"while,omitempty" arg:"while,option" usage:"<condition> …" help:"In place of a trigger: conditions that must all come to hold."`

	// Location, Whisper, ItemSet, Grant and Take are the short form of an entry rule.
	Location string  `json:"location,omitempty" arg:"at,option" also:"location in" usage:"<location>" help:"Short for on:\"enter <location>\". The default is the location with the rule's own key." form:"key:location"`
	Whisper  whisper `json:"whisper,omitempty" arg:"whisper,option" also:"say" usage:"\"<text>\"" help:"What a member who enters the location is told."`
	// Whispers are the whisper in other languages.
	Whispers []feature.Variant `json:"whispers,omitempty" arg:"whispers,option" usage:"<language>:\"<text>\" …" help:"The whisper in other languages, each with its code and a colon before it."`
	ItemSet  string            `json:"itemset,omitempty" arg:"itemset,option" usage:"<key>" title:"Item set" form:"key:itemset" help:"What is put on a member who enters the location."`
	Grant    grid.Keys         `json:"grant,omitempty" arg:"grant,option" also:"give" usage:"<map key>" title:"Give keys" help:"Map keys that they get."`
	Take     grid.Keys         `json:"take,omitempty" arg:"take,option" usage:"<map key>" title:"Take keys" help:"Map keys that they lose."`

	If       world.Conditions `json:"if,omitempty" arg:"if,option" usage:"<condition> | unless:<condition> …" title:"Only if" help:"All must hold."`
	Cooldown feature.Duration `json:"cooldown,omitempty" arg:"cooldown,option" help:"How long it rests for a member after it has fired."`
	Again    string           `json:"again,omitempty" arg:"again,option" oneof:"ignore restart queue" help:"What a second trigger does during a member's run." default:"ignore"`
	Help     string           `json:"help,omitempty" arg:"help,option" usage:"\"<text>\"" help:"What !help says of its command. It may be written en:\"…\" cn:\"…\"."`

	Do      steps `json:"do,omitempty" arg:"do,option" usage:"\"<step>\" …" title:"Then" help:"The steps, in order."`
	Else    steps `json:"else,omitempty" arg:"else,option" usage:"\"<step>\" …" help:"The steps for when a condition or a step fails." title:"Otherwise"`
	Finally steps `json:"finally,omitempty" arg:"finally,option" usage:"\"<step>\" …" help:"The steps for when a run ends, in whatever way."`

	Disabled bool `json:"disabled,omitempty"`
}

// whiles are conditions that are each written after "while:".
type whiles world.Conditions

func (w *whiles) Read(ctx feature.Context, by feature.Caller, value string) error {
	return (*world.Conditions)(w).Read(ctx, by, cmp.Or(value, "none"))
}

func (r rule) hasSteps() bool { return len(r.Do)+len(r.Else)+len(r.Finally) > 0 }

// A whisper is a rule's text. One from a command is put on one line; one from a file is kept as it is.
type whisper string

func (w *whisper) Read(_ feature.Context, _ feature.Caller, text string) error {
	*w = whisper(feature.Plain(text))
	return nil
}

func (rule) Kind() string { return "rule" }

// Tidy puts a rule that has no trigger at the location with its own key.
func (r rule) Tidy() feature.Definition {
	r.On, r.Help = typing.Plain(r.On), feature.Plain(r.Help)
	if r.On == "" && len(r.While) == 0 {
		r.Location = cmp.Or(r.Location, r.Key)
	}
	// An empty list is no list, as it is once the rule is stored.
	r.While, r.Do = append(whiles(nil), r.While...), append(steps(nil), r.Do...)
	r.Else, r.Finally = append(steps(nil), r.Else...), append(steps(nil), r.Finally...)
	r.Whispers = append([]feature.Variant(nil), slices.DeleteFunc(slices.Clone(r.Whispers), func(v feature.Variant) bool { return v.Text == "" })...)
	if r.Again == "ignore" {
		r.Again = ""
	}
	return r
}

func (r rule) Validate() error {
	short := strings.TrimSpace(string(r.Whisper)) != "" || r.ItemSet != "" || r.Grant|r.Take != 0
	switch {
	case !short && !r.hasSteps():
		return feature.At("do", feature.Mistakef("The rule does nothing. Give it steps with do:, or a whisper, an itemset, or a key to grant or take."))
	case r.On != "" && (r.Location != "" || len(r.While) > 0), r.Location != "" && len(r.While) > 0:
		return feature.At("on", feature.Mistakef(`A rule has only one of on:, while: and a location. To drop one in an edit, write it like at:"".`))
	case r.Whispers != nil && r.Whisper == "":
		return feature.At("whispers", feature.Mistakef("whispers: translates a whisper, and the rule has none. To drop a language in an edit, write it like whispers:cn:."))
	case short && r.Location == "":
		return feature.At("location", feature.Mistakef("A whisper, an itemset, grant and take are for a rule with a location. With on: or while:, write steps with do:."))
	case longest(string(r.Whisper), r.Whispers) > maxWhisper:
		return feature.At("whisper", feature.Mistakef("A whisper has at most %d characters.", maxWhisper))
	case utf8.RuneCountInString(r.On) > maxWords || longest("", r.summaries()) > maxWords:
		return feature.Mistakef("A trigger and a help text have at most %d characters.", maxWords)
	case r.Grant&r.Take != 0:
		return feature.At("take", feature.Mistakef("A rule can't both grant and take %s.", r.Grant&r.Take))
	case r.Cooldown < 0 || r.Cooldown > maxCooldown || r.Cooldown%feature.Duration(time.Second) != 0:
		return feature.At("cooldown", feature.Mistakef("A cooldown is a time such as 30s, 10m, 2h or 1d12h, up to 365d."))
	case r.Again != "" && r.Again != "restart" && r.Again != "queue":
		return fault("again", "", feature.Mistakef("Again is ignore, restart or queue, not %s.", feature.Quote(r.Again)))
	case r.Location != "" && !typing.IsKey(r.Location):
		return feature.At("location", feature.Mistakef("%s can't be the key of a location.", feature.Quote(r.Location)))
	case r.ItemSet != "" && !typing.IsKey(r.ItemSet):
		return feature.At("itemset", feature.Mistakef("%s can't be the key of an item set.", feature.Quote(r.ItemSet)))
	case slices.ContainsFunc(r.While, func(c world.Condition) bool {
		return strings.HasPrefix(strings.TrimPrefix(c.String(), "not "), "chance:")
	}):
		return fault("while", "", feature.Mistakef("A chance can't go on holding. Put it under if:."))
	}
	return cmp.Or(
		feature.At("whispers", feature.CheckVariants(r.Whispers)), feature.At("help", feature.CheckVariants(r.summaries())),
		feature.At("if", r.If.Validate()), feature.At("while", world.Conditions(r.While).Validate()),
	)
}

// longest returns the characters of the longest of some texts.
func longest(text string, others []feature.Variant) int {
	n := utf8.RuneCountInString(text)
	for _, v := range others {
		n = max(n, utf8.RuneCountInString(v.Text))
	}
	return n
}

func (r rule) Check(in feature.Definitions) error {
	conditions := cmp.Or(feature.At("if", r.If.Check(in)), feature.At("while", world.Conditions(r.While).Check(in)))
	if err := cmp.Or(conditions, r.checkShortRights(scopeOf(in, r.Key))); err != nil || !r.hasSteps() {
		return err
	}
	p, err := compile(in, r)
	if err != nil {
		return err
	}
	return p.check(in)
}

func (r rule) References() (all []feature.Reference) {
	if r.Location != "" {
		all = append(all, feature.Reference{Kind: "location", Key: r.Location})
	}
	if r.ItemSet != "" {
		all = append(all, feature.Reference{Kind: "itemset", Key: r.ItemSet, Need: feature.Wanted})
	}
	return slices.Concat(all, r.If.References(), world.Conditions(r.While).References())
}

// shortForm describes what the short form does, and cuts a long whisper short.
func (r rule) shortForm() (parts []feature.Text) {
	add := func(present bool, text feature.Text) {
		if present {
			parts = append(parts, text)
		}
	}
	add(r.Whisper != "", feature.Textf("whisper %s", feature.Quote(string(r.Whisper))))
	add(r.ItemSet != "", feature.Textf("apply item set %s", r.ItemSet))
	add(r.Grant != 0, feature.Textf("grant key %s", r.Grant))
	add(r.Take != 0, feature.Textf("take key %s", r.Take))
	return parts
}

// outline has a line for each of its steps.
func (r rule) outline() []string {
	return slices.Concat(r.Do.outline(partDo), r.Else.outline(partElse), r.Finally.outline(partFinally))
}

func (r rule) String() string { return r.Text().String() }

// Text describes it in one line.
func (r rule) Text() feature.Text {
	parts := r.shortForm()
	add := func(present bool, text feature.Text) {
		if present {
			parts = append(parts, text)
		}
	}
	count := len(r.outline())
	add(count > 0, feature.Count(count, "%d step", "%d steps"))
	add(len(r.If) > 0, feature.Textf("if %s", r.If.String()))
	add(r.Cooldown > 0, feature.Textf("cooldown %s", r.Cooldown))
	add(r.Again != "", feature.Textf("again %s", r.Again))
	add(r.Disabled, feature.Textf("disabled"))
	switch {
	case r.On != "":
		return feature.Textf("%s on %s: %s", r.Key, r.On, parts)
	case len(r.While) > 0:
		return feature.Textf("%s while %s: %s", r.Key, world.Conditions(r.While).String(), parts)
	}
	return feature.Textf("%s at %s: %s", r.Key, r.Location, parts)
}
