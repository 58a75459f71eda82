package bcsim

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
)

// editDelay is how long the client gathers an admin's map edits.
const editDelay = 5 * time.Second

// A scene is one stay in one room.
type scene struct {
	props  object
	form   object // the copy of props that the settings screen holds, or nil
	order  []bc.MemberNumber
	others map[bc.MemberNumber]*peer

	grid   *grid.Map // nil if the room has no map
	ground *grid.Map // grid as the client treads it: see walkable
	spawn  grid.Point
	edits  []grid.Change

	at     grid.Point
	keys   grid.Keys
	view   View
	unsent bool // a report is owed

	reporting, wandering, walking, carried, editing timer

	loading, correcting, expiring timer
	backlog                       []func() // outfit changes that a hung client has yet to look at
}

// A peer is another member of the room.
type peer struct {
	name   string
	at     grid.Point
	placed bool
}

func (sc *scene) isAdmin(n bc.MemberNumber) bool { return sc.props["Admin"].hasMember(n) }

// RoomSettings describe a room to create.
type RoomSettings struct {
	Name string
	// Limit is the most members, from 2 to 20. Zero means 20.
	Limit int
	// Admins are the admins other than the creator.
	Admins []bc.MemberNumber
	// Private hides the room from searches. Locked keeps out all but admins and the whitelist.
	Private, Locked bool
	// MapData is nil for a room without a map.
	MapData json.RawMessage
}

// Create creates a room with the player as admin, and ends when the player is in it.
func (p *Player) Create(r RoomSettings) *Call {
	return p.enter("create room "+r.Name, "ChatRoomCreateResponse", "ChatRoomCreated", func() error {
		mapData, err := marshal(r.MapData)
		if err != nil {
			return err
		}
		p.send("ChatRoomCreate", dict{
			"Name": r.Name, "Description": "", "Background": "MainHall", "Language": "EN", "Space": "", "Game": "",
			"Limit": choose(r.Limit == 0, maxLimit, r.Limit),
			"Admin": append([]bc.MemberNumber{p.number}, r.Admins...),
			"Ban":   []int{}, "Whitelist": []int{}, "BlockCategory": []string{},
			"Visibility": choose(r.Private, []string{"Admin"}, []string{"All"}),
			"Access":     choose(r.Locked, []string{"Admin", "Whitelist"}, []string{"All"}),
			"MapData":    choose(mapData.isNull(), value(`{"Type":"Never"}`), mapData),
		})
		return nil
	})
}

// Join ends when the player is in the room.
func (p *Player) Join(room string) *Call {
	return p.enter("join room "+room, "ChatRoomSearchResponse", "JoinedRoom", func() error {
		p.send("ChatRoomJoin", dict{"Name": room})
		return nil
	})
}

func (p *Player) enter(what, answer, good string, ask func() error) *Call {
	synced := false
	return p.do(what, step{
		joins: true,
		start: func() error {
			if !p.loggedIn() {
				return ErrOffline
			}
			if p.behaviour.LoadTime > 0 {
				p.revise("OnlineSharedSettings", func(o object) { o["GameVersion"] = encode(grid.Builtin().Release()) })
			}
			return ask()
		},
		hear: func(event string, v value) error {
			if synced = synced || event == "ChatRoomSync"; synced && p.scene == nil {
				return ErrNoRoom
			}
			return refusal(event, v, answer, good)
		},
		until: func() bool { return synced },
	})
}

// Leave leaves the room.
func (p *Player) Leave() *Call {
	return p.inRoom("leave", func(*scene) error { p.leave(); return nil })
}

func (p *Player) leave() {
	p.send("ChatRoomLeave", "")
	p.exit()
	p.lastRoom = ""
}

// exit forgets the room, and the keys with it.
func (p *Player) exit() {
	if sc := p.scene; sc != nil {
		for _, t := range []*timer{&sc.reporting, &sc.wandering, &sc.walking, &sc.carried, &sc.editing, &sc.loading, &sc.correcting, &sc.expiring} {
			t.stop()
		}
		p.scene = nil
	}
}

