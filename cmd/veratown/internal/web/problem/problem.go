// Package problem writes HTTP errors as RFC 9457 problem details.
package problem

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
)

// MediaType is the Content-Type of every error that the server sends.
const MediaType = "application/problem+json"

// A Problem is one refused or failed request. It is an error, so that a
// handler's helpers can return it.
type Problem struct { //nolint:errname // it is RFC 9457's word
	Status int
	// Code names the kind of problem for programs, in snake_case. It is sent
	// as the member "code", and as the last part of "type".
	Code string
	// Detail tells a person what was wrong this time, and how to mend it.
	Detail string
	// Extensions are further members. They cannot replace the standard ones.
	Extensions map[string]any
}

// New returns a problem whose detail is formatted as by fmt.Sprintf.
func New(status int, code, format string, args ...any) *Problem {
	return &Problem{Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// With returns a copy of p that has one more extension member.
func (p *Problem) With(name string, value any) *Problem {
	q := *p
	q.Extensions = map[string]any{}
	maps.Copy(q.Extensions, p.Extensions)
	q.Extensions[name] = value
	return &q
}

func (p *Problem) Error() string { return p.Detail }

// MarshalJSON puts the standard and the extension members in one object.
func (p *Problem) MarshalJSON() ([]byte, error) {
	members := map[string]any{}
	maps.Copy(members, p.Extensions)
	members["type"] = "urn:veratown:problem:" + p.Code
	members["title"] = http.StatusText(p.Status)
	members["status"] = p.Status
	members["code"] = p.Code
	members["detail"] = p.Detail
	return json.Marshal(members)
}

// Write sends p as the whole response.
func Write(w http.ResponseWriter, p *Problem) {
	body, err := json.Marshal(p)
	if err != nil {
		// Only an extension can fail to encode, and the rest is worth having.
		body, _ = json.Marshal(&Problem{Status: p.Status, Code: p.Code, Detail: p.Detail})
	}
	w.Header().Set("Content-Type", MediaType)
	w.Header().Del("Content-Length")
	w.WriteHeader(p.Status)
	_, _ = w.Write(append(body, '\n')) // a client that has gone cannot be told
}
