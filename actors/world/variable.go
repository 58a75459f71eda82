package world

// A Variable is something that a room remembers, for each member or once.
type Variable struct {
	Key string `json:"key" arg:"key"`
	// Per is "member" or "room", and Type is "number", "text" or "flag". A stored one has both.
	Per  string `json:"per,omitempty" arg:"per,option" oneof:"member room"`
	Type string `json:"type,omitempty" arg:"type,option" oneof:"number text flag"`
}

func (Variable) Kind() string     { return "variable" }
func (v Variable) String() string { return v.Key }
