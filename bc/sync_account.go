package bc

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/bc/internal/wire"
)

// ServerInfo greets a new link, and comes again about once a minute.
type ServerInfo struct {
	Time          int64
	OnlinePlayers int
	Raw           json.RawMessage
}

// ServerMessage is a notice from the operator, such as that of a restart.
type ServerMessage string

// ForceDisconnect says why the server is about to close the link.
type ForceDisconnect string

// The reasons of a [ForceDisconnect].
const (
	DuplicatedLogin ForceDisconnect = "ErrorDuplicatedLogin"
	RateLimited     ForceDisconnect = "ErrorRateLimited"
)

// LoginQueue is a place in the queue of logins. It is progress, not an answer.
type LoginQueue int

// LoginResponse answers [AccountLogin] with the account, or with a refusal.
type LoginResponse struct {
	// Refusal is empty on success, and otherwise the only field that is set.
	Refusal              string       `bc:"-"`
	MemberNumber         MemberNumber `bc:",required"`
	ID                   string
	Name                 string
	Environment          string
	FriendList           []MemberNumber
	OnlineSharedSettings SharedSettings
	ItemPermission       int
	Raw                  json.RawMessage
}

// Dressed reports whether the account has an appearance. One that has never been opened in the game has none.
func (r LoginResponse) Dressed() bool { return gjson.GetBytes(r.Raw, "Appearance.0").Exists() }

// InvalidNamePassword is the Refusal of a login with wrong credentials.
const InvalidNamePassword = "InvalidNamePassword"

func decodeLogin(payload json.RawMessage) (Sync, error) {
	var refusal string
	if wire.Decode(payload, &refusal) == nil && refusal != "" {
		return LoginResponse{Refusal: refusal}, nil
	}
	return decodeAs[LoginResponse](payload)
}

// SharedSettings are the preferences that an account shows to other clients.
type SharedSettings struct {
	GameVersion string
	// These say what others may change: the body, and its cosplay parts.
	AllowFullWardrobeAccess bool `bc:",omitempty"`
	BlockBodyCosplay        bool `bc:",omitempty"`
	Raw                     json.RawMessage
}

// AccountQueryResult answers [AccountQuery].
type AccountQueryResult struct {
	Query  string `bc:",required"`
	Result json.RawMessage
	Raw    json.RawMessage
}

// Friends returns the Result of [OnlineFriends]: those online who list the bot too.
func (r AccountQueryResult) Friends() []Friend {
	var friends []Friend
	_ = wire.Decode(r.Result, &friends) // any other result lists nobody
	return friends
}

// OK reports whether the Result of [EmailStatus] or [EmailUpdate] is true.
func (r AccountQueryResult) OK() bool { return string(r.Result) == "true" }

// A Friend is someone online with whom the bot has a tie.
type Friend struct {
	// Type is "Friend", "Lover" or "Submissive".
	Type         string
	MemberNumber MemberNumber `bc:",required"`
	MemberName   string
	ChatRoomName string `bc:",omitempty"`
	Raw          json.RawMessage
}

// CreationResponse answers [AccountCreate] with the account, or with a refusal.
type CreationResponse struct {
	// Refusal is empty on success, and otherwise the only field that is set.
	Refusal      string `bc:"-"`
	ServerAnswer string
	OnlineID     string
	MemberNumber MemberNumber `bc:",required"`
	Raw          json.RawMessage
}

func decodeCreation(payload json.RawMessage) (Sync, error) {
	var refusal string
	if wire.Decode(payload, &refusal) == nil && refusal != "" {
		return CreationResponse{Refusal: refusal}, nil
	}
	return decodeAs[CreationResponse](payload)
}

// PasswordResetResponse answers [PasswordReset] and [PasswordResetProcess].
type PasswordResetResponse string

func (CreationResponse) ServerEvent() string      { return "CreationResponse" }
func (PasswordResetResponse) ServerEvent() string { return "PasswordResetResponse" }
func (ServerInfo) ServerEvent() string            { return "ServerInfo" }
func (ServerMessage) ServerEvent() string         { return "ServerMessage" }
func (ForceDisconnect) ServerEvent() string       { return "ForceDisconnect" }
func (LoginQueue) ServerEvent() string            { return "LoginQueue" }
func (LoginResponse) ServerEvent() string         { return "LoginResponse" }
func (AccountQueryResult) ServerEvent() string    { return "AccountQueryResult" }
