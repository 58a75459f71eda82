package variables

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// A variable is given by its key.
type variable struct{ world.Variable }

func (v *variable) Read(ctx feature.Context, _ feature.Caller, key string) (err error) {
	v.Variable, err = world.FindVariable(ctx.Definitions(), key)
	return err
}

// inStep refuses a step whose key was a placeholder, and so has not been read.
func (v variable) inStep() error {
	if v.Key == "" {
		return feature.Mistakef("Write the variable's key itself, without braces.")
	}
	return nil
}

// allowsMember refuses a member for a variable of the room.
func (v variable) allowsMember(given bool) error {
	if given && v.Per == "room" {
		return feature.Mistakef("Variable %s belongs to the room, so it takes no member.", v.Key)
	}
	return nil
}

// An assignment is the arguments of "var set".
type assignment struct {
	Variable variable        `arg:"key" form:"key:variable"`
	Member   bc.MemberNumber `arg:"member,optional" help:"Whose value it is, unless the variable is the room's."`
	Value    string          `arg:"value,rest" help:"A number, a text, or yes or no."`
}

func (a assignment) Check(feature.Definitions) error {
	if err := a.checkMember(a.Member != 0); err != nil {
		return err
	}
	_, err := a.Variable.Parse(a.Value)
	return err
}

func (a assignment) checkMember(given bool) error {
	switch v := a.Variable; {
	case !given && v.Per == "member":
		return feature.Mistakef("Each member has their own %s. Give the member, as @<member> or in a rule {member}, and then the value.", v.Key)
	case given && v.Per == "room" && v.Type == "text":
		return feature.Mistakef("Variable %s belongs to the room, so it takes no member. Put a text that begins with one in quotes.", v.Key)
	}
	return a.Variable.allowsMember(given)
}

var placeholder = regexp.MustCompile(`\{[^{}]+\}`)

// CheckWritten finds what is wrong with a step whatever its placeholders will hold.
func (a assignment) CheckWritten(in feature.Definitions, written map[string]string) error {
	if err := cmp.Or(a.Variable.inStep(), a.checkMember(written["member"] != "")); err != nil || a.Variable.Type == "text" {
		return err
	}
	// Each placeholder stands for a value of its type. A text may turn out to be anything.
	sample := placeholder.ReplaceAllStringFunc(written["value"], func(found string) string {
		switch source, _ := feature.Get[world.Variable](in, found[1:len(found)-1]); {
		case source.Type == "number":
			return "1"
		case source.Type == "flag":
			return "yes"
		case strings.EqualFold(found, "{member}"):
			return found
		case a.Variable.Type == "flag":
			return "yes"
		}
		return "1"
	})
	if _, err := a.Variable.Parse(sample); err != nil {
		_, err = a.Variable.Parse(written["value"]) // this refusal quotes what the admin wrote
		return err
	}
	return nil
}

// An addition is the arguments of "var add".
type addition struct{ assignment }

func (a addition) Check(in feature.Definitions) error {
	return cmp.Or(a.checkType(), a.assignment.Check(in))
}

func (a addition) CheckWritten(in feature.Definitions, written map[string]string) error {
	return cmp.Or(a.Variable.inStep(), a.checkType(), a.assignment.CheckWritten(in, written))
}

func (a addition) checkType() error {
	if v := a.Variable; v.Type != "number" {
		return feature.Mistakef("Variable %s is a %s, and only a number can be added to. Use var set.", v.Key, v.Type)
	}
	return nil
}

// A selection is a variable, and perhaps one member's value of it.
type selection struct {
	Variable variable        `arg:"key" form:"key:variable"`
	Member   bc.MemberNumber `arg:"member,optional"`
}

func (s selection) Check(feature.Definitions) error { return s.Variable.allowsMember(s.Member != 0) }

func (s selection) CheckWritten(_ feature.Definitions, written map[string]string) error {
	return cmp.Or(s.Variable.inStep(), s.Variable.allowsMember(written["member"] != ""))
}

// An audience is who hears an answer, besides the caller.
type audience struct {
	To    bc.MemberNumber `arg:"to,option" help:"Tell it to this member."`
	Aloud bool            `arg:"aloud,flag" help:"Say it to the room."`
}

var errTwoAudiences = feature.Mistakef("Give either to: or aloud.")

func (a audience) check() error {
	if a.To != 0 && a.Aloud {
		return errTwoAudiences
	}
	return nil
}

// checkWritten wants one audience, since nobody reads a step's result.
func (a audience) checkWritten(written map[string]string) error {
	switch told := written["to"] != ""; {
	case told && a.Aloud:
		return errTwoAudiences
	case !told && !a.Aloud:
		return feature.Mistakef("Nobody would hear it. Add to:{member}, or aloud for the whole room.")
	}
	return nil
}

// showing is the arguments of "var show".
type showing struct {
	selection
	audience
}

func (s showing) Check(in feature.Definitions) error {
	return cmp.Or(s.selection.Check(in), s.check())
}

func (s showing) CheckWritten(in feature.Definitions, written map[string]string) error {
	if s.Variable.Per == "member" && written["member"] == "" && s.Aloud {
		return feature.Mistakef("Each member has their own %s. Give the member, or use var top.", s.Variable.Key)
	}
	return cmp.Or(s.selection.CheckWritten(in, written), s.checkWritten(written))
}

// ranking is the arguments of "var top".
type ranking struct {
	Variable variable `arg:"key" form:"key:variable"`
	Count    int      `arg:"count,optional" min:"1" max:"50" help:"How many to list. The default is 10."`
	Lowest   bool     `arg:"lowest,flag" help:"Rank the lowest numbers first."`
	audience
}

func (r ranking) Check(feature.Definitions) error {
	if v := r.Variable; v.Per != "member" || v.Type != "number" {
		return feature.Mistakef("Variable %s is no number for each member, so it has no ranking.", v.Key)
	}
	return r.check()
}

func (r ranking) CheckWritten(in feature.Definitions, written map[string]string) error {
	return cmp.Or(r.Variable.inStep(), r.Check(in), r.checkWritten(written))
}
