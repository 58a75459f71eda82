package appearance

import (
	"slices"
	"strings"
)

// A scene is an outfit with one group emptied, and the item meant for that group.
// Its questions note when the answer rests on an item that the facts don't list.
type scene struct {
	*tables
	outfit outfit
	item   worn
	doubt  string // the name of such an item
}

// prerequisites checks those of item and of its options against the rest of o.
func (t *tables) prerequisites(o outfit, item worn) Check {
	verdict, rest := pass, o.without(item.Group)
	for _, name := range item.every(needs) {
		s := scene{tables: t, outfit: rest, item: item}
		met, known := s.meets(name)
		switch {
		case !known:
			verdict = all(verdict, unsupported(reasonPrerequisite, "%s needs %.64q, a rule that we don't know", item.Name, name))
		case s.doubt != "":
			verdict = all(verdict, unknown(reasonPrerequisite, "%s needs %s, and that depends on %.64q, which is not in the catalog", item.Name, name, s.doubt))
		case !met:
			return refuse(reasonPrerequisite, "%s doesn't go with what they wear: it needs %s", item.Name, name)
		}
	}
	return verdict
}

// Prerequisites that ask one thing, by the groups, effect or attribute that they ask about.
var (
	needEmpty = map[string][]string{
		"NoItemArms": {"ItemArms"}, "NoItemFeet": {"ItemFeet"}, "NoItemHands": {"ItemHands"}, "NoItemLegs": {"ItemLegs"},
		"HoodEmpty": {"ItemHood"}, "EyesEmpty": {"ItemHead"},
		"VulvaEmpty": {"ItemVulva"}, "ClitEmpty": {"ItemVulvaPiercings"}, "ButtEmpty": {"ItemButt"},
		"NoClothLower": {"ClothLower"}, "NoOuterClothes": {"Cloth", "ClothLower", "ClothOuter"},
		"NakedFeet": {"ItemBoots", "Socks", "Shoes"}, "NakedHands": {"ItemHands", "Gloves"},
		"DisplayFrame": {"ItemArms", "ItemLegs", "ItemFeet", "ItemBoots", "Cloth", "ClothLower", "Shoes"},
	}
	needNoEffect = map[string]string{
		"NotMounted": "Mounted", "NotLifted": "Lifted", "NotChaste": "Chaste", "NotChained": "IsChained",
		"NoErection": "ForcedErection", "CanCoverVulva": "VulvaShaft",
	}
	// CuffedLegs does ask about the feet in the game.
	needEffect = map[string]string{"OnBed": "OnBed", "CuffedArms": "CuffedArms", "CuffedFeet": "CuffedFeet", "CuffedLegs": "CuffedFeet"}
	needAttr   = map[string]string{"CanAttachMittens": "CanAttachMittens", "NeedsChestHarness": "IsChestHarness", "NeedsHipHarness": "IsHipHarness"}

	// These list a group, then assets in it.
	needAsset = map[string][]string{
		"NeedsNippleRings": {"ItemNipplesPiercings", "RoundPiercing"},
		"HasBreasts":       {"BodyUpper", "Small", "Normal", "Large", "XLarge"},
		"HasFlatChest":     {"BodyUpper", "FlatSmall", "FlatMedium"},
		"HasVagina":        {"Pussy", "Pussy1", "Pussy2", "Pussy3"},
		"HasPenis":         {"Pussy", "Penis"},
	}
	needNoAsset = map[string][]string{
		"CannotBeSuited": {"ItemArms", "FullLatexSuit"},
		"NotMasked":      {"ItemHood", "OldGasMask"},
		"NoMaidTray":     {"ItemMisc", "WoodenMaidTray", "WoodenMaidTrayFull"},
		"CannotHaveWand": {"ItemVulva", "WandBelt", "HempRopeBelt"},
		"NoChastityCage": {
			"ItemVulva", "TechnoChastityCage", "PlasticChastityCage1", "PlasticChastityCage2",
			"FlatChastityCage", "ChastityPouch", "Ballspreader",
		},
	}

	needBareTorso = []string{"HarnessBra1", "HarnessBra2", "LeatherBreastBinder", "LeatherStrapBra1", "NavelBar1"}
	headLayers    = []string{"ItemNeck", "ItemMouth", "ItemMouth2", "ItemMouth3", "ItemHead", "Mask", "ItemHood"}
)

func (s *scene) meets(name string) (met, known bool) {
	if groups, ok := needEmpty[name]; ok {
		return !s.wears(groups...), true
	}
	if effect, ok := needNoEffect[name]; ok {
		return !s.effect(effect), true
	}
	if effect, ok := needEffect[name]; ok {
		return s.effect(effect), true
	}
	if attr, ok := needAttr[name]; ok {
		return s.some(nil, lists(attrs, attr)), true
	}
	if row, ok := needAsset[name]; ok {
		return s.holds(row[0], row[1:]...), true
	}
	if row, ok := needNoAsset[name]; ok {
		return !s.holds(row[0], row[1:]...), true
	}
	if pose, ok := strings.CutPrefix(name, "Can"); ok && s.poses[pose] != "" {
		return s.canTake(pose), true
	}
	return s.meetsCompound(name)
}

