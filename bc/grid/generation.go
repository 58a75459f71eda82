package grid

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// Generation returns a number that is equal for maps with [Map.SameWays], and for
// others all but certainly differs. It is a digest, so every process agrees on
// it, and it says nothing of which map is the newer. It is below 2⁵³, which any
// reader of JSON keeps exact, and is 0 only for a nil m.
func (m *Map) Generation() uint64 {
	if m == nil {
		return 0
	}
	data := append(make([]byte, 0, 4*area+64), m.mode...)
	for _, ids := range []layer{m.tiles, m.objects} {
		data = binary.BigEndian.AppendUint64(data, uint64(len(ids)))
		for _, id := range ids {
			data = binary.BigEndian.AppendUint16(data, id)
		}
	}
	for _, p := range m.pads {
		data = fmt.Appendf(data, "%s %s %t;", p.at, p.to, p.linked)
	}
	sum := sha256.Sum256(data)
	return max(binary.BigEndian.Uint64(sum[:])>>11, 1)
}
