package feature

import "errors"

// whyNot explains the town's own reasons to a person.
var whyNot = map[string]Text{
	Cancelled:    Textf("it was cancelled"),
	Disconnected: Textf("I lost the room"),
	TimedOut:     Textf("no answer came in time"),
	Expired:      Textf("it waited too long for its turn"),
	QueueFull:    Textf("I have too much to send"),
	Restarted:    Textf("I restarted"),
	TargetLeft:   Textf("the member has left"),
}

// Failure returns nil if the action did all that can be known of it, and otherwise
// a [Refusal] with the outcome's reason.
func (o Outcome) Failure() error {
	if o.Reason == "" {
		return nil
	}
	if refusal, ok := errors.AsType[*Refusal](o.Err); ok {
		return refusal
	}
	why, known := whyNot[o.Reason]
	if !known {
		why = Textf("%s", o.Reason)
	}
	if o.Sent {
		return Refuse(o.Reason, "I sent that, but it is not confirmed: %s.", why)
	}
	return Refuse(o.Reason, "I did not send that: %s.", why)
}
