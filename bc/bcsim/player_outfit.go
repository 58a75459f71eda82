package bcsim

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/veratown-bot/veratown/bc"
)

var errItem = errors.New("an item needs a group and a name, and its fields must be JSON")

// An outfit is what a player really wears, which the server's copy may not be,
// and the settings by which the client judges changes to it.
type outfit struct {
	worn    garb
	pose    value
	id      value  // the character's ID on this link
	account object // as the client knows it
	// mods are the assets outside the game's table that this client can draw.
	mods   map[[2]string]bool
	saving timer
}

// A garb has at most one item for each group. Its items are never changed in place.
type garb []object

func readGarb(v value) garb {
	var g garb
	for _, item := range v.array() {
		if o := item.object(); o.allStrings("Group", "Name") {
			g = g.with(o["Group"].str(), o)
		}
	}
	return g
}

func (g garb) index(group string) int {
	return slices.IndexFunc(g, func(o object) bool { return o["Group"].str() == group })
}

// in returns the item in group, or nil.
func (g garb) in(group string) object {
	if i := g.index(group); i >= 0 {
		return g[i]
	}
	return nil
}

// with returns a copy of g that has item in group; nil empties the group.
func (g garb) with(group string, item object) garb {
	i, next := g.index(group), slices.Clone(g)
	switch {
	case i >= 0 && item == nil:
		return slices.Delete(next, i, i+1)
	case i >= 0:
		next[i] = item
	case item != nil:
		next = append(next, item)
	}
	return next
}

func (g garb) items() []bc.Item {
	items := make([]bc.Item, len(g))
	for i, o := range g {
		difficulty, _ := o["Difficulty"].integer()
		items[i] = bc.Item{
			Group: o["Group"].str(), Name: o["Name"].str(), Difficulty: difficulty,
			Color: json.RawMessage(o["Color"]), Property: json.RawMessage(o["Property"]), Craft: json.RawMessage(o["Craft"]),
			Raw: json.RawMessage(encode(o)),
		}
	}
	return items
}

func itemObject(item bc.Item) (object, error) {
	o := value(item.Raw).object()
	o["Group"], o["Name"] = encode(item.Group), encode(item.Name)
	delete(o, "Difficulty")
	if item.Difficulty != 0 {
		o["Difficulty"] = encode(item.Difficulty)
	}
	for k, raw := range map[string]json.RawMessage{"Color": item.Color, "Property": item.Property, "Craft": item.Craft} {
		delete(o, k)
		if raw != nil {
			v, err := marshal(raw)
			if err != nil {
				return nil, errItem
			}
			o[k] = v
		}
	}
	return o, choose(item.Group == "" || item.Name == "", errItem, nil)
}

// Everyday returns a plain body with a top, jeans, socks and shoes, to pass to [Player.Wear].
func Everyday() []bc.Item {
	return []bc.Item{
		{Group: "Height", Name: "H0980"},
		{Group: "BodyUpper", Name: "Normal"},
		{Group: "BodyLower", Name: "Normal"},
		{Group: "HairFront", Name: "HairFront1"},
		{Group: "Eyes", Name: "Eyes1"},
		{Group: "Mouth", Name: "Regular"},
		{Group: "Cloth", Name: "CollegeOutfit1"},
		{Group: "ClothLower", Name: "Jeans1", Color: json.RawMessage(`"#2b4a7a"`)},
		{Group: "Socks", Name: "Socks1"},
		{Group: "Shoes", Name: "Sneakers1"},
	}
}

// Wear puts items on, unchecked, as the player's own doing, and tells the
// server and the room. A new account wears nothing. An asset that the game
// lacks becomes a mod's, which this player's client accepts from then on.
func (p *Player) Wear(items ...bc.Item) *Call {
	items = slices.Clone(items)
	return p.restyle("wear", func(f *outfit) error {
		next := f.worn
		for _, item := range items {
			o, err := itemObject(item)
			if err != nil {
				return err
			}
			next = next.with(item.Group, o)
		}
		f.adopt(next)
		return nil
	})
}

// TakeOff empties groups, as the player's own doing.
func (p *Player) TakeOff(groups ...string) *Call {
	groups = slices.Clone(groups)
	return p.restyle("take off", func(f *outfit) error {
		for _, group := range groups {
			f.worn = f.worn.with(group, nil)
		}
		return nil
	})
}

func (f *outfit) adopt(g garb) {
	f.worn = g
	for _, o := range g {
		if _, known := lookUp(o); !known {
			if f.mods == nil {
				f.mods = map[[2]string]bool{}
			}
			f.mods[assetKey(o)] = true
		}
	}
}

func (p *Player) restyle(what string, change func(*outfit) error) *Call {
	return p.online(what, func() error {
		if err := change(&p.outfit); err != nil {
			return err
		}
		p.showOutfit()
		return nil
	})
}

