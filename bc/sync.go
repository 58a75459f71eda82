package bc

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/veratown-bot/veratown/bc/internal/wire"
)

// A Sync is a decoded server event. Each has a type of BC's own name for it.
//
// Most of a sync is other players' unchecked input. A field that is missing or
// of the wrong type is zero; a Raw field holds the object as it arrived.
type Sync interface {
	// ServerEvent returns the event's name on the wire.
	ServerEvent() string
}

// ErrUnknownEvent is wrapped by [Decode] for an event that BC is not known to send.
var ErrUnknownEvent = errors.New("unknown event")

// Decode returns the sync in p. It fails if the payload lacks what gives the
// event its meaning, such as the member whom it is about.
func Decode(p Packet) (Sync, error) {
	decode, ok := decoders[p.Event]
	if !ok {
		return nil, fmt.Errorf("%w %.40q", ErrUnknownEvent, p.Event)
	}
	s, err := decode(p.Payload)
	if err != nil {
		return nil, fmt.Errorf("bad %s: %w", p.Event, err)
	}
	return s, nil
}

// EncodeSync returns the packet for s. It undoes [Decode], unknown fields included.
func EncodeSync(s Sync) (Packet, error) {
	var v any = s
	if r, ok := s.(LoginResponse); ok && r.Refusal != "" {
		v = r.Refusal
	} else if r, ok := s.(CreationResponse); ok && r.Refusal != "" {
		v = r.Refusal
	}
	payload, err := wire.Encode(v)
	if err != nil {
		return Packet{}, fmt.Errorf("encode %s: %w", s.ServerEvent(), err)
	}
	return Packet{Event: s.ServerEvent(), Payload: payload}, nil
}

var decoders = map[string]func(json.RawMessage) (Sync, error){
	"ServerInfo":                 decodeAs[ServerInfo],
	"ServerMessage":              decodeAs[ServerMessage],
	"ForceDisconnect":            decodeAs[ForceDisconnect],
	"LoginQueue":                 decodeAs[LoginQueue],
	"LoginResponse":              decodeLogin,
	"AccountQueryResult":         decodeAs[AccountQueryResult],
	"ChatRoomSearchResponse":     decodeAs[ChatRoomSearchResponse],
	"ChatRoomCreateResponse":     decodeAs[ChatRoomCreateResponse],
	"ChatRoomUpdateResponse":     decodeAs[ChatRoomUpdateResponse],
	"ChatRoomMessage":            decodeAs[ChatRoomMessage],
	"ChatRoomSync":               decodeAs[ChatRoomSync],
	"ChatRoomSyncRoomProperties": decodeAs[ChatRoomSyncRoomProperties],
	"ChatRoomSyncCharacter":      decodeAs[ChatRoomSyncCharacter],
	"ChatRoomSyncSingle":         decodeAs[ChatRoomSyncSingle],
	"ChatRoomSyncMemberJoin":     decodeAs[ChatRoomSyncMemberJoin],
	"ChatRoomSyncMemberLeave":    decodeAs[ChatRoomSyncMemberLeave],
	"ChatRoomSyncMapData":        decodeAs[ChatRoomSyncMapData],
	"CreationResponse":           decodeCreation,
	"AccountBeep":                decodeAs[AccountBeep],
	"AccountOwnership":           decodeAs[AccountOwnership],
	"AccountLovership":           decodeAs[AccountLovership],
	"ChatRoomAllowItem":          decodeAs[ChatRoomAllowItem],
	"PasswordResetResponse":      decodeAs[PasswordResetResponse],
	"ChatRoomSearchResult":       decodeAs[ChatRoomSearchResult],
	"ChatRoomGameResponse":       decodeAs[ChatRoomGameResponse],
	"ChatRoomSyncReorderPlayers": decodeAs[ChatRoomSyncReorderPlayers],
	"ChatRoomSyncExpression":     decodeAs[ChatRoomSyncExpression],
	"ChatRoomSyncPose":           decodeAs[ChatRoomSyncPose],
	"ChatRoomSyncArousal":        decodeAs[ChatRoomSyncArousal],
	"ChatRoomSyncItem":           decodeAs[ChatRoomSyncItem],
}

func decodeAs[S Sync](payload json.RawMessage) (Sync, error) {
	var s S
	err := wire.Decode(payload, &s)
	return s, err
}