func (p *Player) hearRoom(event string, v value) {
	o, sc := v.object(), p.scene
	if event == "ChatRoomSync" {
		p.arrive(o)
		return
	}
	if sc == nil {
		return
	}
	switch event {
	case "ChatRoomSearchResponse":
		// A refusal to enter another room uses the same word as a ban from this one.
		if c := p.current(); v.str() == "RoomKicked" || v.str() == "RoomBanned" && (c == nil || !c.joins) {
			p.exit()
			p.lastRoom = ""
		}
	case "ChatRoomSyncRoomProperties":
		if p.takeProperties(o) {
			p.reportAfterSync()
		}
	case "ChatRoomSyncMemberJoin", "ChatRoomSyncCharacter", "ChatRoomSyncSingle":
		p.meet(o["Character"].object())
	case "ChatRoomSyncMemberLeave":
		n, _ := o["SourceMemberNumber"].member()
		sc.order = without(sc.order, n)
		delete(sc.others, n)
	case "ChatRoomSyncReorderPlayers":
		sc.order, _ = o["PlayerOrder"].members()
	case "ChatRoomSyncMapData":
		n, _ := o["MemberNumber"].member()
		p.sight(n, o["MapData"])
	case "ChatRoomMessage":
		if !sc.loading.running() {
			p.hearMessage(o)
		}
	}
}

func (p *Player) arrive(o object) {
	p.exit()
	sc := &scene{others: map[bc.MemberNumber]*peer{}}
	p.scene = sc
	for _, c := range o["Character"].array() {
		p.meet(c.object())
	}
	delete(o, "Character")
	if p.takeProperties(o) {
		sc.at = sc.spawn
		p.reportAfterSync()
		p.wander()
		if p.behaviour.LoadTime > 0 {
			p.arm(&sc.loading, p.behaviour.LoadTime, p.showOutfit)
		}
	}
}

func (p *Player) meet(character object) {
	sc := p.scene
	n, ok := character["MemberNumber"].member()
	if ok && !slices.Contains(sc.order, n) {
		sc.order = append(sc.order, n)
	}
	if ok && n != p.number {
		other := &peer{name: character["Name"].str()}
		other.at, other.placed = reportedTile(character["MapData"])
		sc.others[n] = other
	}
}

// takeProperties reports whether the player is still in the room.
func (p *Player) takeProperties(o object) bool {
	sc := p.scene
	if !o["Language"].isString() {
		p.leave()
		return false
	}
	before := sc.grid.Mode()
	sc.props, p.lastRoom = o, o["Name"].str()
	sc.grid, _ = grid.ParseMapData(json.RawMessage(o["MapData"])) // A map that can't be read is no map.
	sc.ground, sc.spawn = walkable(sc.grid), sc.grid.Spawn(nil)
	if before == grid.Never && sc.view != OtherScreen {
		sc.view = choose(sc.grid.Mode() == grid.Always, MapView, CharacterView)
	}
	sc.edits = nil
	sc.editing.stop()
	return true
}

// Promote makes member n, who must be in the room, an admin. Like the other
// admin actions, it ends when the player's client shows the result.
func (p *Player) Promote(n bc.MemberNumber) *Call {
	return p.administer("Promote", n, func(sc *scene) bool { return sc.isAdmin(n) })
}

// Demote takes admin rights from member n, who must be in the room.
func (p *Player) Demote(n bc.MemberNumber) *Call {
	return p.administer("Demote", n, func(sc *scene) bool { return !sc.isAdmin(n) })
}

// Kick puts member n out of the room.
func (p *Player) Kick(n bc.MemberNumber) *Call {
	return p.administer("Kick", n, func(sc *scene) bool { return sc.others[n] == nil })
}

// Ban puts member n out of the room, and keeps them out.
func (p *Player) Ban(n bc.MemberNumber) *Call {
	return p.administer("Ban", n, func(sc *scene) bool { return sc.props["Ban"].hasMember(n) })
}

// Unban lets member n in again.
func (p *Player) Unban(n bc.MemberNumber) *Call {
	return p.administer("Unban", n, func(sc *scene) bool { return !sc.props["Ban"].hasMember(n) })
}

