package members

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

// answerTime is how long a client may take to correct a change of the town's, with a whole
// appearance of its own. If that fired, a rule that dresses the member could go round for ever.
const answerTime = time.Second

// noticeLooks fires for what a sync from source has changed in member n's items, expressions and pose.
func (m *members) noticeLooks(ctx feature.Context, o bc.Observation, n, source bc.MemberNumber) {
	if !isGuest(ctx, o.Room, n) || o.Before.Member(n) == nil {
		return
	}
	if source == o.Room.Self || ctx.Ours(source) {
		m.dressed[n] = ctx.Now()
		return
	}
	was, now := o.Before.Member(n).Character, o.Room.Member(n).Character
	var changes []feature.Firing
	void := ""
	switch s := o.Sync.(type) {
	case bc.ChatRoomSyncPose:
		changes = poseChange(was, now)
	case bc.ChatRoomSyncExpression:
		changes = groupChange(was, now, s.Group, false)
	case bc.ChatRoomSyncItem:
		changes = groupChange(was, now, s.Item.Group, true)
	default:
		changes = allChanges(was, now)
		if source == n && ctx.Now().Sub(m.dressed[n]) < answerTime {
			void = feature.Textf("their client was answering a change of mine").String()
		}
	}
	for _, f := range changes {
		f.Member, f.Void = n, void
		ctx.Fire(f)
	}
}

// maxChanges bounds what one sync fires. The game has about a hundred groups, but the server relays any.
const maxChanges = 256

// allChanges compares two whole appearances.
func allChanges(was, now *bc.Character) (changes []feature.Firing) {
	seen := map[string]bool{}
	for _, worn := range [][]bc.Item{now.Appearance, was.Appearance} {
		for _, item := range worn {
			if !seen[item.Group] && len(seen) < maxChanges {
				seen[item.Group] = true
				changes = append(changes, groupChange(was, now, item.Group, false)...)
			}
		}
	}
	return append(changes, poseChange(was, now)...)
}

// groupChange returns the firing for one group, if it has changed. Its Key is "<group>/<name>".
// Clients write the same item's colours and properties in several ways, so those count only
// if the sync was about this one item.
func groupChange(was, now *bc.Character, group string, inDetail bool) []feature.Firing {
	old, _ := was.Item(group)
	item, _ := now.Item(group)
	switch {
	case old.Name == item.Name && old.Expression() != item.Expression():
		return []feature.Firing{{Trigger: onExpression, Key: group + "/" + item.Expression(), Text: item.Expression()}}
	case old.Name != item.Name, inDetail && (!bytes.Equal(old.Color, item.Color) || !bytes.Equal(old.Property, item.Property)):
		return []feature.Firing{{Trigger: onItem, Key: group + "/" + item.Name, Text: item.Name}}
	}
	return nil
}

// poseChange returns the firing for a change of pose, if there is one. Its Key lists the poses that are new.
func poseChange(was, now *bc.Character) []feature.Firing {
	taken, dropped := posesNotIn(now, was), posesNotIn(was, now)
	// Some clients list the poses of standing at ease, and some leave them out.
	if !slices.ContainsFunc(slices.Concat(taken, dropped), func(pose string) bool { return pose != "BaseUpper" && pose != "BaseLower" }) {
		return nil
	}
	list := strings.Join(taken, ", ")
	return []feature.Firing{{Trigger: onPose, Key: list, Text: list}}
}

func posesNotIn(c, other *bc.Character) []string {
	poses := slices.Clone(c.ActivePose[:min(len(c.ActivePose), maxChanges)])
	return slices.DeleteFunc(poses, func(pose string) bool { return slices.Contains(other.ActivePose, pose) })
}

func parsePoses(in feature.Definitions, names []string) (func(feature.Firing) bool, error) {
	for _, name := range names {
		if !in.Assets().HasPose(name) {
			return nil, feature.Mistakef("There is no pose %s. Use the game's own name, such as Kneel or AllFours.", feature.Quote(name))
		}
	}
	return func(f feature.Firing) bool {
		return len(names) == 0 || slices.ContainsFunc(strings.Split(f.Key, ", "), func(pose string) bool { return containsFold(names, pose) })
	}, nil
}

func parseItems(in feature.Definitions, words []string) (func(feature.Firing) bool, error) {
	return parseGroups(in, words, feature.Textf("%s or %s", "Hat", "Hat/Beret1"), func(group appearance.Group, name string) (string, error) {
		asset, err := in.Assets().Asset(group.Name, name)
		return asset.Name, err
	})
}

// parseExpressions checks the groups alone, since the catalog lists no expressions.
func parseExpressions(in feature.Definitions, words []string) (func(feature.Firing) bool, error) {
	return parseGroups(in, words, feature.Textf("%s or %s", "Eyes", "Eyes/Closed"), func(_ appearance.Group, name string) (string, error) { return name, nil })
}

// parseGroups reads words like "<group>" and "<group>/<name>", of which a firing has to match one.
// Spell returns a name as the game has it.
func parseGroups(in feature.Definitions, words []string, examples feature.Text, spell func(appearance.Group, string) (string, error)) (func(feature.Firing) bool, error) {
	var groups, keys []string
	for _, word := range words {
		first, name, named := strings.Cut(word, "/")
		group, err := in.Assets().Group(first)
		if err == nil && name != "" {
			name, err = spell(group, name)
		}
		switch {
		case err != nil:
			return nil, feature.Mistakef("Write it like %s: %v", examples, err)
		case named:
			keys = append(keys, group.Name+"/"+name)
		default:
			groups = append(groups, group.Name)
		}
	}
	return func(f feature.Firing) bool {
		group, _, _ := strings.Cut(f.Key, "/")
		return len(words) == 0 || slices.Contains(groups, group) || containsFold(keys, f.Key)
	}, nil
}
