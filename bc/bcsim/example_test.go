package bcsim_test

import (
	"context"
	"fmt"
	"log"

	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
)

// From across a map, a player sees only the part of a message that is in
// brackets, and only up to the first closing one.
func Example() {
	ctx := context.Background()
	must := func(c *bcsim.Call) {
		if err := c.Wait(ctx); err != nil {
			log.Fatal(err)
		}
	}
	dialer := bcsim.NewServer(bcsim.Options{}).Dialer("http://localhost")
	host := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{Name: "Host"})
	guest := bcsim.NewPlayer(dialer, bcsim.PlayerConfig{Name: "Guest"})
	defer host.Close()
	defer guest.Close()

	field := grid.NewMap(grid.Always, grid.Cell{Tile: 100, Object: grid.NoObject})
	must(host.Register())
	must(host.Create(bcsim.RoomSettings{Name: "Field", MapData: field.MapData()}))
	must(host.Place(grid.Point{X: 0, Y: 0}))
	must(guest.Register())
	must(guest.Join("Field"))
	must(host.Type("Hello! (Meet me at (5,5) at noon"))

	line, err := guest.Await(ctx, "Meet")
	fmt.Println(line, err)
	// Output: Host: (Meet me at (5,5) <nil>
}
