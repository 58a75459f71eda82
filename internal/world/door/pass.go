package door

import "github.com/veratown-bot/veratown/bc"

// A Pass is an errand for the feature "doors": it opens a door for a member who
// could open it with "!door open" from where they stand. It is answered once a sync
// has shown the door open, or with a refusal.
type Pass struct {
	Door   string
	Member bc.MemberNumber
}
