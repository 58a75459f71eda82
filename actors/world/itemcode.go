package world

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
	"github.com/veratown-bot/veratown/internal/phrase"
)

// This file makes an item set from an outfit code, and a code from a set.

// Expand returns s with pieces in place of its Code, and a sentence for each thing that it
// has left out. A piece that s lists replaces what the code has in that group.
func (s ItemSet) Expand(in feature.Definitions) (_ feature.Definition, leftOut []feature.Text, _ error) {
	if s.Code == "" {
		return s, nil, nil
	}
	items, err := appearance.ReadCode(s.Code)
	if err != nil {
		return nil, nil, faultAt("code", feature.Refuse("bad_code", "Bad code: %v.", err))
	}
	imported := importer{facts: in.Assets(), listed: s.Pieces, groups: map[string]appearance.Kind{}}
	groups := in.Assets().Groups()
	for _, g := range groups {
		imported.groups[g.Name] = g.Kind
	}
	for i, item := range items {
		imported.add(i+1, item)
	}
	if leftOut = imported.notes; imported.body != nil {
		leftOut = append(leftOut, feature.Textf("Left out the body, which a code never changes: %s.", strings.Join(imported.body, ", ")))
	}
	if len(imported.pieces)+len(s.Pieces) == 0 {
		why := feature.Lines(leftOut[max(0, len(leftOut)-10):]...)
		return nil, nil, faultAt("code", feature.Refuse("bad_code", "The code has no clothes or items that I can keep.\n%s", why))
	}
	// Clothes can cover an item's place, so the items go on first, and then the clothes from the inside out.
	place := func(p Piece) int {
		i := slices.IndexFunc(groups, func(g appearance.Group) bool { return g.Name == p.Group })
		if groups[i].Kind == appearance.KindItem {
			return len(groups) + i
		}
		return i
	}
	slices.SortFunc(imported.pieces, func(a, b Piece) int { return cmp.Compare(place(b), place(a)) })
	s.Code, s.Pieces = "", slices.Concat(imported.pieces, s.Pieces)
	return s, leftOut, nil
}

// An importer collects the pieces of one code.
type importer struct {
	facts  *appearance.Facts
	groups map[string]appearance.Kind
	// listed are the pieces that the set has besides.
	listed, pieces []Piece
	body           []string
	notes          []feature.Text
}

func (im *importer) notef(format string, args ...any) {
	im.notes = append(im.notes, feature.Textf(format, args...))
}

// add takes the nth item of the code, or notes why not.
func (im *importer) add(n int, item bc.Item) {
	inGroup := func(p Piece) bool { return strings.EqualFold(p.Group, item.Group) }
	switch kind, known := im.groups[item.Group]; {
	case item.Group == "":
		im.notef("Left out entry %d: it is no item.", n)
	case !known:
		im.notef("Left out %s: the %s catalog has no such group, so it is of a mod or of another release.", feature.Quote(item.Group), im.facts.Release())
	case kind == appearance.KindBody:
		if !slices.Contains(im.body, item.Group) {
			im.body = append(im.body, item.Group)
		}
	case kind == appearance.KindScript:
		im.notef("Left out %s: it is a script.", item.Group)
	case slices.ContainsFunc(im.listed, inGroup), slices.ContainsFunc(im.pieces, inGroup):
		im.notef("Left out %s in %s: the set has another piece in that group.", feature.Quote(item.Name), item.Group)
	case len(im.listed)+len(im.pieces) >= maxPieces:
		im.notef("Left out %s: a set has at most %d pieces.", item.Group, maxPieces)
	default:
		im.adopt(item)
	}
}

func (im *importer) adopt(item bc.Item) {
	change, dropped, check := im.facts.Adopt(item)
	if !check.OK() {
		im.notef("Left out %s: %v.", item.Group, check.Why())
		return
	}
	p := PieceOf(change)
	if len(p.details()) > maxDetailBytes && len(p.Properties) > 0 {
		p.Properties, dropped = nil, append(dropped, phrase.Errorf("its other properties take it over %d KiB", maxDetailBytes>>10))
	}
	if len(p.details()) > maxDetailBytes {
		p.Craft, dropped = nil, append(dropped, phrase.Errorf("its crafted details take it over %d KiB", maxDetailBytes>>10))
	}
	if err := cmp.Or(p.validate(), p.check(im.facts)); err != nil {
		im.notef("Left out %s: %v.", item.Group, err)
		return
	}
	for _, why := range dropped {
		im.notef("Left out a detail of %s: %v.", item.Group, why)
	}
	im.pieces = append(im.pieces, p)
}

// AsCode returns the outfit code of s, whose details must be in the clear, and a sentence for
// each thing that a code can't hold.
func (s ItemSet) AsCode(facts *appearance.Facts) (code string, leftOut []feature.Text, err error) {
	var items []bc.Item
	for _, p := range s.Pieces {
		if p.Sealed != nil {
			return "", nil, feature.Refuse("unreadable", "The town key can't open the details of %s in item set %s.", p.Group, s.Key)
		} else if p.Remove {
			leftOut = append(leftOut, feature.Textf("Left out %s: a code can't say to empty a group.", p.Group))
			continue
		}
		change := p.Change()
		if change.Lock != nil && !change.Lock.IsPlain() {
			change.Lock = nil
			leftOut = append(leftOut, feature.Textf("Left out a detail of %s: %v.", p.Group, feature.Textf("its lock needs a secret, a timer or a relationship")))
		}
		if item, check := facts.Share(change); check.OK() {
			items = append(items, item)
		} else {
			leftOut = append(leftOut, feature.Textf("Left out %s: %v.", p.Group, check.Why()))
		}
	}
	if items == nil {
		return "", nil, feature.Refuse("nothing_worn", "Item set %s has nothing that a code can hold.\n%s", s.Key, feature.Lines(leftOut...))
	}
	code, err = appearance.WriteCode(items)
	return code, leftOut, err
}

// maxCodes is as many item sets as a room can have. It keeps the work on a game that is far too large short.
const maxCodes = 200

// Expand returns g with pieces in place of its item sets' codes, as [ItemSet.Expand] does.
func (g Game) Expand(in feature.Definitions) (_ feature.Definition, leftOut []feature.Text, _ error) {
	if len(g.ItemSets) > maxCodes {
		return nil, nil, faultAt("itemsets", feature.Refuse("too_many", "The game has more %s than a room can have.", "itemsets"))
	}
	g.ItemSets = slices.Clone(g.ItemSets)
	for i, s := range g.ItemSets {
		expanded, notes, err := s.Expand(in)
		if err != nil {
			return nil, nil, faultAt("itemsets/"+strconv.Itoa(i), err)
		}
		g.ItemSets[i] = expanded.(ItemSet)
		for _, note := range notes {
			leftOut = append(leftOut, feature.Textf("item set %.40s: %s", s.Key, note))
		}
	}
	return g, leftOut, nil
}
