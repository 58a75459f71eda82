// Package protocol says what evidence BC gives of each client event.
package protocol

import (
	"slices"

	"github.com/veratown-bot/veratown/bc"
)

// A Model says what evidence BC gives of a client event.
type Model string

// The models.
const (
	DirectResponse      Model = "direct_response"      // the server answers the sender
	ConditionalResponse Model = "conditional_response" // whether and how it answers depends on the state
	StateObservation    Model = "state_observation"    // the effect may show in a later sync
	DispatchOnly        Model = "dispatch_only"        // the sender learns nothing
)

// A Contract is what a sender can expect of one client event. BC's packets carry
// no request ID, so no answer proves its cause.
type Contract struct {
	Event string
	Model Model
	// These name server events. Responses answer the sender, Observations may
	// show the effect, Progress only says to wait, and Failures end the wait. A
	// response can also be a refusal: see [Refused].
	Responses, Observations, Progress, Failures []string
	// Correlation says how an event is tied to the request, and Limitation what
	// it doesn't prove.
	Correlation, Limitation string
	// Session is set if the event changes which account or room the link is in.
	Session bool
}

// Contracts returns the contract of every client event.
func Contracts() []Contract { return catalog() }

// ContractOf returns q's contract, or false if BC knows no such event.
func ContractOf(q bc.Request) (Contract, bool) {
	all := catalog()
	if i := slices.IndexFunc(all, func(c Contract) bool { return c.Event == q.ClientEvent() }); i >= 0 {
		return all[i], true
	}
	return Contract{}, false
}

// Concerns reports whether s can be about q, as far as their payloads tell.
func Concerns(q bc.Request, s bc.Sync) bool {
	switch s := s.(type) {
	case bc.AccountQueryResult:
		query, ok := q.(bc.AccountQuery)
		return ok && query.Query == s.Query || q.ClientEvent() == "AccountUpdateEmail" && s.Query == bc.EmailUpdate
	case bc.ChatRoomAllowItem:
		asked, ok := q.(bc.ChatRoomAllowItem)
		return ok && asked.MemberNumber == s.MemberNumber
	case bc.AccountOwnership:
		asked, ok := q.(bc.AccountOwnership)
		return ok && (s.MemberNumber == 0 || s.MemberNumber == asked.MemberNumber)
	case bc.AccountLovership:
		asked, ok := q.(bc.AccountLovership)
		return ok && (s.MemberNumber == 0 || s.MemberNumber == asked.MemberNumber)
	case bc.ChatRoomUpdateResponse:
		order, ok := q.(bc.ChatRoomAdmin)
		return ok && order.Action == "Update"
	}
	return true
}

// Refused returns the server's word for why it refuses, or "" if s is no refusal.
func Refused(s bc.Sync) string {
	switch s := s.(type) {
	case bc.ForceDisconnect:
		return string(s)
	case bc.LoginResponse:
		return s.Refusal
	case bc.CreationResponse:
		return s.Refusal
	case bc.PasswordResetResponse:
		return unless(s, "EmailSent", "PasswordResetSuccessful")
	case bc.ChatRoomCreateResponse:
		return unless(s, bc.ChatRoomCreated)
	case bc.ChatRoomSearchResponse:
		return unless(s, bc.JoinedRoom)
	case bc.ChatRoomUpdateResponse:
		return unless(s, "Updated")
	case bc.AccountQueryResult:
		if s.Query == bc.EmailUpdate && !s.OK() {
			return "EmailNotUpdated"
		}
	}
	return ""
}

func unless[S ~string](answer S, successes ...S) string {
	if slices.Contains(successes, answer) {
		return ""
	}
	return string(answer)
}
