package patrols

import "slices"

// A cursor is how far a patrol has come. The zero cursor is at its beginning.
type cursor struct {
	// at is the waypoint that it heads for, if chosen is set, and otherwise the last.
	at            int
	begun, chosen bool
	back          bool
	// visited has a bit for each waypoint that a random one-way patrol has had.
	visited uint64
}

// Next returns the index of the waypoint to head for, passing over those that are
// not eligible. It returns the same one until [cursor.Pass], while that stays
// eligible. If there is none it returns false, and changes nothing.
func (c *cursor) Next(p Patrol, eligible func(Waypoint) bool, random func(n int) int) (int, bool) {
	if c.chosen && eligible(p.Waypoints[c.at]) {
		return c.at, true
	}
	next, ok := c.following(p, eligible)
	if p.Order == Random {
		next, ok = c.drawn(p, eligible, random)
	}
	if ok {
		next.begun, next.chosen = true, true
		*c = next
	}
	return c.at, ok
}

func (c cursor) following(p Patrol, eligible func(Waypoint) bool) (cursor, bool) {
	n := len(p.Waypoints)
	for range 2 * n {
		switch {
		case !c.begun:
			c.begun = true
		case p.Repeat == OneWay && c.at == n-1:
			return c, false
		case p.Repeat == BackAndForth && n > 1:
			if c.back = c.at == n-1 || c.back && c.at > 0; c.back {
				c.at--
			} else {
				c.at++
			}
		default:
			c.at = (c.at + 1) % n
		}
		if eligible(p.Waypoints[c.at]) {
			return c, true
		}
	}
	return c, false
}

// drawn takes the last waypoint again only if there is no other.
func (c cursor) drawn(p Patrol, eligible func(Waypoint) bool, random func(int) int) (cursor, bool) {
	var choices []int
	for i, w := range p.Waypoints {
		if (p.Repeat != OneWay || c.visited&(1<<i) == 0) && eligible(w) {
			choices = append(choices, i)
		}
	}
	if len(choices) > 1 && c.begun {
		choices = slices.DeleteFunc(choices, func(i int) bool { return i == c.at })
	}
	if len(choices) == 0 {
		return c, false
	}
	c.at = choices[random(len(choices))]
	return c, true
}

// Pass puts the waypoint that was chosen behind c.
func (c *cursor) Pass() {
	if c.chosen {
		c.chosen, c.visited = false, c.visited|1<<c.at
	}
}

// Begun reports whether a waypoint has been passed.
func (c cursor) Begun() bool { return c.visited != 0 }

// Heading returns the waypoint that was chosen and is not yet passed, if any.
func (c cursor) Heading() (int, bool) { return c.at, c.chosen }

// Carry returns c for a patrol that was edited. It stays with its waypoint, or if
// that is gone, heads for the first later one that is left. With none, a one-way
// patrol is at its end, and any other starts over.
func (c cursor) Carry(before, after Patrol) cursor {
	if !c.begun {
		return c
	}
	// A place may be listed twice, so the nearest listing counts.
	moved := func(i int) int {
		best := -1
		for j, w := range after.Waypoints {
			if w.SamePlace(before.Waypoints[i]) && (best < 0 || max(j-i, i-j) < max(best-i, i-best)) {
				best = j
			}
		}
		return best
	}
	next := cursor{begun: true, back: c.back}
	for i := range before.Waypoints {
		if j := moved(i); j >= 0 && c.visited&(1<<i) != 0 {
			next.visited |= 1 << j
		}
	}
	step := 1
	if c.back {
		step = -1
	}
	for i := c.at; i >= 0 && i < len(before.Waypoints); i += step {
		if next.at = moved(i); next.at >= 0 {
			next.chosen = c.chosen || i != c.at
			return next
		}
	}
	if after.Repeat == OneWay && next.Begun() {
		return cursor{at: len(after.Waypoints) - 1, begun: true, visited: next.visited}
	}
	return cursor{}
}
