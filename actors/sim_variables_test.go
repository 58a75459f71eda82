package actors_test

func init() {
	plots["variables"] = []string{
		"A var define finds", "A var define notice per:room type:text", "A var set notice " + plantedText,
		`A rule add finder at:lobby if:finds<3 do:"var add finds {member} 1" do:"var top finds to:{member}"`, "P .place 4,2",
		"A var {add finds @N -2|set finds @Q 5}", "A var {show finds @P|top finds aloud|list}", "A var edit finds start:1",
		"A var reset finds {@P|}", "A var remove notice", "A undo", "A rule remove finder",
	}
}
