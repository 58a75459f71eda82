package wallet

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/veratown-bot/veratown/actors/feature"
	"github.com/veratown-bot/veratown/events"
)

// remembered is how long an operation's result is kept.
const remembered = 30 * 24 * time.Hour

// A memory holds the results of the last 30 days' operations. It is by far the
// largest state of a town, and is read at every start, so it is packed: short
// records, in one slice for each hour in which operations were due.
type memory struct {
	// Newest is the latest hour that has a record, unless a clock that ran far ahead
	// has been put right since.
	Newest int64 `json:"newest,omitempty"`
	// Forgotten is the latest hour whose records were dropped. No ID up to it is
	// taken again, unless the clock is set back to before it.
	Forgotten int64            `json:"forgotten,omitempty"`
	Hours     map[int64][]byte `json:"hours,omitempty"`
}

// A record is its length, a hash of the ID, the digest, and as varints the
// reason's index and three amounts. The hash need only tell one hour's IDs apart.
const (
	idBytes     = 8
	digestBytes = 8
)

// reasons is part of the stored format: only ever append to it.
var reasons = []string{"", feature.Insufficient, feature.AtCeiling, feature.Overflow, feature.BadReservation}

// A result is how an operation went.
type result struct {
	digest  string
	reason  string
	amount  int64
	balance events.Balance
}

// dueTime reads the time in a [feature.OperationID].
func dueTime(id string) (time.Time, bool) {
	stamp, key, _ := strings.Cut(id, "-")
	ms, err := strconv.ParseInt(stamp, 36, 64)
	return time.UnixMilli(ms), err == nil && key != "" && len(id) <= 200
}

func hourOf(t time.Time) int64 { return t.Unix() / 3600 }

// keptHours is how many hours' records are kept: 30 days, and a margin for an ID whose
// time is not that of its use. Only hours that have records count, so a clock that
// leaps ahead makes the wallet forget nothing.
const keptHours = 32 * 24

// covers reports whether an operation due then would be found if it had happened.
// What was forgotten of a time that is yet to come was stored by a wrong clock.
func (m *memory) covers(due, now time.Time) bool {
	return now.Sub(due) <= remembered && (hourOf(due) > m.Forgotten || m.Forgotten > hourOf(now))
}

func (m *memory) add(id string, r result) {
	due, ok := dueTime(id)
	if !ok {
		return
	}
	if m.Hours == nil {
		m.Hours = map[int64][]byte{}
	}
	hour, hash := hourOf(due), sha256.Sum256([]byte(id))
	var digest [digestBytes]byte
	_, _ = hex.Decode(digest[:], []byte(r.digest[:min(len(r.digest), 2*digestBytes)])) // a bad one matches nothing
	record := slices.Concat(hash[:idBytes], digest[:])
	for _, n := range []int64{int64(slices.Index(reasons, r.reason)), r.amount, r.balance.Available, r.balance.Reserved} {
		record = binary.AppendUvarint(record, uint64(n))
	}
	m.Hours[hour] = append(append(m.Hours[hour], byte(len(record))), record...)
	if hour > m.Newest || hour < m.Newest-keptHours {
		m.Newest = hour
		m.forget()
	}
}

// forget drops all but the last keptHours of the hours up to the newest.
func (m *memory) forget() {
	past := slices.DeleteFunc(slices.Sorted(maps.Keys(m.Hours)), func(h int64) bool { return h > m.Newest })
	for _, h := range past[:max(0, len(past)-keptHours)] {
		delete(m.Hours, h)
		if h > m.Forgotten || m.Forgotten > m.Newest {
			m.Forgotten = h
		}
	}
}

func (m *memory) find(id string) (result, bool) {
	due, _ := dueTime(id)
	hash := sha256.Sum256([]byte(id))
	for rest := m.Hours[hourOf(due)]; len(rest) > 0; rest = rest[1+int(rest[0]):] {
		if record := rest[1:]; bytes.HasPrefix(record, hash[:idBytes]) {
			return unpack(record[idBytes:]), true
		}
	}
	return result{}, false
}

func unpack(fields []byte) result {
	r := result{digest: hex.EncodeToString(fields[:digestBytes]), reason: feature.BadOperation}
	fields = fields[digestBytes:]
	next := func() uint64 {
		n, size := binary.Uvarint(fields)
		fields = fields[size:]
		return n
	}
	if reason := next(); reason < uint64(len(reasons)) {
		r.reason = reasons[reason]
	}
	r.amount, r.balance.Available, r.balance.Reserved = int64(next()), int64(next()), int64(next())
	return r
}
