package actors

import (
	"github.com/veratown-bot/veratown/actors/internal/roomedit"
	"github.com/veratown-bot/veratown/bc"
)

// Upkeep holds the settings that a room is given once in each run, when the bot
// is in it as an admin. A nil field is left alone.
type Upkeep struct {
	Description, Background, Language *string
	Limit                             *int
	Visibility, Access                []string
	// Admins and Whitelist are added, unless banned. Nobody is removed.
	Admins, Whitelist []bc.MemberNumber
}

func (u Upkeep) wanted() *roomedit.Wanted {
	return &roomedit.Wanted{
		Description: u.Description, Background: u.Background, Language: u.Language, Limit: u.Limit,
		Visibility: u.Visibility, Access: u.Access, Admins: u.Admins, Whitelist: u.Whitelist,
	}
}
