package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

// roomFlags choose a town, and one of its rooms.
type roomFlags struct {
	town townFlags
	room string
}

func (f *roomFlags) register(cmd *cobra.Command, verb string) {
	f.town.register(cmd, verb)
	cmd.Flags().StringVar(&f.room, "room", "", "the room's `KEY`, if the town has several")
}

// choose returns the one of keys that --room stands for. Without the flag, that
// is the only configured room, or else the only room.
func (f roomFlags) choose(keys, configured []string) (string, error) {
	switch typed := strings.ToLower(config.Unquote(f.room)); {
	case typed == "" && len(configured) == 1:
		return configured[0], nil
	case typed == "" && len(keys) == 1:
		return keys[0], nil
	case slices.Contains(keys, typed):
		return typed, nil
	}
	if key, err := parseRoomKey(f.room); err == nil && slices.Contains(keys, key) {
		return key, nil
	}
	return "", usagef("--room must be one of: %s", strings.Join(keys, ", "))
}
