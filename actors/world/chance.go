package world

import (
	"strconv"
	"strings"

	"github.com/veratown-bot/veratown/actors/feature"
)

func readChance(c *Condition) error {
	percent, err := strconv.ParseUint(strings.TrimSuffix(c.name, "%"), 10, 8)
	if err != nil || percent > 100 {
		return feature.Mistakef("A chance is a whole number of percent, from 0 to 100. Write it like chance:30.")
	}
	c.name, c.number = strconv.FormatUint(percent, 10), int64(percent)
	return nil
}

func chance(c Condition, s Subject) Answer {
	if s.Random == nil {
		return Unknown
	}
	return answerOf(int64(s.Random(100)) < c.number)
}

// Luck holds the numbers that chances have drawn, for a feature that decides the same
// conditions more than once and needs the same answer. The zero Luck is ready for use.
type Luck struct{ drawn map[string][]int }

// Keep returns s for one decision. Its chances fall as they did in the earlier ones with that name.
func (l *Luck) Keep(name string, s Subject) Subject {
	draw, used := s.Random, 0
	s.Random = func(n int) int {
		if l.drawn == nil {
			l.drawn = map[string][]int{}
		}
		if used == len(l.drawn[name]) {
			l.drawn[name] = append(l.drawn[name], draw(n))
		}
		used++
		return l.drawn[name][used-1]
	}
	return s
}
