package bc_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/internal/protocol"
)

var rewrite = flag.Bool("rewrite", false, "write docs/developers/protocol.md afresh")

var requests = []bc.Request{
	bc.AccountLogin{}, bc.AccountCreate{}, bc.PasswordReset(""),
	bc.PasswordResetProcess{}, bc.AccountUpdate{}, bc.AccountUpdateEmail{},
	bc.AccountQuery{}, bc.AccountBeep{}, bc.AccountOwnership{},
	bc.AccountLovership{}, bc.AccountDifficulty(0), bc.AccountDisconnect(""),
	bc.ChatRoomSearch{}, bc.ChatRoomCreate{}, bc.ChatRoomJoin{},
	bc.ChatRoomLeave(""), bc.ChatRoomChat{}, bc.ChatRoomCharacterUpdate{},
	bc.ChatRoomCharacterExpressionUpdate{}, bc.ChatRoomCharacterPoseUpdate{}, bc.ChatRoomCharacterArousalUpdate{},
	bc.ChatRoomCharacterItemUpdate{}, bc.ChatRoomCharacterMapDataUpdate{}, bc.ChatRoomAdmin{},
	bc.ChatRoomAllowItem{}, bc.ChatRoomGame{},
}

func TestCatalogIsComplete(t *testing.T) {
	if len(requests) != 26 || len(protocol.Contracts()) != 26 || len(bc.Decoders) != 30 {
		t.Fatalf("%d requests, %d contracts and %d syncs", len(requests), len(protocol.Contracts()), len(bc.Decoders))
	}
	for _, q := range requests {
		c, ok := protocol.ContractOf(q)
		if !ok || c.Event != reflect.TypeOf(q).Name() || c.Limitation == "" {
			t.Errorf("%T has the contract %+v", q, c)
		}
		if p, err := bc.Encode(q); err != nil || !json.Valid(p.Payload) {
			t.Errorf("%T encodes as %s, %v", q, p.Payload, err)
		}
		named := slices.Concat(c.Responses, c.Observations, c.Progress, c.Failures)
		for i, event := range named {
			if bc.Decoders[event] == nil || slices.Index(named, event) != i {
				t.Errorf("%s: %s is no server event, or has two roles", c.Event, event)
			}
		}
		answered, observed := len(c.Responses) > 0, len(c.Observations) > 0
		fits := map[protocol.Model]bool{
			protocol.DirectResponse: answered, protocol.ConditionalResponse: answered || observed,
			protocol.StateObservation: observed && !answered, protocol.DispatchOnly: len(named) == 0,
		}
		if !fits[c.Model] || (c.Correlation == "") != (c.Model == protocol.DispatchOnly) {
			t.Errorf("%s doesn't fit its model: %+v", c.Event, c)
		}
	}
}

const protocolIntro = `# BC's protocol

<!-- Generated from internal/protocol/catalog.go by: go test ./bc -run TestProtocolPage -rewrite -->

Package ~bc~ has a type for each event, named as on the wire. A field of the wrong type is zero, and
~Raw~ carries unknown fields through a round trip. Packets have no request ID, so an answer never
proves its cause.

| A feature calls | For | It ends |
|---|---|---|
| ~feature.Dispatch~ | Any event but the connection's own | ~dispatched_unconfirmed~; with a read-back, ~persisted_observed~ or ~persistence_not_observed~ |
| ~feature.Ask~ | An event that lists a response or an observation below | ~acknowledged~ by a response, ~observed~, ~already_satisfied~, ~failed~ or ~timed_out_unobserved~ |
| ~feature.Subscribe~ | Any server event | When it is cancelled, or the feature stops |

Requests that wait for the same event run one at a time. After a time-out or a cancellation, a request
keeps its turn until its answer comes, or for 2 s and until the server has answered a later ping. The
server handles packets in order, so a late response can't complete the next request. That doesn't cover
what waits for a mail, a database write or another player's client.

Cancelling before the write sends nothing. After it, the outcome stays unobserved. The log gets an
action's kind, target and summary and the event's name, never a payload.

## Client events
`

func protocolPage() string {
	var b strings.Builder
	b.WriteString(protocolIntro)
	for _, c := range protocol.Contracts() {
		fmt.Fprintf(&b, "\n### %s\n\n- Model: ~%s~\n", c.Event, c.Model)
		for i, events := range [][]string{c.Responses, c.Observations, c.Progress, c.Failures} {
			if len(events) > 0 {
				fmt.Fprintf(&b, "- %s: ~%s~\n", []string{"Response", "Observation", "Progress", "Failure"}[i], strings.Join(events, "~, ~"))
			}
		}
		if c.Correlation != "" {
			fmt.Fprintf(&b, "- Correlation: %s\n", c.Correlation)
		}
		fmt.Fprintf(&b, "- Limitation: %s\n", c.Limitation)
		if c.Session {
			b.WriteString("- Only the connection may send it.\n")
		}
	}
	b.WriteString("\n## Server events\n\n")
	for _, event := range slices.Sorted(maps.Keys(bc.Decoders)) {
		fmt.Fprintf(&b, "- ~%s~\n", event)
	}
	return strings.ReplaceAll(b.String(), "~", "`")
}

func TestProtocolPageIsCurrent(t *testing.T) {
	const path = "../docs/developers/protocol.md"
	if *rewrite {
		if err := os.WriteFile(path, []byte(protocolPage()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(path)
	if err != nil || strings.ReplaceAll(string(page), "\r\n", "\n") != protocolPage() {
		t.Errorf("%s is out of date (%v): run go test ./bc -run TestProtocolPage -rewrite", path, err)
	}
}
