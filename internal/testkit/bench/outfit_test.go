package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
)

var tenPieces = []bc.Item{
	{Group: "Hat", Name: "Beret1"}, {Group: "Cloth", Name: "CustomTShirt"}, {Group: "ClothLower", Name: "Skirt1"},
	{Group: "Socks", Name: "Socks2"}, {Group: "Shoes", Name: "Shoes1"}, {Group: "Gloves", Name: "Gloves1"},
	{Group: "Glasses", Name: "Glasses1"}, {Group: "Necklace", Name: "Necklace1"}, {Group: "ClothOuter", Name: "LabCoat"},
	{Group: "Bracelet", Name: "Wristband"},
}

// timeOutfit has the admin put a set on a dressed member, and times it in their two clients.
func timeOutfit(b *testing.B, t *table, program string) {
	r := newRowRig(b, 2)
	r.handOver(program)
	admin, wearer := r.admin(), r.players[1]
	hears := func(p *bcsim.Player, text string) bcsim.Line {
		line, err := p.Await(r.ctx, text)
		r.must(err)
		return line
	}
	r.must(admin.Wear(tenPieces...).Wait(r.ctx))
	r.must(wearer.Wear(bcsim.Everyday()...).Wait(r.ctx))
	admin.Type("!itemset save ten")
	hears(admin, "10 pieces")
	wearer.Type("!outfit allow")
	hears(wearer, "I may now")
	time.Sleep(rest)

	ordered := time.Now()
	admin.Type(fmt.Sprintf("!itemset apply @%d ten", wearer.Number()))
	r.must(wearer.Until(r.ctx, func() bool {
		return !slices.ContainsFunc(tenPieces, func(piece bc.Item) bool {
			worn, _ := wearer.Wearing(piece.Group)
			return worn.Name != piece.Name
		})
	}))
	t.judge("Ten-piece set, until worn", "%.2f s", time.Since(ordered).Seconds(), 3, "", atMost(1))
	t.judge("Until its report", "%.2f s", hears(admin, "10 of 10 done").Time.Sub(ordered).Seconds(), 5, "", atMost(1))
}
