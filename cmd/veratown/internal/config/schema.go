package config

import (
	"errors"
	"fmt"
	"path/filepath"

	"go.yaml.in/yaml/v4"

	"github.com/veratown-bot/veratown/bc/grid"
)

// maxRooms is far more than a server lets one address connect.
const maxRooms = 256

func (d *draft) townFields() fields {
	return fields{
		"server":   scalar(&d.Server, ParseServer),
		"origin":   scalar(&d.Origin, ParseOrigin),
		"data":     scalar(&d.Data, d.parsePath),
		"http":     scalar(&d.HTTP, ParseHTTP),
		"movement": d.section(d.movementFields()),
		"rooms":    d.readRooms,
		"helpers":  d.readHelpers,
		"catalog":  scalar(&d.Catalog, d.parseCatalog),

		"http_hosts": list(&d.HTTPHosts, parseHTTPHost),

		"log":         scalar(&d.Log, databaseURL("mongodb", "mongodb+srv", "kurrentdb", "kurrentdb+discover", "esdb", "esdb+discover")),
		"projections": scalar(&d.Projections, databaseURL("mongodb", "mongodb+srv")),
		"town":        scalar(&d.Town, parseKey),
		"retention":   scalar(&d.Retention, parseRetention),
		"archive":     scalar(&d.Archive, d.parsePath),
		"key_file":    scalar(&d.KeyFile, d.parseKeyFile),
	}
}

func (d *draft) movementFields() fields {
	return fields{
		"step_timeout": scalar(&d.Movement.StepTimeout, parseStepTimeout),
	}
}

func (d *draft) roomFields(r *Room) fields {
	s := &r.Settings
	role := oneOf("All", "Admin", "Whitelist")
	return fields{
		"key":           scalar(&r.Key, parseKey),
		"name":          scalar(&r.Name, ParseRoomName),
		"account":       scalar(&r.Account, ParseAccount),
		"password_env":  scalar(&r.Password, parsePasswordEnv),
		"password_file": scalar(&r.Password, d.parsePasswordFile),
		"dressable":     scalar(&r.Dressable, parseBool),

		"description": optional(&s.Description, textUpTo(300)),
		"background":  optional(&s.Background, textUpTo(100)),
		"language":    optional(&s.Language, oneOf("EN", "DE", "FR", "ES", "CN", "RU", "UA")),
		"space":       optional(&s.Space, oneOf("X", "", "M", "Asylum")),
		"limit":       optional(&s.Limit, parseLimit),
		"admins":      list(&s.Admins, ParseMember),
		"whitelist":   list(&s.Whitelist, ParseMember),
		"visibility":  list(&s.Visibility, role),
		"access":      list(&s.Access, role),
		"map":         scalar(&s.Map, d.parseMap),
		"map_mode":    scalar(&s.MapMode, oneOf(grid.Always, grid.Hybrid, grid.Never)),
	}
}

// misplaced says where key belongs, or returns "" if it is no key at all.
func (d *draft) misplaced(key string) string {
	switch {
	case d.townFields()[key] != nil:
		return "at the top level, with no indentation"
	case d.movementFields()[key] != nil:
		return `under "movement", indented`
	case d.roomFields(new(Room))[key] != nil:
		return `in an entry of "rooms", lined up with its "name"`
	}
	return ""
}

func (d *draft) readRooms(n *yaml.Node) error {
	switch {
	case d.storageOnly:
		return nil
	case n.Kind != yaml.SequenceNode || len(n.Content) == 0:
		return errors.New(`want a list of rooms, each starting with a dash: "- name: Town Square"`)
	case len(n.Content) > maxRooms:
		return fmt.Errorf("a town has at most %d rooms, not %d", maxRooms, len(n.Content))
	}
	for _, item := range n.Content {
		if follow(item).Kind != yaml.MappingNode {
			d.problemf(item.Line, `want a room's keys, as in "- name: Town Square"`)
			continue
		}
		r := d.addRoom(item.Line)
		r.given = d.readMapping(follow(item), d.roomFields(&r.Room))
	}
	return nil
}

func (d *draft) parsePath(s string) (string, error) { return resolvePath(filepath.Dir(d.file), s) }

func (d *draft) parseMap(s string) (*grid.Map, error) {
	path, err := d.parsePath(s)
	if err != nil {
		return nil, err
	}
	return ReadMap(path)
}

func (d *draft) parsePasswordFile(s string) (PasswordSource, error) {
	path, err := d.parsePath(s)
	return passwordFromFile(path, s), err
}
