package scenery

import "slices"

// These are MapData.Effects as BC's client packs it for a map with one effect on every tile.
const unlit = "EAApAIABfwb/e/9//284fg=="

var lightings = []option{
	{none, nil},
	{"dim", "EAAtAIABbwb/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr5vAAA="},
	{"dusk", "EAAxAIABbwb/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr5vAAA="},
	{"dark", "EAA1AIABbwb/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr5vAAA="},
	{"red", "EAA5AIABbwb/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr5vAAA="},
	{"blue", "EAA9AIABbwb/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr9v73v/vr5vAAA="},
	{"green", "FAAhAMAAXwZ/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993AAA="},
	{"yellow", "FAAjAMAAXwZ/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993/31/X993AAA="},
}

// isPainted reports whether a map's effects differ from tile to tile.
func isPainted(effects string) bool {
	return effects != "" && effects != unlit && !slices.ContainsFunc(lightings, func(o option) bool { return o.value == effects })
}
