package typing_test

import (
	"testing"
	"time"

	"github.com/veratown-bot/veratown/internal/typing"
)

func TestLengthsOfTime(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "+5s": 5 * time.Second, "7µs": 7 * time.Microsecond, "500ms": 500 * time.Millisecond, " 1,5 Hours": 90 * time.Minute, "1D 12h": 36 * time.Hour, "2 days": 48 * time.Hour,
	} {
		if got, ok := typing.Duration(text); !ok || got != want {
			t.Errorf("Duration(%q) = %v, %v, want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "+", "5", "d", "-1s", "1d-1h", "1h1d", "soon", "999999d", "99999d2000000h"} {
		if got, ok := typing.Duration(text); ok {
			t.Errorf("Duration(%q) = %v, want a refusal", text, got)
		}
	}
	if got, ok := typing.Seconds("1,5"); !ok || got != 1500*time.Millisecond {
		t.Errorf("a bare number is %v, %v", got, ok)
	}
}
