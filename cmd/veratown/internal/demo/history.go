package demo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/sqlitelog"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// loopback begins the address of every simulator of the demo.
const loopback = "http://127.0.0.1:"

// lastPort returns the port for which the log in dir was last qualified, or "0".
// It refuses a real town's log: nothing can be taken out of one again.
func lastPort(ctx context.Context, dir string) (string, error) {
	log, err := sqlitelog.OpenReader(ctx, dir)
	if errors.Is(err, events.ErrNoLog) {
		return "0", nil
	} else if err != nil {
		return "", err
	}
	defer log.Close()

	server := loopback + "0"
	for e, err := range log.Read(ctx, 1) {
		if err == nil {
			err = on(e, func(q events.MovementQualified) { server = q.Server })
		}
		if err != nil {
			return "", err
		}
		if room := coreevent.StreamRoom(e.Stream); room != "" && !strings.HasPrefix(room, roomKey) || !strings.HasPrefix(server, loopback) {
			return "", fmt.Errorf("%s holds the log of another town; give the demo a directory of its own", dir)
		}
	}
	return strings.TrimPrefix(server, loopback), nil
}