func (p *Player) online(what string, start func() error) *Call {
	return p.do(what, step{start: func() error {
		if !p.loggedIn() {
			return ErrOffline
		}
		return start()
	}})
}

// showOutfit makes the server's copy, and the room's, the real one.
func (p *Player) showOutfit() {
	if p.scene == nil {
		p.saveOutfit()
		return
	}
	p.scene.correcting.stop()
	p.send("ChatRoomCharacterUpdate", dict{"ID": p.outfit.id, "ActivePose": p.outfit.pose, "Appearance": p.bundle()})
	p.watchLocks()
}

func (p *Player) saveOutfit() { p.send("AccountUpdate", dict{"Appearance": p.bundle()}) }

func (p *Player) bundle() []value {
	items := make([]value, len(p.outfit.worn))
	for i, o := range p.outfit.worn {
		if p.behaviour.Minimises {
			o = minimised(o)
		}
		items[i] = encode(o)
	}
	return items
}

// Outfit returns what the player really wears. [Server.Outfit] may differ.
func (p *Player) Outfit() []bc.Item {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.outfit.worn.items()
}

// Wearing returns what the player really wears in group, or false if that is empty.
func (p *Player) Wearing(group string) (bc.Item, bool) {
	c := bc.Character{Appearance: p.Outfit()}
	return c.Item(group)
}

// Outfit returns the server's copy of what member n wears: their last save, or
// the last full update that anyone sent for them.
func (s *Server) Outfit(n bc.MemberNumber) []bc.Item {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.account(n); a != nil {
		return readGarb(a.saved["Appearance"]).items()
	}
	return nil
}

// SetPose replaces the player's poses, such as "Kneel".
func (p *Player) SetPose(poses ...string) *Call {
	return p.Send("ChatRoomCharacterPoseUpdate", map[string]any{"Pose": append([]string{}, poses...)})
}

// Pose returns the poses that the player really holds.
func (p *Player) Pose() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.outfit.pose.strings()
}

// SetPermission says who may change the player's items, from 0 (everyone) to 5 (only an owner).
func (p *Player) SetPermission(level int) *Call {
	return p.Send("AccountUpdate", map[string]any{"ItemPermission": level})
}

// ShareBody sets the two switches for others' changes to the body and to cosplay parts.
func (p *Player) ShareBody(allowFullWardrobeAccess, blockBodyCosplay bool) *Call {
	return p.amend("OnlineSharedSettings", func(o object) {
		o["AllowFullWardrobeAccess"], o["BlockBodyCosplay"] = encode(allowFullWardrobeAccess), encode(blockBodyCosplay)
	})
}

// BlockItem stops others from putting an asset on the player, or only the given
// options of it, such as "typed1". Locks are assets of group ItemMisc.
func (p *Player) BlockItem(group, name string, options ...string) *Call {
	return p.amend("BlockItems", listAsset(group, name, options))
}

// LimitItem is [Player.BlockItem] for all but the owner, lovers and the whitelist.
func (p *Player) LimitItem(group, name string, options ...string) *Call {
	return p.amend("LimitedItems", listAsset(group, name, options))
}

// UnblockItem undoes [Player.BlockItem].
func (p *Player) UnblockItem(group, name string) *Call {
	return p.amend("BlockItems", func(o object) {
		assets := o[group].object()
		delete(assets, name)
		o[group] = encode(assets)
	})
}

func listAsset(group, name string, options []string) func(object) {
	options = choose(len(options) == 0, []string{""}, slices.Clone(options))
	return func(o object) {
		assets := o[group].object()
		assets[name] = encode(append(assets[name].strings(), options...))
		o[group] = encode(assets)
	}
}

func (p *Player) amend(field string, change func(object)) *Call {
	return p.online("change "+field, func() error {
		p.revise(field, change)
		return nil
	})
}

func (p *Player) revise(field string, change func(object)) {
	o := p.outfit.account[field].object()
	change(o)
	p.outfit.account[field] = encode(o)
	p.send("AccountUpdate", dict{field: o})
}

// noteOwn keeps the client in step with a packet that its script wrote.
func (p *Player) noteOwn(event string, o object) {
	f := &p.outfit
	switch event {
	case "AccountUpdate":
		maps.Copy(f.account, o)
	case "ChatRoomCharacterPoseUpdate":
		f.pose = encode(oneOrMany(o["Pose"]))
		return
	case "ChatRoomCharacterUpdate":
		if o["ID"].str() != f.id.str() {
			return
		}
		f.pose = o["ActivePose"]
	case "ChatRoomCharacterExpressionUpdate":
	default:
		return
	}
	if o["Appearance"].isArray() {
		f.adopt(readGarb(o["Appearance"]))
		p.watchLocks()
	}
}
