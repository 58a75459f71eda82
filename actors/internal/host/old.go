package host

import (
	"github.com/veratown-bot/veratown/actors/internal/runtime"
)

// An Ask is what is left of the old requests to a feature. Nothing answers it.
type Ask struct {
	Feature string
	Body    any
	Reply   runtime.Reply
}

// An Answer held the result of an [Ask].
type Answer struct{ Result any }