func (s *scene) meetsCompound(name string) (met, known bool) {
	switch name {
	case "GagFlat", "AccessFullPenis", "RemotesAllowed":
		met = true
	case "Collared":
		met = s.wears("ItemNeck")
	case "CanBeCeilingTethered":
		met = s.wears("ItemArms", "ItemTorso", "ItemTorso2", "ItemPelvis")
	case "NotKneeling":
		met = !s.some(nil, lists(setPose, "Kneel", "KneelingSpread")) ||
			slices.ContainsFunc([]string{"BaseLower", "LegsClosed", "Spread"}, s.available)
	case "NotSuspended":
		met = !s.effect("Suspended") && !s.some(nil, lists(setPose, "Suspension"))
	case "CuffedArmsOrEmpty", "CuffedLegsOrEmpty", "CuffedFeetOrEmpty":
		effect := strings.TrimSuffix(name, "OrEmpty")
		met = !s.wears("Item"+strings.TrimPrefix(effect, "Cuffed")) || s.effect(effect)
	case "GasMask":
		met = !s.holds("ItemArms", "Pillory") && !s.holds("ItemDevices", "TheDisplayFrame")
	case "CanHaveErection":
		met = s.holds("Pussy", "Penis") && !s.effect("Chaste")
	case "CanBeLimp":
		met = s.holds("Pussy", "Penis") && !s.effect("ForcedErection")
	case "AccessTorso":
		met = !slices.Contains(needBareTorso, s.item.Name) || s.open("ItemTorso", "Cloth", "ClothOuter")
	case "AccessBreast":
		met = s.open("ItemBreast", "Cloth", "ClothOuter", "Bra")
	case "AccessBreastSuitZip":
		met = s.open("ItemNipplesPiercings", "Cloth", "ClothOuter", "Suit")
	case "AccessVulva":
		met = s.reachable("ItemVulva") && !s.effect("Chaste")
	case "AccessButt":
		met = s.reachable("ItemButt") && !s.effect("ButtChaste")
	case "AccessCrotch":
		met = !s.some([]string{"Cloth", "ClothLower", "ClothOuter", "Socks", "Panties"}, lists(blocks, "ItemPelvis")) &&
			slices.ContainsFunc([]string{"ItemVulva", "ItemVulvaPiercings", "ItemButt"}, func(zone string) bool {
				return s.open(zone, "ClothLower", "Panties")
			})
	case "AccessMouth":
		met = !s.under(lists(effects, "BlockMouth"))
	case "BlockedMouth":
		met = s.under(lists(effects, "BlockMouth"))
	case "NotProtrudingFromMouth":
		met = !s.under(lists(effects, "ProtrudingMouth"))
	case "GagUnique":
		met = !s.under(lists(needs, "GagFlat", "GagCorset", "GagUnique"))
	case "GagCorset":
		met = !s.under(lists(needs, "GagCorset"))
	default:
		return false, false
	}
	return met, true
}

func lists(l list, entries ...string) func(worn) bool {
	return func(w worn) bool {
		return slices.ContainsFunc(w.own(l), func(e string) bool { return slices.Contains(entries, e) })
	}
}

// some reports whether a listed item in one of groups passes test. Nil means
// every group. An unlisted item matters only if no listed one settles it.
func (s *scene) some(groups []string, test func(worn) bool) bool {
	doubt := s.doubt
	for _, w := range s.outfit {
		switch {
		case groups != nil && !slices.Contains(groups, w.Group):
		case w.asset == nil:
			doubt = w.Group + "/" + w.Name
		case test(w):
			return true
		}
	}
	s.doubt = doubt
	return false
}

func (s *scene) wears(groups ...string) bool {
	return slices.ContainsFunc(s.outfit, func(w worn) bool { return slices.Contains(groups, w.Group) })
}

func (s *scene) holds(group string, names ...string) bool {
	return s.some([]string{group}, func(w worn) bool { return slices.Contains(names, w.Name) })
}

func (s *scene) effect(name string) bool {
	return s.some(nil, func(w worn) bool { return slices.Contains(w.every(effects), name) })
}

// open reports whether every item in groups exposes zone.
func (s *scene) open(zone string, groups ...string) bool {
	return !s.some(groups, func(w worn) bool { return !slices.Contains(w.own(exposes), zone) })
}

func (s *scene) reachable(zone string) bool {
	over := []string{"Cloth", "ClothLower", "Panties", "Socks", "ItemPelvis", "ItemVulvaPiercings"}
	return !s.some(over, lists(blocks, zone)) && s.open(zone, "ClothLower", "Panties")
}

// under asks about the layers on the head that lie beneath the item.
func (s *scene) under(test func(worn) bool) bool {
	if i := slices.Index(headLayers, s.item.Group); i >= 0 {
		return s.some(headLayers[:i], test)
	}
	return s.some(headLayers, test)
}

const wholeBody = "BodyFull"

func (s *scene) canTake(pose string) bool {
	return s.available(pose) || slices.ContainsFunc(s.item.own(allowPose), func(other string) bool {
		return (s.poses[other] == s.poses[pose] || s.poses[other] == wholeBody) && s.available(other)
	})
}

// available reports whether no worn item rules pose out.
func (s *scene) available(pose string) bool {
	category := s.poses[pose]
	return !s.some(nil, func(w worn) bool {
		allowed := w.own(allowPose)
		return !slices.Contains(allowed, pose) && slices.ContainsFunc(allowed, func(p string) bool {
			c := s.poses[p]
			return c == category || category == wholeBody && (c == "BodyUpper" || c == "BodyLower")
		})
	})
}
