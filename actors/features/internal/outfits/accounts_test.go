package outfits_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

// A cast is a town with a bot and a helper, which a guest tries to dress.
type cast struct {
	*simtown.Town
	t            *testing.T
	admin, guest *bcsim.Player
	dressable    bool
}

var ownAccounts = []string{"plaza", "guard"}

func newCast(t *testing.T, dressable bool) *cast {
	c := &cast{t: t, dressable: dressable}
	c.Town = simtown.New(t, simtown.Options{
		Rooms: []simtown.Room{{Key: "plaza"}}, Helpers: []simtown.Helper{{Key: "guard", Room: "plaza"}},
		Town: actortest.Options{Configure: func(cfg *actors.Config) {
			cfg.Rooms[0].Dressable, cfg.Helpers[0].Dressable = c.dressable, c.dressable
		}},
	})
	c.admin, c.guest = c.Join("Admin", "plaza", 5, 5), c.Join("Guest", "plaza", 7, 7)
	return c
}

func (c *cast) restart(dressable bool) {
	c.dressable = dressable
	c.Stop()
	c.Start()
	c.Ready()
}

// meddle has the guest put a hat, locked shoes and an item of a mod on an account.
func (c *cast) meddle(account string) {
	id := c.Actors().Room("plaza").Member(c.Number(account)).Character.ID
	c.Do(c.guest.Send("ChatRoomCharacterUpdate", map[string]any{"ID": id, "Appearance": json.RawMessage(fmt.Sprintf(`[
		{"Group":"Hat","Name":"Beret1"}, {"Group":"Halo","Name":"Glow"},
		{"Group":"ItemBoots","Name":"BalletHeels","Property":{"Effect":["Lock"],"LockedBy":"MetalPadlock","LockMemberNumber":%d}}]`, c.guest.Number()))}))
}

// order has the admin give a command, in which %d stands for the account's number.
func (c *cast) order(line, account, want string) {
	c.t.Helper()
	got := c.Command(c.admin, fmt.Sprintf(line, c.Number(account)))
	c.Wait(5 * time.Second)
	if got += strings.Join(c.Replies(c.admin.Number()), "\n"); !strings.Contains(got, want) {
		c.t.Errorf("%s for %s: no %q in %q", line, account, want, got)
	}
}

func (c *cast) wears(account string, want ...string) {
	c.t.Helper()
	var got []string
	for _, item := range c.Server.Outfit(c.Number(account)) {
		got = append(got, item.Name)
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("%s wears %q, want %q", account, got, want)
	}
}

func TestGuestsDressOurAccountsOnlyIfTheOperatorAllowsIt(t *testing.T) {
	c := newCast(t, false)
	for _, account := range ownAccounts {
		c.meddle(account)
		c.wears(account)
	}
	c.restart(true)
	for _, account := range ownAccounts {
		c.meddle(account)
		c.wears(account, "Beret1", "Glow", "BalletHeels")
	}
}

func TestAdminsUndressAndDressOurAccounts(t *testing.T) {
	c := newCast(t, true)
	for _, account := range ownAccounts {
		c.meddle(account)
	}
	c.restart(false)
	c.Do(c.admin.Wear(bc.Item{Group: "Shoes", Name: "Sneakers1"}))
	c.Command(c.admin, "!itemset save shoes")
	for _, account := range ownAccounts {
		c.order("!outfit remove @%d ItemBoots", account, "Done: remove ItemBoots")
		c.order("!outfit remove @%d halo", account, "Done: remove Halo")
		c.order("!outfit add @%d Hat Bandana", account, "Done: add Hat Bandana")
		c.order("!itemset apply @%d shoes", account, "1 of 1 done")
		c.wears(account, "Bandana", "Sneakers1")
		if got := c.Command(c.guest, fmt.Sprintf("!outfit remove @%d Hat", c.Number(account))); !strings.Contains(got, "Only a") {
			t.Errorf("the guest heard %q", got)
		}
		if got := c.Replies(c.Number(account)); len(got) > 0 {
			t.Errorf("%s was whispered %q", account, got)
		}
	}
	c.order("!outfit remove @%d Shoes", "plaza", "Done")
	c.order("!helper task guard dress shoes @%d", "plaza", "1 of 1 done")
	c.wears("plaza", "Bandana", "Sneakers1")
}

func TestFiveFittingsByAHelperAreOneNotice(t *testing.T) {
	c := newCast(t, false)
	c.Command(c.guest, "!outfit allow")
	hats := []string{"Beret1", "Bandana"}
	for _, hat := range hats {
		c.Do(c.admin.Wear(bc.Item{Group: "Hat", Name: hat}))
		c.Command(c.admin, "!itemset save "+strings.ToLower(hat)+" Hat")
	}
	for i := range 5 {
		c.Command(c.admin, fmt.Sprintf("!helper task guard dress %s @%d", strings.ToLower(hats[i%2]), c.guest.Number()))
		c.Wait(4 * time.Second)
		if hat, _ := c.guest.Wearing("Hat"); hat.Name != hats[i%2] {
			t.Fatalf("after fitting %d the guest wears %q", i, hat.Name)
		}
	}
	if told := strings.Join(c.Replies(c.guest.Number()), "\n"); strings.Count(told, "has changed your outfit") != 1 {
		t.Errorf("the guest was told %q", told)
	}
}
