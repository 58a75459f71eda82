package actors_test

import (
	"encoding/json"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/appearance"
)

func init() {
	code, err := appearance.WriteCode([]bc.Item{
		{Group: "HairFront", Name: "HairFront1"}, {Group: "Hat", Name: "Beret1"}, {Group: "Shoes", Name: "Shoes1"},
		{Group: "ItemMisc", Name: "WoodenSign", Property: json.RawMessage(`{"Text":"` + plantedText + `"}`)},
	})
	if err != nil {
		panic(err)
	}
	plots["outfit codes"] = []string{
		"A itemset import coded " + code, "R outfit allow", "A itemset apply @R coded", "A itemset {export coded|export kit|apply @R kit}",
		"A itemset import coded {" + code[:60] + "|" + code + "}", "A itemset takeoff @R coded", "A {itemset remove coded|undo}",
	}
}
