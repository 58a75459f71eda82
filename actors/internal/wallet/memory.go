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
// largest state of a town, and is read at every start, so it is packed: records of
// a fixed size, in one slice for each hour in which operations were due.
type memory struct {
	// Newest is the latest hour that has a record. What is forgotten depends on
	// it, and not on a clock that may be set back.
	Newest int64            `json:"newest,omitempty"`
	Hours  map[int64][]byte `json:"hours,omitempty"`
}

// A record is a hash of the ID, the digest, the reason's index, and three amounts.
const (
	idBytes     = 12
	digestBytes = 8
	recordBytes = idBytes + digestBytes + 1 + 3*8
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

// oldest is the earliest hour that is kept. The margin is for an ID from a clock that runs ahead.
func (m *memory) oldest() int64 { return m.Newest - int64((remembered+2*clockSlack)/time.Hour) }

// covers reports whether an operation due then would be found if it had happened.
func (m *memory) covers(due, now time.Time) bool {
	return now.Sub(due) <= remembered && hourOf(due) >= m.oldest()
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
	record := slices.Concat(hash[:idBytes], digest[:], []byte{byte(slices.Index(reasons, r.reason))})
	for _, amount := range []int64{r.amount, r.balance.Available, r.balance.Reserved} {
		record = binary.BigEndian.AppendUint64(record, uint64(amount))
	}
	m.Hours[hour] = append(m.Hours[hour], record...)
	if hour > m.Newest {
		m.Newest = hour
		maps.DeleteFunc(m.Hours, func(h int64, _ []byte) bool { return h < m.oldest() })
	}
}

func (m *memory) find(id string) (result, bool) {
	due, _ := dueTime(id)
	hash := sha256.Sum256([]byte(id))
	for record := range slices.Chunk(m.Hours[hourOf(due)], recordBytes) {
		if !bytes.HasPrefix(record, hash[:idBytes]) {
			continue
		}
		digest, reason, amounts := record[idBytes:][:digestBytes], int(record[idBytes+digestBytes]), record[idBytes+digestBytes+1:]
		amount := func(i int) int64 { return int64(binary.BigEndian.Uint64(amounts[8*i:])) }
		r := result{digest: hex.EncodeToString(digest), reason: feature.BadOperation, amount: amount(0), balance: events.Balance{Available: amount(1), Reserved: amount(2)}}
		if reason < len(reasons) {
			r.reason = reasons[reason]
		}
		return r, true
	}
	return result{}, false
}
