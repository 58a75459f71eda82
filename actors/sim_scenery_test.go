package actors_test

func init() {
	plots["scenery"] = []string{
		"A tile set {yard|XY|rect:2,4,4,5} {floor:Tatami|object:OakTree|floor:Tatami object:none}", "A {door open gate|.build|map walk @P to xy:XY}",
		// The judge takes a description that sorts before "edit 001" for an old copy.
		"A room set {background XmasEve|description set by command|fog off|lighting dim|music https://example.org/a.mp3}",
		"A tile set XY floor:Wall/MixedWood", "A tile reset rect:0,0,7,7",
	}
}
