package connection

import (
	"regexp"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
)

const (
	// versionDelay lets a group that enters together be counted together.
	versionDelay = 2 * time.Second
	// versionPause keeps members who change their version from making the account send much.
	versionPause = time.Minute
)

// gameVersion is the game's own form of a version, with short numbers.
var gameVersion = regexp.MustCompile(`^R[0-9]{1,4}((Alpha|Beta)[0-9]{0,2})?$`)

// version is the game's version that the account reports. A client draws a warning
// icon over each member whose version is not its own.
type version struct {
	// shared are the account's settings, as the server has them.
	shared bc.SharedSettings
	// due is set from when a change is planned until it has its outcome.
	due     bool
	changed time.Time
}

// followVersion plans a change, if sync has made another version the room's most common.
func (c *core) followVersion(sync bc.Sync) {
	switch sync.(type) {
	case bc.ChatRoomSync, bc.ChatRoomSyncMemberJoin, bc.ChatRoomSyncMemberLeave, bc.ChatRoomSyncCharacter, bc.ChatRoomSyncSingle:
		c.planVersion()
	}
}

func (c *core) planVersion() {
	v := &c.version
	if v.due || c.commonVersion() == v.shared.GameVersion {
		return
	}
	v.due = true
	c.sh.After(max(versionDelay, v.changed.Add(versionPause).Sub(c.sh.Now())), c.changeVersion)
}

func (c *core) changeVersion() {
	v := &c.version
	shared := v.shared
	shared.GameVersion = c.commonVersion()
	if shared.GameVersion == v.shared.GameVersion || c.leave != nil {
		v.due = false
		return
	}
	v.changed = c.sh.Now()
	c.sh.Do(feature.Action{
		Kind: "session.version", Summary: "report the game version " + shared.GameVersion, Class: feature.Bulk,
		Prepare: c.onLink(c.epoch, func() bc.Request { return bc.AccountUpdate{OnlineSharedSettings: &shared} }),
	}, func(o feature.Outcome) {
		if o.Sent {
			v.shared = shared
		}
		v.due = false
		c.planVersion()
	})
}

// commonVersion returns the valid version that most players in the room have. The account
// keeps its own in a tie, and if nobody names one.
func (c *core) commonVersion() string {
	common := c.version.shared.GameVersion
	if c.room == nil {
		return common
	}
	var named []string
	counts := map[string]int{}
	for _, m := range c.room.Members {
		if v := m.Character.OnlineSharedSettings.GameVersion; gameVersion.MatchString(v) && !c.Directory.Ours(m.Number) {
			named = append(named, v)
			counts[v]++
		}
	}
	for _, v := range named {
		if counts[v] > counts[common] {
			common = v
		}
	}
	return common
}