func (p *Player) administer(action string, n bc.MemberNumber, shown func(*scene) bool) *Call {
	return p.do(action+" "+n.String(), step{
		start: p.needAdmin(func(*scene) { p.send("ChatRoomAdmin", dict{"MemberNumber": n, "Action": action}) }),
		hear:  func(string, value) error { return choose(p.scene == nil, ErrNoRoom, nil) },
		until: func() bool { return p.scene != nil && shown(p.scene) },
	})
}

func (p *Player) needAdmin(act func(*scene)) func() error {
	return p.needRoom(func(sc *scene) error {
		if !sc.isAdmin(p.number) {
			return ErrNotAdmin
		}
		act(sc)
		return nil
	})
}

// Update sends the room's settings as the player knows them, with the given
// fields replaced; a nil value leaves its field out. Like the game's client, it
// overwrites any change that the player has not heard of yet.
func (p *Player) Update(fields map[string]any) *Call {
	return p.update(fields, func(sc *scene) object { return sc.props })
}

// OpenSettings opens the room's settings screen, which copies the settings and
// the whole map as they are now.
func (p *Player) OpenSettings() *Call {
	return p.do("open settings", step{start: p.needAdmin(func(sc *scene) { sc.form = sc.props })})
}

// SaveSettings is [Player.Update] from the copy that [Player.OpenSettings] made, so
// it undoes every change since then. The map editor's Undo sends such a copy too.
// If the player has opened no screen in this room, it is the same as Update.
func (p *Player) SaveSettings(fields map[string]any) *Call {
	return p.update(fields, func(sc *scene) object {
		form := choose(sc.form != nil, sc.form, sc.props)
		sc.form = nil
		return form
	})
}

func (p *Player) update(fields map[string]any, base func(*scene) object) *Call {
	changes, err := marshal(fields)
	updated, synced := false, false
	start := p.needAdmin(func(sc *scene) { p.sendUpdate(base(sc), changes.object()) })
	return p.do("update room", step{
		start: func() error {
			if err != nil {
				return err
			}
			return start()
		},
		hear: func(event string, v value) error {
			updated = updated || event == "ChatRoomUpdateResponse"
			synced = synced || updated && event == "ChatRoomSyncRoomProperties"
			return refusal(event, v, "ChatRoomUpdateResponse", "Updated")
		},
		until: func() bool { return synced },
	})
}

func (p *Player) sendUpdate(base, changes object) {
	settings := maps.Clone(base)
	for _, k := range []string{"SourceMemberNumber", "Private", "Locked"} {
		delete(settings, k)
	}
	for k, v := range changes {
		settings[k] = choose(v.isNull(), nil, v)
	}
	p.send("ChatRoomAdmin", dict{"MemberNumber": 0, "Action": "Update", "Room": settings})
}

// EditMap paints cells as an admin does in the map editor, and ends at once.
// All edits go out in one update 5 s after the first, unless a change to the
// room arrives meanwhile, which discards them. The editor also erases each object
// on a wall that has a wall directly south of it.
func (p *Player) EditMap(changes ...grid.Change) *Call {
	changes = slices.Clone(changes)
	return p.do("edit map", step{start: p.needAdmin(func(sc *scene) {
		sc.edits = append(sc.edits, changes...)
		if sc.grid != nil && !sc.editing.running() {
			p.arm(&sc.editing, editDelay, func() {
				edited := withoutHiddenObjects(withoutUnknownObjects(sc.grid.With(sc.edits...)))
				p.sendUpdate(sc.props, object{"MapData": value(edited.MapData())})
			})
		}
	})})
}

// withoutHiddenObjects clears the walls whose face can't be seen, because another
// wall or the map's edge is south of them.
func withoutHiddenObjects(m *grid.Map) *grid.Map {
	wall := func(at grid.Point) bool {
		kind, _ := grid.Builtin().Tile(m.Cell(at).Tile)
		return !at.InBounds() || kind.Type == "Wall"
	}
	var cleared []grid.Change
	for i := range grid.Size * grid.Size {
		at := grid.Point{X: i % grid.Size, Y: i / grid.Size}
		if cell := m.Cell(at); cell.Object != grid.NoObject && wall(at) && wall(add(at, grid.Point{Y: 1})) {
			cleared = append(cleared, grid.Change{At: at, Tile: cell.Tile, Object: grid.NoObject})
		}
	}
	return m.With(cleared...)
}
