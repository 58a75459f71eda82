package feature

import (
	"reflect"
	"strings"

	"github.com/veratown-bot/veratown/bc"
)

// A Caller is who gave a command: a member, a token, the shell or another feature.
type Caller struct {
	// Member is 0 unless a member gave it.
	Member bc.MemberNumber
	// By names the caller as the log does, such as "member:12" or "token:planner".
	By string
	// Admin is set for a room admin, and for every caller that is no member.
	Admin bool
	// Overheard is set if other members' clients received the command too.
	Overheard bool
}

// Automated reports whether a rule or a game gave the command. Neither reads a reply, so their
// [Scriptable] command must end with an error unless it has done what it says.
func (c Caller) Automated() bool { return c.Rule() != "" || c.Game() != "" }

// Rule returns the key of the rule that gave the command, or "".
func (c Caller) Rule() string {
	if key, ok := strings.CutPrefix(c.By, "rule:"); ok && c.Member == 0 {
		return key
	}
	return ""
}

// Game returns the key of the game whose script gave the command, or "".
func (c Caller) Game() string {
	if key, ok := strings.CutPrefix(c.By, "game:"); ok && c.Member == 0 {
		return key
	}
	return ""
}

// A Result is what a command returns. A program gets it as JSON, and a person as its Text.
type Result interface{ Text() Text }

// A Trait says who may use a command, and when. Traits combine with |.
type Trait int

// The traits. The first four set the [Command]'s fields of their names.
const (
	Admin Trait = 1 << iota
	Secret
	Private
	Urgent
	// Personal is for a command that acts as the member who gives it, so that nobody else can.
	Personal
	// ReadOnly is for one that changes and sends nothing. A read-only token may give it,
	// and from outside the game it is not logged.
	ReadOnly
	// Scriptable lets rules and games give it.
	Scriptable
	// NoChat keeps it out of chat and help. It is for programs.
	NoChat
	// WhileOff lets a program give it while its feature is off.
	WhileOff
	// Repeatable is for one that does no harm if it is given twice. A game's is given again
	// if a crash has left its outcome unknown.
	Repeatable
	// Anonymous is for a move in a game that others must not learn of. It is refused in chat and
	// in emotes, and the log says neither who gave it nor whom the bot answers.
	Anonymous
	// Confidential keeps a ReadOnly command from read-only tokens, since its answer may hold a game's secret.
	Confidential
)

// Define returns a command whose arguments are the fields of the struct A. The chat
// parser, the usage line and the HTTP schema all come from their tags:
//
//	To     bc.MemberNumber `arg:"to" help:"Who gets them."`
//	Amount int64           `arg:"amount" min:"1"`
//	Note   string          `arg:"note,option"`
//
// An arg tag has the name, and any of these:
//
//	optional  it may be left out; a pointer field then stays nil
//	option    it is written name:value, anywhere after the required words, and is optional
//	spaced    an option that may also be written "name value" or name=value
//	flag      a bool that is set by its name; a *bool also takes "no" and its name
//	rest      it takes the rest of the line, as typed
//	commas    commas, too, separate a list's values
//	logged    the log will show its value, so a rule may put no member's words or name in it
//	members   an [Argument] that takes members, so a rule's {member} in it is a number
//	inline    the field is a struct of further arguments
//
// Other tags are min and max for a number or a [Duration], oneof for the words that a
// string may be, after for a word that leads up to the value, also for an option's other
// names, usage for its part of the usage line ("-" hides it), noun for what an error calls it,
// and help. Forms also read the tags that a [Definition] can have.
//
// A field is a string, a bool, a number, a member, a tile, a region, JSON, a [Definition]
// (given by its key), an [Argument], a type with UnmarshalText, or a slice of one of them.
// If A has a method Check(Definitions) error, that is called before run, and when a rule with such a step is saved.
// A method CheckStep(Definitions) error is called in the same way, but only for a rule or a game, with
// the definitions of its [Caller.Scope]. Neither can refuse a step whose values depend on placeholders.
// CheckWritten(Definitions, map[string]string) error can: it gets each value as the rule has it, by name,
// and the fields that are not yet known are zero.
func Define[A any, R Result](name, summary string, run func(Context, Caller, A) (R, error), traits ...Trait) Command {
	return DefineLater(name, summary, func(ctx Context, by Caller, args A, done func(R, error)) error {
		done(run(ctx, by, args))
		return nil
	}, traits...)
}

// DefineLater is [Define] for a command whose result may come later. Run either
// returns an error, or calls done once.
func DefineLater[A any, R Result](name, summary string, run func(ctx Context, by Caller, args A, done func(R, error)) error, traits ...Trait) Command {
	return DefineFor(name, summary, reflect.TypeFor[A](), func(ctx Context, by Caller, args any, done func(R, error)) error {
		return run(ctx, by, args.(A), done)
	}, traits...)
}

// DefineFor is [DefineLater] for a struct of arguments whose type is made at run time.
func DefineFor[R Result](name, summary string, of reflect.Type, run func(ctx Context, by Caller, args any, done func(R, error)) error, traits ...Trait) Command {
	var result R
	t, scriptable := &typed{signatureOf(of), of}, combine(traits)&Scriptable != 0
	c := define(name, summary, t.signature, result, traits, func(ctx Context, call Call, s signature) error {
		// Any other command under a game's cause is the town's own, such as a helper's way through a door.
		bound, seen := reflect.New(of).Elem(), ctx
		if scriptable && call.caller().Automated() {
			seen = scoped{ctx, call.caller().Scope(ctx.Definitions())}
		}
		if err := s.bind(seen, call, bound); err != nil {
			return err
		}
		args := bound.Interface()
		if err := checkArguments(ctx.Definitions(), args); err != nil {
			return err
		}
		if call.caller().Automated() {
			if err := checkStep(seen.Definitions(), args); err != nil {
				return err
			}
		}
		return run(ctx, call.caller(), args, func(r R, err error) {
			if err != nil {
				call.Refuse(err)
			} else {
				call.Finish(r)
			}
		})
	})
	c.typed = t
	return c
}

func combine(traits []Trait) (all Trait) {
	for _, t := range traits {
		all |= t
	}
	return all
}

func define(name, summary string, s signature, result Result, traits []Trait, run func(Context, Call, signature) error) Command {
	all := combine(traits)
	return Command{
		Name: name, Usage: s.usage, Summary: summary, Parameters: s.described, Result: result,
		Admin: all&Admin != 0, Secret: all&Secret != 0, Private: all&Private != 0, Urgent: all&Urgent != 0, Traits: all,
		Run: func(ctx Context, call Call) error { return run(ctx, call, s) },
	}
}

func (c Call) caller() Caller {
	return Caller{Member: c.From, By: c.By, Admin: c.Admin, Overheard: c.From != 0 && !c.Channel.Private()}
}
