package door

import "github.com/veratown-bot/veratown/bc"

// A Pass is an errand for the feature "doors": it opens a door for a member who
// stands beside it, if its access admits them. It is answered once a sync has
// shown the door open, or with a refusal.
type Pass struct {
	Door   string
	Member bc.MemberNumber
}
