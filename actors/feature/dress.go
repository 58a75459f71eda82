package feature

// A Dresser is the part of a [Context] that changes outfits.
type Dresser interface{}
