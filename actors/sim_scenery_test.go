package actors_test

func init() {
	plots["scenery"] = []string{
		"A tile set {yard|XY|rect:2,4,4,5} {floor:Tatami|object:OakTree|floor:Tatami object:none}", "A {door open gate|.build|map walk @P to xy:XY}",
		"A room set {background XmasEve|description A square.|fog off|lighting dim|music https://example.org/a.mp3}",
		"A tile set XY floor:Wall/MixedWood", "A tile reset rect:0,0,7,7",
	}
}
