//go:build unix

package systemtest

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/bcsim"
	"github.com/veratown-bot/veratown/bc/grid"
	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/testkit/flaky"
	"github.com/veratown-bot/veratown/internal/testkit/mongotest"
)

const (
	// planted is part of each password, code, token and line of chat, so one search finds them all.
	planted      = "planted"
	lockPassword = "QZXWVJKY" // the game allows only eight letters
	// control is a location's name, which is public.
	control = "Controlphrase"
)

// spellings returns what secret looks like in lower-cased text: plain, in hex,
// and in base64 at each alignment.
func spellings(secret string) (all []string) {
	all = []string{secret, hex.EncodeToString([]byte(secret))}
	for skip := range 3 {
		rest := secret[skip:]
		whole := []byte(rest[:len(rest)/3*3])
		all = append(all, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	for i := range all {
		all[i] = strings.ToLower(all[i])
	}
	return all
}

// find returns the text around the first sign of secret, or "".
func find(text []byte, secret string) string {
	lower := slices.Clone(text) // bytes.ToLower would shift binary data
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	for _, spelling := range spellings(secret) {
		// Shorter ones turn up by chance in hashes and sealed values.
		if at := bytes.Index(lower, []byte(spelling)); at >= 0 && len(spelling) >= len(planted) {
			return string(text[max(0, at-120):min(len(text), at+60)])
		}
	}
	return ""
}

func TestSearchFindsEncodedSecrets(t *testing.T) {
	for _, encode := range []func([]byte) string{
		func(b []byte) string { return strings.ToUpper(string(b)) },
		hex.EncodeToString, base64.StdEncoding.EncodeToString, base64.RawURLEncoding.EncodeToString,
	} {
		for _, before := range []string{"", "a", "ab"} {
			text := []byte(encode([]byte(before + doorCode + "!")))
			if find(text, doorCode) == "" || find(text, botPassword) != "" {
				t.Errorf("the search is wrong about %s", text)
			}
		}
	}
}

// A hunt plants secrets in a town, and gathers all that the town stores or says.
type hunt struct {
	*rig
	secrets []string
	found   map[string][]byte // by where
}

func newHunt(t *testing.T) *hunt {
	h := &hunt{rig: newRig(t), found: map[string][]byte{}}
	key := events.NewKeyText()
	raw, err := hex.DecodeString(key)
	h.must(err)
	h.secrets = []string{planted, botPassword, fullToken, doorCode, lockPassword, key, string(raw)}
	h.env, h.helper = []string{"VERATOWN_TOWN_KEY=" + key}, true
	return h
}

// secret returns a new one.
func (h *hunt) secret() string {
	h.secrets = append(h.secrets, fmt.Sprintf("Hush%dx%sWords", len(h.secrets), planted))
	return h.secrets[len(h.secrets)-1]
}

func TestFaultSecretsSQLite(t *testing.T) {
	h := newHunt(t)
	h.plant()
	h.gather()
	h.search("file events.db", "file town.jsonl.gz")
}

func TestFaultSecretsMongo(t *testing.T) {
	h, server := newHunt(t), mongotest.Start(t)
	address, password := server.URL(t), h.secret()
	db := server.Database(t, address)
	h.must(db.RunCommand(t.Context(), bson.D{
		{Key: "createUser", Value: "town"}, {Key: "pwd", Value: password}, {Key: "roles", Value: bson.A{"dbOwner"}},
	}).Err())
	link := flaky.New(t, address)
	u, err := url.Parse(link.URL)
	h.must(err)
	u.User, u.RawQuery = url.UserPassword("town", password), "directConnection=true"
	h.config = "log: ${DATABASE}\nprojections: ${DATABASE}\n"
	h.env = append(h.env, "DATABASE="+u.String())
	h.plant()

	// Errors are where a URL is likeliest to be shown.
	from := h.output.len()
	link.Down()
	h.admin.Type("!credits daily")
	h.untilPrinted(from, "the log can't be written")
	_, status := h.get("/api/v1/status")
	h.found["status in an outage"] = []byte(status)
	link.Up()
	h.untilPrinted(from, "the log is back")
	u.User = url.UserPassword("town", h.secret())
	h.refused("DATABASE="+u.String(), "verify")
	h.refused("DATABASE="+u.String()+"&w=%zz", "verify")

	h.gather()
	h.dump(db)
	h.search("MongoDB")
}

// plant also checks that each secret reached the feature that it was meant for.
func (h *hunt) plant() {
	h.open()
	admin, keypad := h.admin, grid.Point{X: doors[0].X, Y: grid.Size - 2}
	h.ask(admin, fmt.Sprintf("!location add hall xy:5,5 name:%q", control), "hall")
	for _, feature := range []string{"hotseat", "whisperer"} {
		h.ask(admin, "!feature enable "+feature, "is on")
	}
	for _, name := range []string{"Player B", "Player C", "Player D"} {
		h.players = append(h.players, h.newPlayer(name))
	}
	h.seat()
	beep := func(p *bcsim.Player, text string) { h.wait(p.Beep(h.number, text)) }
	echoed := func(secret string) {
		h.until("the room to hear "+secret, func() bool {
			return slices.ContainsFunc(admin.Seen(), func(l bcsim.Line) bool {
				return l.From != admin.Number() && strings.Contains(l.Text, secret)
			})
		})
	}
	for _, p := range h.players {
		h.wait(p.Befriend(h.number))
		h.until("the bot to be a friend", func() bool { return len(p.FriendRequests()) > 0 })
		h.ask(admin, fmt.Sprintf("!credits grant @%d 100", p.Number()), "Granted")
		h.ask(p, "!whisperer join", "")
	}
	anonymous := h.secret()
	beep(h.players[1], "whisperer say "+anonymous)

	h.wait(admin.Place(keypad))
	h.ask(admin, fmt.Sprintf("!door add vault xy:%d,%d time:1s access:code", doors[0].X, doors[0].Y), "vault")
	h.ask(admin, "/bot door code vault guest "+doorCode, "guest")
	h.ask(admin, "!code "+doorCode, "open")

	whisper := func(text string) {
		h.wait(admin.Send("ChatRoomChat", map[string]any{"Type": "Whisper", "Target": h.number, "Content": text}))
	}
	for _, form := range []string{
		"%s", "!%s", "!code %s", "!cod %s", "!code%s", "!door %s", "!door cod vault guest %s", "!door code nowhere guest %s",
		"!door code vault guest %s expires:never", "!map walk %s", "!map walk @1 to key:%s", "!help %s", "!credits give @1 %s",
		"!hotseat aks %s", "!whisperer sya %s", "!helper task nobody say %s", "!outfit lock @1 Nothing Password password:%s", `!motd "%s`,
	} {
		text := fmt.Sprintf(form, h.secret())
		h.wait(admin.Type(text))
		h.wait(admin.Type("/bot " + strings.TrimPrefix(text, "!")))
		whisper(text)
		beep(admin, text)
		h.wait(h.players[2].Type("*" + text))
		h.ask(admin, "!credits", "credits")
	}
	h.wait(admin.Send("ChatRoomChat", map[string]any{"Type": "Hidden", "Content": "ABCLMsg", "Dictionary": []string{h.secret()}}))
	h.wait(admin.Send("ChatRoomCharacterMapDataUpdate", map[string]any{"Pos": h.secret()}))
	h.wait(admin.Place(keypad))

	h.ask(admin, "!outfit allow", "outfit")
	h.ask(admin, fmt.Sprintf("!outfit add @%d ItemNeck LeatherCollar", admin.Number()), "Done")
	h.ask(admin, fmt.Sprintf("!outfit lock @%d ItemNeck Password password:%s", admin.Number(), lockPassword), "Done")
	if collar, _ := admin.Wearing("ItemNeck"); !wears(collar, lockPassword) {
		h.t.Errorf("the lock lacks its password: %+v", collar)
	}

	for _, task := range []string{"say", fmt.Sprintf("whisper @%d", admin.Number())} {
		text := h.secret()
		h.wait(admin.Type(fmt.Sprintf("/bot helper task guard %s (%s)", task, text)))
		echoed(text)
	}

	// Either may get the seat, so both ask and both answer.
	question, answer := h.secret(), h.secret()
	for _, command := range []string{"join", "ask " + question, "answer " + answer} {
		for _, p := range h.players[2:] {
			beep(p, "hotseat "+command)
			h.ask(p, "!credits", "credits")
		}
	}
	echoed(question)
	echoed(answer)
	echoed(anonymous)
	h.plantInPlay()
}

const wellScript = `
export default {
  state: { lastWords: "" },
  commands: {
    wish: {
      private: true,
      args: ["words:text"],
      run(g, { member, words }) {
        g.state.lastWords = words;
        g.tell(member, "You wish for " + words);
      },
    },
    drop: {
      args: ["words:text"],
      run(g, { words }) {
        console.log(words);
        throw new Error("dropped " + words);
      },
    },
  },
};
`

// plantInPlay has a guest's words reach a rule that waits, a variable, and a game's state, trace and error.
func (h *hunt) plantInPlay() {
	guest := h.players[1]
	h.addGame("well", wellScript)
	h.ask(h.admin, "!var define motto type:text", "motto")
	h.ask(h.admin, `!rule add motto on:"command motto" do:"wait 1s" do:"var set motto {member} {text}" do:"tell {member} Kept: {motto}"`, "motto")
	motto, wish, dropped := h.secret(), h.secret(), h.secret()
	h.ask(guest, "!motto "+motto, motto)
	h.ask(guest, "/bot wish "+wish, wish)
	h.ask(guest, "!drop "+dropped, "")
	h.ask(h.admin, "/bot game trace well", dropped)
}

func wears(item bc.Item, text string) bool {
	encoded, err := json.Marshal(item)
	return err == nil && bytes.Contains(encoded, []byte(text))
}

// refused keeps the output of a command that must fail with that variable set.
func (h *hunt) refused(variable string, args ...string) {
	cmd := h.command(args...)
	cmd.Env = append(cmd.Env, variable)
	out, err := cmd.CombinedOutput()
	if err == nil {
		h.t.Errorf("veratown %s succeeded: %s", args[0], out)
	}
	h.found[fmt.Sprint("refusal ", len(h.found))] = out
}

func (h *hunt) gather() {
	for _, name := range []string{"admin", "auditor"} {
		h.secrets = append(h.secrets, strings.TrimSpace(h.cli("token", "show", name)))
	}
	h.until("the projections to catch up", func() bool { return h.metrics()["veratown_projection_lag_events"] == 0 })
	member, head := h.admin.Number(), strings.Count(h.answer("events", "--json"), "\n")
	paths := []string{"/", "/metrics", "/readyz"}
	for path := range strings.FieldsSeq(fmt.Sprintf(`session status rooms events?limit=1000 journal?limit=1000 balances balances/%d
		rooms/plaza rooms/plaza/map rooms/plaza/members rooms/plaza/members/%[1]d rooms/plaza/routes rooms/plaza/doors
		rooms/plaza/locations rooms/plaza/rules rooms/plaza/games rooms/plaza/at/%d`, member, head)) {
		paths = append(paths, "/api/v1/"+path)
	}
	for position := range head {
		paths = append(paths, fmt.Sprint("/api/v1/explain/", position+1))
	}
	for _, path := range paths {
		var status int
		var body string
		h.until("the API to admit another read", func() bool {
			status, body = h.get(path)
			return status != http.StatusTooManyRequests
		})
		h.found["GET "+path] = []byte(body)
		if status != 200 {
			h.t.Errorf("GET %s: %d %s", path, status, body)
		}
	}
	ctx, cancel := context.WithTimeout(h.t.Context(), 3*time.Second)
	defer cancel()
	stream := h.request(ctx, "/api/v1/stream?after=0")
	defer stream.Body.Close()
	h.found["the stream"], _ = io.ReadAll(stream.Body) // it ends only with ctx

	run := func(lines ...string) {
		for _, line := range lines {
			h.found["veratown "+line] = []byte(h.cli(strings.Fields(line)...))
		}
	}
	for _, audit := range []string{"events", "journal", "balances", "replay --at now", "verify", fmt.Sprint("explain ", head)} {
		run(audit, audit+" --json")
	}
	run("export", "export town.jsonl.gz", "world export", "map export", "token list", "rebuild --status")
	h.readFiles("live file ")
	h.stop() // which saves a snapshot
	h.readFiles("file ")
	h.refused("VERATOWN_PASSWORD="+h.secret(), "run", "--log-level", "debug")
	h.found["the program's output"] = []byte(h.output.String())
}

// readFiles takes every file but the one whose job is to hold the tokens.
func (h *hunt) readFiles(prefix string) {
	h.must(filepath.WalkDir(h.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == "tokens.json" {
			return err
		}
		text, err := os.ReadFile(path)
		if unzipped, notZipped := gzip.NewReader(bytes.NewReader(text)); notZipped == nil {
			text, err = io.ReadAll(unzipped)
		}
		h.found[prefix+entry.Name()] = text
		return err
	}))
}

// dump takes every document, as MongoDB compresses its files.
func (h *hunt) dump(db *mongo.Database) {
	ctx := h.t.Context()
	names, err := db.ListCollectionNames(ctx, bson.D{})
	h.must(err)
	for _, name := range names {
		cursor, err := db.Collection(name).Find(ctx, bson.D{})
		h.must(err)
		for cursor.Next(ctx) {
			h.found["MongoDB"] = append(h.found["MongoDB"], cursor.Current...)
		}
		h.must(cursor.Err())
	}
}

// search wants no secret anywhere, and the control in stores and the usual places.
func (h *hunt) search(stores ...string) {
	size := 0
	for _, where := range slices.Sorted(maps.Keys(h.found)) {
		size += len(h.found[where])
		for _, secret := range h.secrets {
			if around := find(h.found[where], secret); around != "" {
				h.t.Errorf("%s shows %q: %q", where, secret, around)
				break
			}
		}
	}
	for _, where := range append(stores, "veratown export", "veratown events", "veratown world export", "GET /api/v1/rooms/plaza", "the stream") {
		if text := h.found[where]; find(text, control) == "" {
			h.t.Errorf("the search misses the control in %s: %.200q", where, text)
		}
	}
	h.t.Logf("searched %.1f MB from %d places for %d secrets", float64(size)/1e6, len(h.found), len(h.secrets))
}
