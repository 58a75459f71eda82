package patrols

import "testing"

func TestTheCursor(t *testing.T) {
	route := func(keys string, order Order, repeat Repeat) Patrol {
		p := Patrol{Order: order, Repeat: repeat}
		for _, key := range keys {
			p.Waypoints = append(p.Waypoints, Waypoint{Location: string(key)})
		}
		return p
	}
	// take goes n waypoints on, past any called x.
	take := func(c *cursor, p Patrol, n int) (keys string) {
		for range n {
			if i, ok := c.Next(p, func(w Waypoint) bool { return w.Location != "x" }, func(n int) int { return n - 1 }); ok {
				keys += p.Waypoints[i].Location
				c.Pass()
			}
		}
		return keys
	}
	for _, tc := range []struct {
		keys, edited string
		order        Order
		repeat       Repeat
		want         string // three waypoints, the edit, and four more
	}{
		{"abxc", "abxc", "", "", "abc abca"},
		{"abcd", "abcd", "", BackAndForth, "abc dcba"},
		{"abx", "abx", "", BackAndForth, "abb abba"},
		{"abcxd", "abcxd", "", OneWay, "abc d"},
		{"abc", "abc", Random, "", "cbc bcbc"},
		{"abcd", "abcd", Random, OneWay, "dcb a"},
		{"x", "x", "", "", " "},
		{"abcd", "eabcd", "", "", "abc deab"},
		{"abcd", "abd", "", "", "abc dabd"},
		{"abc", "ab", "", OneWay, "abc "},
		{"abc", "ef", "", OneWay, "abc ef"},
	} {
		var c cursor
		before, after := route(tc.keys, tc.order, tc.repeat), route(tc.edited, tc.order, tc.repeat)
		got := take(&c, before, 3)
		c = c.Carry(before, after)
		if got += " " + take(&c, after, 4); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}
