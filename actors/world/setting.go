package world

import "fmt"

// SettingChanged records that a sync showed the room with a value that "room set" asked for.
type SettingChanged struct {
	// Setting is such as "background".
	Setting string `json:"setting"`
	Value   string `json:"value"`
}

func (SettingChanged) EventType() string { return "room.setting_changed" }

func (e SettingChanged) Describe() string {
	return fmt.Sprintf("Set the room's %s to %q.", e.Setting, e.Value)
}
