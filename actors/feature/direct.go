package feature

// A Director is the part of a [Context] that gives work to the town's helpers.
type Director interface{}
