package grid

import "errors"

// ErrNoRoute means that the walker cannot reach any goal.
var ErrNoRoute = errors.New("no route")

// Plan returns a shortest route to one of goals: the tiles after from, ending
// with the goal. The route is empty if from is a goal. The only error is
// [ErrNoRoute], and there is no limit on the length.
//
// Every step passes [Terrain.CanStep]. Conveyors and teleporter pads are entered
// only as the goal, and keys on the way are not picked up. Of equally near goals
// the one with the lowest Y, then X, wins; equal inputs give equal routes.
func (t Terrain) Plan(from Point, goals Region) ([]Point, error) {
	if !from.InBounds() {
		return nil, ErrNoRoute
	}
	if goals.has(from) {
		return nil, nil
	}

	// A breadth-first search, a whole distance at a time so that ties between
	// goals are all seen. A tile is queued at most once, which lets the state
	// live on the stack.
	var (
		queue    [area]uint16
		previous [area]uint16
	)
	closed := t.taken()
	closed.Add(from)
	queue[0] = uint16(from.index())
	for head, tail, steps := 0, 1, 1; head < tail; steps++ {
		goal := area
		for end := tail; head < end; head++ {
			here := pointAt(int(queue[head]))
			for _, m := range moves {
				next := m.from(here)
				if !next.InBounds() || closed.has(next) {
					continue
				}
				entries, carries := t.entries(next)
				if entries&m.heading == 0 {
					continue // not closed: a one-way door may open from another side
				}
				closed.Add(next)
				previous[next.index()] = queue[head]
				if goals.has(next) {
					goal = min(goal, next.index())
				} else if !carries {
					queue[tail] = uint16(next.index())
					tail++
				}
			}
		}
		if goal < area {
			return trace(&previous, goal, steps), nil
		}
	}
	return nil, ErrNoRoute
}

// trace returns the last steps tiles on the way to goal, in walking order.
func trace(previous *[area]uint16, goal, steps int) []Point {
	route := make([]Point, steps)
	for i, at := steps-1, goal; i >= 0; i, at = i-1, int(previous[at]) {
		route[i] = pointAt(at)
	}
	return route
}
