package bench

import (
	"fmt"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/bc/socket"
)

const (
	crowdPerRoom = 19
	origin       = "http://localhost"
	password     = "bench"
)

// A crowd fills rooms with members who only walk. They are bare links to the
// simulator, since a thousand [bcsim.Player]s would take the processor from the bot.
type crowd struct {
	*rig
	lastBot bc.MemberNumber
	extras  []*extra
	moves   int
}

type extra struct {
	conn  socket.Conn
	heard chan string // the first few events' names
}

func (e *extra) Closed(error) {}

func (e *extra) Receive(p bc.Packet) {
	select {
	case e.heard <- p.Event:
	default:
	}
}

func (r *rig) newCrowd(rooms int) *crowd {
	c := &crowd{rig: r, lastBot: bc.MemberNumber(rooms)}
	for i := range rooms * crowdPerRoom {
		account := fmt.Sprint("Extra", i)
		_, err := r.server.AddAccount(account, password)
		r.must(err)
		e := &extra{heard: make(chan string, 64)}
		e.conn = r.server.Dialer(origin).Dial(e)
		r.b.Cleanup(e.conn.Close)
		c.await(e, "ServerInfo")
		c.send(e, "AccountLogin", object{"AccountName": account, "Password": password})
		c.await(e, "LoginResponse")
		c.send(e, "AccountUpdate", profile(i))
		c.send(e, "ChatRoomJoin", object{"Name": roomName(i % rooms)})
		c.await(e, "ChatRoomSync")
		c.extras = append(c.extras, e)
	}
	return c
}

type object = map[string]any

// groups are the game's own, since a bot may do extra work for one that it does not know.
var groups = strings.Fields(`BodyUpper Hat HandAccessoryLeft HandAccessoryRight TailStraps ClothOuter Cloth Decals BodyMarkings
	FaceMarkings HairFront HairBack ClothAccessory ClothLower Socks SocksLeft SocksRight ItemArms
	ItemNeck ItemNeckAccessories ItemNeckRestraints ItemHood Jewelry Eyebrows Mouth ItemDevices
	ItemBoots Corset ItemTorso ItemTorso2 Shoes HairAccessory1 HairAccessory2 HairAccessory3 ItemMouth
	ItemMouth2 ItemMouth3 Mask ItemLegs ItemFeet`)

// profile is that of a dressed character with a biography: about 12 KB as the
// room sees it.
func profile(seed int) object {
	var items []object
	for i, group := range groups {
		color := fmt.Sprintf("#%06X", (seed*40+i)*7919%(1<<24))
		item := object{"Group": group, "Name": fmt.Sprint("Garment", i), "Color": []string{color, "Default", color}}
		if i%2 == 0 {
			item["Property"] = object{"TypeRecord": object{"typed": i % 3}, "OverridePriority": i, "Opacity": []int{1, 1, 1}}
		}
		if i%10 == 0 {
			item["Craft"] = object{"Name": "Keepsake", "Description": strings.Repeat("Made with care. ", 10), "MemberNumber": seed}
		}
		items = append(items, item)
	}
	return object{
		"Appearance":           items,
		"Description":          strings.Repeat("I came to town for the tea. ", 80),
		"Crafting":             strings.Repeat("0123456789", 300),
		"OnlineSharedSettings": object{"GameVersion": "R131", "AllowFullWardrobeAccess": true, "Mod": strings.Repeat("settings", 100)},
		"ArousalSettings":      object{"Active": "Inactive", "Progress": 0, "Activity": strings.Repeat("d", 80)},
		"Reputation":           []object{{"Type": "Dominant", "Value": seed % 100}},
	}
}

func (c *crowd) send(e *extra, event string, payload object) { c.must(send(e.conn, event, payload)) }

func (c *crowd) await(e *extra, event string) {
	for {
		select {
		case heard := <-e.heard:
			if heard == event {
				return
			}
		case <-c.ctx.Done():
			c.b.Fatalf("waiting for %s: %v", event, c.ctx.Err())
		}
	}
}

// move has every member take a step each reportDelay, for that long, and returns
// the number of steps. They are spread evenly, so that few syncs come together.
func (c *crowd) move(d time.Duration) int {
	start, gap := time.Now(), reportDelay/time.Duration(len(c.extras))
	steps := int(d / gap)
	for step := range steps {
		time.Sleep(time.Until(start.Add(time.Duration(step) * gap)))
		round, i := c.moves/len(c.extras), c.moves%len(c.extras)
		row := i * crowdPerRoom / len(c.extras)
		c.send(c.extras[i], "ChatRoomCharacterMapDataUpdate", object{
			"Pos": object{"X": round % grid.Size, "Y": row}, "PrivateState": object{},
		})
		c.moves++
	}
	return steps
}
