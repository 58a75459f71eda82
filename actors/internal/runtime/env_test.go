package runtime

import (
	"log/slog"
	"testing"
)

func TestAwaitPrefersAnAnswerToTheStop(t *testing.T) {
	env := NewEnv(t.Context(), slog.New(slog.DiscardHandler))
	answers, stopped := make(chan any, 1), make(chan struct{})
	close(stopped)
	for range 100 { // a select chooses at random
		answers <- true
		if answer, err := env.Await(t.Context(), answers, stopped); answer == nil {
			t.Fatalf("the answer was dropped; error: %v", err)
		}
	}
}
