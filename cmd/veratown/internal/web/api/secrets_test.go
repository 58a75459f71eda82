package api

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web"
	"github.com/veratown-bot/veratown/cmd/veratown/internal/web/token"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/events/memlog"
	"github.com/veratown-bot/veratown/projections"
)

// Two towns differ only in who keeps the secret, member 2 or 3. A read-only token
// must get the same bytes from both.
func TestAReadOnlyTokenLearnsNoSecret(t *testing.T) {
	say := func(tn *actortest.Town, n bc.MemberNumber) { tn.Say(n, bc.Whisper, "!whisperer say hello") }
	for name, play := range map[string]func(*actortest.Town, bc.MemberNumber){
		"an unguessed message": func(tn *actortest.Town, n bc.MemberNumber) {
			say(tn, n)
			tn.Wait(31 * time.Second)
			tn.Command(4, "whisperer guess @5")
			tn.Wait(2 * time.Minute)
		},
		"a message that is called off": func(tn *actortest.Town, n bc.MemberNumber) {
			say(tn, n)
			tn.Leave(2)
			tn.Command(1, "whisperer end")
		},
		"a price that an earlier version took": func(tn *actortest.Town, n bc.MemberNumber) {
			_, err := tn.Actors().Pay(t.Context(), events.ByMember(n), feature.Operation{
				Moves: []feature.Move{feature.Reserve("secret:message", n, 10), feature.Settle("secret:message", 0)},
			})
			must(t, err)
			tn.Command(1, "credits grant @2 1")
			tn.Command(1, "credits grant @3 1")
			tn.Stop()
			tn.Start()
			tn.Command(2, "credits give @3 1")
		},
		"a question for the hot seat": func(tn *actortest.Town, n bc.MemberNumber) {
			tn.Command(1, "feature enable hotseat")
			for _, player := range []bc.MemberNumber{4, 5, 2, 3} {
				tn.Say(player, bc.Whisper, "!hotseat join")
			}
			tn.Say(n, bc.Whisper, "!hotseat ask Why?")
		},
	} {
		t.Run(name, func(t *testing.T) {
			var seen, all [2][]string
			for i, n := range []bc.MemberNumber{2, 3} {
				log := memlog.New()
				tn := actortest.New(t, actortest.Options{Log: log})
				tn.Enter(1)
				tn.Command(1, "feature enable whisperer")
				for _, player := range []bc.MemberNumber{2, 3, 4, 5} {
					tn.Enter(player)
					tn.Command(player, "credits daily")
					tn.Command(player, "whisperer join")
				}
				tn.Wait(time.Minute)
				from := len(tn.Events())
				play(tn, n)
				c := newClient(t, Config{Town: tn.Actors(), Log: log})
				seen[i] = append(readAll(c, tn, from), streamed(c, tn)...)
				all[i] = []string{c.get(fmt.Sprintf("%s/events?after=%d&limit=1000", prefix, from)).Raw}
			}
			if slices.Equal(all[0], all[1]) {
				t.Error("a full token sees no difference either")
			}
			for i := range min(len(seen[0]), len(seen[1])) {
				if seen[0][i] != seen[1][i] {
					t.Fatalf("with member 2: %.1500s\nwith member 3: %.1500s", seen[0][i], seen[1][i])
				}
			}
			if len(seen[0]) != len(seen[1]) {
				t.Errorf("%d answers against %d", len(seen[0]), len(seen[1]))
			}
		})
	}
}

// readAll returns a read-only token's answers about the log, and about each position after from,
// and the results of all commands that it may give.
func readAll(c *client, tn *actortest.Town, from int) (answers []string) {
	targets := []string{"/events?limit=1000", "/events?type=whisperer.submitted", "/journal?limit=1000", "/balances", "/rooms/plaza", "/activity?limit=1000", "/visitors"}
	for _, n := range []int{2, 3} {
		for _, target := range []string{"/events?member=%d", "/events?by=member:%d", "/journal?member=%d", "/activity?member=%d", "/activity?search=%%23%d", "/balances/%d", "/balances/%d?limit=1"} {
			targets = append(targets, fmt.Sprintf(target, n))
		}
	}
	for p := from + 1; p <= len(tn.Events()); p++ {
		for _, target := range []string{"/explain/%d", "/balances?at=%d", "/balances/2?limit=1&cursor=%d"} {
			targets = append(targets, fmt.Sprintf(target, p))
		}
	}
	ctx := token.With(c.t.Context(), token.Identity{Name: "auditor", ReadOnly: true})
	for _, target := range append(targets, "/status") {
		r, w := httptest.NewRequestWithContext(ctx, http.MethodGet, "http://localhost"+prefix+target, nil), httptest.NewRecorder()
		c.handler.ServeHTTP(w, r)
		if w.Code != http.StatusOK && !strings.HasPrefix(target, "/explain") {
			c.t.Errorf("%s gave %d: %s", target, w.Code, w.Body)
		}
		answer := w.Body.String()
		if target == "/status" { // the rest goes by the real clock
			answer = gjson.Get(answer, "log").Raw
		}
		answers = append(answers, target+" "+answer)
	}
	for _, f := range actors.Features() {
		for _, command := range f.Commands {
			if command.Traits&feature.ReadOnly == 0 {
				continue
			}
			for _, line := range []string{command.Name, command.Name + " @2", command.Name + " @3"} {
				answers = append(answers, line+" "+c.auditor().try(http.MethodPost, do, `{"command":"`+line+`"}`).Body.String())
			}
		}
	}
	return answers
}

// streamed returns the events that the stream gives a read-only token.
func streamed(c *client, tn *actortest.Town) (lines []string) {
	t := c.t
	tn.Stop()
	tokens, err := token.Open(t.TempDir(), nil)
	must(t, err)
	auditor, err := tokens.Add("checker", true)
	must(t, err)
	l, err := web.Listen("127.0.0.1:0")
	must(t, err)
	server, err := web.Serve(t.Context(), l, web.Config{
		Tokens: tokens, API: c.handler, Town: tn.Actors(), Log: c.cfg.Log, Logger: slog.New(slog.DiscardHandler),
		Render:   func(e events.Event) ([]byte, error) { return EventJSON(c.cfg.Catalog, e) },
		Progress: func(context.Context) ([]projections.Progress, error) { return nil, nil },
	})
	must(t, err)
	defer server.Close(t.Context())
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+l.Addr().String()+prefix+"/stream?after=0", nil)
	must(t, err)
	r.Header.Set("Authorization", "Bearer "+auditor.Secret)
	stream, err := http.DefaultClient.Do(r)
	must(t, err)
	defer stream.Body.Close()
	for scanner := bufio.NewScanner(stream.Body); scanner.Scan(); {
		if scanner.Text() == fmt.Sprint("id: ", len(tn.Events())) {
			return lines
		} else if strings.HasPrefix(scanner.Text(), "data: ") {
			lines = append(lines, scanner.Text())
		}
	}
	t.Fatal("the stream ended before the log did")
	return nil
}
