package patrols

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

// readings are values of another room's variables. That room runs on its own goroutine,
// so they have to be asked for.
type readings struct {
	Values []struct {
		Key    string          `json:"key"`
		Member bc.MemberNumber `json:"member"`
		Value  string          `json:"value"`
	} `json:"values"`
}

func (r readings) variable(key string, n bc.MemberNumber) (string, bool) {
	for _, v := range r.Values {
		if v.Key == key && (v.Member == n || v.Member == 0) {
			return v.Value, true
		}
	}
	return "", false
}

// subject returns what conditions can know about a room. The readings count if it is not the patrols' own.
func (s survey) subject(room string, abroad readings) world.Subject {
	subject := world.SubjectOf(s.ctx, 0)
	subject.Room, subject.Definitions = s.Sites[room].Room, s.Sites[room].Definitions
	if room != s.Home {
		subject.Variable = abroad.variable
	}
	return subject
}

// naming returns the conditions that name one of a room's definitions, or with false the others.
func naming(all world.Conditions, names bool) world.Conditions {
	return slices.DeleteFunc(slices.Clone(all), func(c world.Condition) bool { return (world.Conditions{c}.References() != nil) != names })
}

// variablesOf returns the keys of the variables that conditions ask about.
func variablesOf(conditions world.Conditions) (keys []string) {
	for _, r := range conditions.References() {
		if r.Kind == "variable" {
			keys = append(keys, r.Key)
		}
	}
	return keys
}

// readVariables hands then a room's values of these variables, at once if it need not ask.
func (p *patrols) readVariables(ctx feature.Context, room string, keys []string, then func(readings)) {
	if room == p.home || keys == nil {
		then(readings{})
		return
	}
	ctx.RunIn(room, "var read", map[string]any{"keys": keys}, func(result json.RawMessage, _ error) {
		var r readings
		_ = json.Unmarshal(result, &r) // without an answer, the conditions can't be decided
		then(r)
	})
}

// fetchVariables keeps up with the variables that waypoints in other rooms ask about.
func (p *patrols) fetchVariables(ctx feature.Context) {
	wanted := map[string][]string{}
	for _, def := range enabled(ctx.Definitions()) {
		for _, w := range def.Waypoints {
			if keys := variablesOf(w.If); w.Room != "" && keys != nil {
				wanted[w.Room] = append(wanted[w.Room], keys...)
			}
		}
	}
	maps.DeleteFunc(p.abroad, func(room string, _ readings) bool { return wanted[room] == nil })
	for _, room := range slices.Sorted(maps.Keys(wanted)) {
		if !p.asking[room] {
			p.asking[room] = true
			p.readVariables(ctx, room, wanted[room], func(r readings) { p.abroad[room], p.asking[room] = r, false })
		}
	}
}
