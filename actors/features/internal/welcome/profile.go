package welcome

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/actors/world"
	"github.com/veratown-bot/veratown/bc"
)

const (
	// profileDelay lets several changes make one update, since each sends the bot's whole character to every member.
	profileDelay = 5 * time.Second
	// profileRetry is the pause after an update that the server did not show.
	profileRetry = 5 * time.Minute
)

// ProfileChanged records, before it is sent, a new value for a field of the bot's profile.
type ProfileChanged struct {
	// Field is Description, Nickname or LabelColor.
	Field string `json:"field"`
	// From and To are digests of the old value and the new. Each is absent if that value is the owner's.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Owners is what the account had before the bot first wrote there, to be given back.
	Owners string `json:"owners,omitempty"`
}

func (ProfileChanged) EventType() string  { return "welcome.profile_changed" }
func (e ProfileChanged) Describe() string { return "Changed the " + e.Field + " of the bot's profile." }

// written is the last change of a field. The account has one of its two values, unless its owner has changed it since.
type written struct {
	Digests []string `json:"digests"`
	Owners  string   `json:"owners,omitempty"`
}

func (s *state) noteChanged(e ProfileChanged) {
	if s.Profile == nil {
		s.Profile = map[string]written{}
	}
	s.Profile[e.Field] = written{[]string{e.From, e.To}, e.Owners}
}

func digest(value string) string {
	sum := sha256.Sum256([]byte(value))
	return hex.EncodeToString(sum[:8])
}

type profile struct {
	state *state
	// due is set from when an update is planned until it has its outcome.
	due bool
}

// observe plans an update on entering the room, and when its settings change. It also does when
// someone joins, since a feature may offer other commands without any change of a definition.
func (p *profile) observe(ctx feature.Context, o bc.Observation) {
	switch o.Sync.(type) {
	case bc.ChatRoomSync, bc.ChatRoomSyncRoomProperties, bc.ChatRoomSyncMemberJoin:
		p.plan(ctx)
	}
}

func (p *profile) plan(ctx feature.Context) { p.planIn(ctx, profileDelay) }

func (p *profile) planIn(ctx feature.Context, delay time.Duration) {
	if !p.due {
		p.due = true
		// The update is no part of the command that happened to come first.
		ctx.Under(feature.Cause{}, func() { ctx.After(delay, func() { p.update(ctx) }) })
	}
}

// update sends the fields that differ from what they should be.
func (p *profile) update(ctx feature.Context) {
	p.due = false
	room := ctx.Room()
	if room == nil || room.Member(room.Self) == nil {
		return
	}
	self, voice := room.Member(room.Self).Character, world.VoiceOf(ctx.Definitions())
	description := p.choose(ctx, self, "Description", voice.Description, guide(ctx))
	color := p.choose(ctx, self, "LabelColor", voice.LabelColor, "")
	nickname := p.choose(ctx, self, "Nickname", voice.Nickname, "")
	if description == nil && color == nil && nickname == nil {
		return
	}
	update := bc.AccountUpdate{Description: description, LabelColor: color}
	if nickname != nil {
		update.Nickname = json.RawMessage("null")
		if *nickname != "" {
			update.Nickname, _ = json.Marshal(*nickname) // a string always encodes
		}
	}
	p.due = true
	feature.Dispatch(ctx, feature.Send{
		Kind: "profile.update", Summary: "change the bot's profile", Class: feature.Bulk,
		Prepare:  func(*bc.Room) (bc.Request, error) { return update, nil },
		ReadBack: readBack(room.Self, map[string]*string{"Description": description, "LabelColor": color, "Nickname": nickname}),
	}, func(o feature.Outcome) {
		p.due = false
		if o.Status.Confirmed() || o.Reason == feature.Disconnected {
			p.plan(ctx) // for what has changed meanwhile
		} else {
			p.planIn(ctx, profileRetry)
		}
	})
}

// choose returns the new value of a field, and records it, or returns nil if it is to stay. The
// room's voice comes first, then what the owner has written in the game, and last the default.
func (p *profile) choose(ctx feature.Context, self *bc.Character, field, voiced, standard string) *string {
	now, last := fieldOf(self, field), p.state.Profile[field]
	change := ProfileChanged{Field: field, Owners: now}
	if slices.Contains(last.Digests, digest(now)) {
		change.From, change.Owners = digest(now), last.Owners
	}
	want := change.Owners
	if voiced != "" {
		want, change.To = voiced, digest(voiced)
	} else if want == "" {
		want, change.To = standard, digest(standard)
	}
	if want == now {
		return nil
	}
	ctx.Record(change)
	return &want
}

func fieldOf(c *bc.Character, field string) string { return gjson.GetBytes(c.Raw, field).Str }

// readBack has the server show the bot its own character, which it does only in answer to an
// update of its appearance. That is sent as it is.
func readBack(self bc.MemberNumber, fields map[string]*string) *feature.ReadBack {
	return feature.ReadBackBy(feature.Question[bc.ChatRoomSyncSingle]{
		Class: feature.Bulk,
		Prepare: func(room *bc.Room) (bc.Request, error) {
			m := room.Member(self)
			if m == nil {
				return nil, feature.Refuse(feature.Disconnected, "I am not in the room.")
			}
			c := m.Character
			return bc.ChatRoomCharacterUpdate{ID: c.ID, Appearance: append([]bc.Item{}, c.Appearance...), ActivePose: c.ActivePose}, nil
		},
		Match: func(s bc.ChatRoomSyncSingle) bool { return s.Character.MemberNumber == self },
	}, func(s bc.ChatRoomSyncSingle) bool {
		for field, want := range fields {
			if want != nil && fieldOf(&s.Character, field) != *want {
				return false
			}
		}
		return true
	})
}
