package config

import "cmp"

// RoomKeys returns the keys of the rooms in the file at path, whatever else is wrong with them.
func RoomKeys(path string) (keys []string, err error) {
	d := newDraft(path)
	if err := d.readFile(); err != nil {
		return nil, err
	}
	for _, r := range d.rooms {
		if r.Key != "" || r.Name != "" {
			keys = append(keys, cmp.Or(r.Key, KeyFor(r.Name)))
		}
	}
	return keys, nil
}
