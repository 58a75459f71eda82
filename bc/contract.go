package bc

import "slices"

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
func ContractOf(q Request) (Contract, bool) {
	all := catalog()
	if i := slices.IndexFunc(all, func(c Contract) bool { return c.Event == q.ClientEvent() }); i >= 0 {
		return all[i], true
	}
	return Contract{}, false
}

// Concerns reports whether s can be about q, as far as their payloads tell.
func Concerns(q Request, s Sync) bool {
	switch s := s.(type) {
	case AccountQueryResult:
		query, ok := q.(AccountQuery)
		return ok && query.Query == s.Query || q.ClientEvent() == "AccountUpdateEmail" && s.Query == EmailUpdate
	case ChatRoomAllowItem:
		asked, ok := q.(ChatRoomAllowItem)
		return ok && asked.MemberNumber == s.MemberNumber
	case AccountOwnership:
		asked, ok := q.(AccountOwnership)
		return ok && (s.MemberNumber == 0 || s.MemberNumber == asked.MemberNumber)
	case AccountLovership:
		asked, ok := q.(AccountLovership)
		return ok && (s.MemberNumber == 0 || s.MemberNumber == asked.MemberNumber)
	case ChatRoomUpdateResponse:
		order, ok := q.(ChatRoomAdmin)
		return ok && order.Action == "Update"
	}
	return true
}

// Refused returns the server's word for why it refuses, or "" if s is no refusal.
func Refused(s Sync) string {
	switch s := s.(type) {
	case ForceDisconnect:
		return string(s)
	case LoginResponse:
		return s.Refusal
	case CreationResponse:
		return s.Refusal
	case PasswordResetResponse:
		return unless(s, "EmailSent", "PasswordResetSuccessful")
	case ChatRoomCreateResponse:
		return unless(s, ChatRoomCreated)
	case ChatRoomSearchResponse:
		return unless(s, JoinedRoom)
	case ChatRoomUpdateResponse:
		return unless(s, "Updated")
	case AccountQueryResult:
		if s.Query == EmailUpdate && !s.OK() {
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
