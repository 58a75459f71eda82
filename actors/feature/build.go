package feature

// A Builder is the part of a [Context] that changes the room's settings and map.
type Builder interface{}
