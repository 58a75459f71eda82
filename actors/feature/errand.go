package feature

// An Errand is a request from outside the room, such as from the command line.
type Errand struct {
	// By says who asks. It is stamped on all that the feature records.
	By string
	// Body is a value of a type that the feature defines.
	Body any
	// Answer ends the request, in this turn or a later one. The asker hears it
	// once all that was recorded so far is durable.
	Answer func(result any, err error)
}
