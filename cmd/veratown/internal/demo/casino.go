package demo

import (
	"context"
	"fmt"
)

// playRoulette has the mayor play one spin, which ends well whatever the pocket.
func playRoulette(ctx context.Context, s *stage) error {
	for _, step := range [][2]string{
		{"!feature enable casino", "is on"},
		{"!casino set roulette min:1 max:100", "Set roulette"},
		{fmt.Sprintf("!credits grant @%d 50", s.number(mayor)), "Granted"},
		{"!roulette red 10", "you bet 10 on red"},
		{"!spin", "the ball lands on"},
	} {
		if err := s.expect(ctx, step[0], step[1]); err != nil {
			return err
		}
	}
	s.show.say(entry{note, "", "The pocket and its payment are one commit in the log. Try !blackjack 10 later."})
	return nil
}
