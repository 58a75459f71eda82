package actors_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// firstRow is south of the bot.
const firstRow = 20

// crossTheMap has member 1 order all 19, themselves included, from the west edge to the east one.
func crossTheMap(t *testing.T) (tn *actortest.Town, ordered time.Time) {
	tn = actortest.New(t, actortest.Options{})
	for y := range 19 {
		tn.Join(bc.MemberNumber(y+1), 0, firstRow+y)
	}
	tn.Obey(500 * time.Millisecond)
	tn.Wait(5 * time.Second)
	tn.Pause(true)
	for y := range 19 {
		tn.Command(1, fmt.Sprintf("map walk @%d to xy:39,%d", y+1, firstRow+y))
	}
	return tn, tn.Now()
}

func TestRoutesRepliesSharePacketsAndLeaveTheLimitToSteps(t *testing.T) {
	tn, ordered := crossTheMap(t)
	tn.Wait(70 * time.Second)

	var last time.Time
	var lines []string
	whispers, steps := 0, 0
	for _, s := range tn.Sent() {
		if _, ok := s.Teleport(); ok {
			last, steps = s.Time, steps+1
		} else if text, ok := s.Whisper(); ok {
			whispers, lines = whispers+1, append(lines, strings.Split(text, "\n")...)
		}
	}
	if share := float64(steps) / (last.Sub(ordered).Seconds() + 0.5) / (14 / 1.2); steps != 19*39 || share < 0.95 {
		t.Errorf("%d steps took %.1f%% of the packet limit, beside %d whispers", steps, 100*share, whispers)
	}
	for y := range 19 {
		for _, want := range []string{fmt.Sprintf("to 39,%d: 39 steps", firstRow+y), fmt.Sprintf("arrived at 39,%d after", firstRow+y)} {
			if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, want) }) {
				t.Errorf("no line has %q", want)
			}
		}
	}
	if sent := repliesThatEnded(tn)[events.DispatchedUnconfirmed]; sent != len(lines) || whispers >= sent {
		t.Errorf("%d replies were logged as sent, and %d lines were written in %d packets", sent, len(lines), whispers)
	}
}

func TestRepliesThatWouldShareAPacketEachFailWithoutTheirReader(t *testing.T) {
	tn, _ := crossTheMap(t)
	tn.Wait(100 * time.Millisecond)
	tn.Leave(1)
	tn.Wait(20 * time.Second)

	lines := 0
	for _, s := range tn.Sent() {
		if text, ok := s.Whisper(); ok {
			lines += 1 + strings.Count(text, "\n")
		}
	}
	if ended := repliesThatEnded(tn); ended[events.DispatchedUnconfirmed] != lines || ended[events.Failed] < 2 {
		t.Errorf("%d lines were written, and the replies ended %v", lines, ended)
	}
}

// repliesThatEnded counts the replies by their final status.
func repliesThatEnded(tn *actortest.Town) map[events.Status]int {
	isReply, ended := map[string]bool{}, map[events.Status]int{}
	for _, e := range tn.Events() {
		isReply[e.ID] = e.Type == coreevent.ActionRequested{}.EventType() && strings.Contains(string(e.Data), `"kind":"reply"`)
	}
	for _, end := range actortest.Recorded[coreevent.ActionFinished](tn) {
		if isReply[end.Action] {
			ended[end.Status]++
		}
	}
	return ended
}
