package api

import (
	"slices"
	"testing"

	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/bc"
)

// waitingQualifier's runs last until they are cancelled.
type waitingQualifier struct{ targets []bc.MemberNumber }

func (q *waitingQualifier) Start(_ string, targets []bc.MemberNumber) bool {
	if q.targets != nil {
		return false
	}
	q.targets = slices.Clone(targets)
	return true
}

func (q *waitingQualifier) Cancel() (was bool) {
	was, q.targets = q.targets != nil, nil
	return was
}

func (q *waitingQualifier) Progress() Qualification {
	return Qualification{State: Gathering, Targets: q.targets, Checks: []MovementCheck{}}
}

func qualifying(_ *testing.T, _ *actortest.Town, c *client) {
	const path = prefix + "/qualification"
	for _, body := range []string{
		`{}`, `{"targets":[1]}`, `{"targets":[1,1]}`, `{"targets":[1,0]}`, `{"targets":[1,2,3]}`, `{"targets":[1,1000]}`,
		`{"scripted":true}`, `{"scripted":true,"targets":[1,2]}`,
	} {
		c.do(422, "POST", path, body)
	}
	c.do(202, "POST", path, `{"targets":[1,2]}`)
	c.do(409, "POST", path, `{"targets":[2,3]}`).want("code", `"busy"`)
	c.get(path).want("targets", "[1,2]")
	c.do(204, "DELETE", path, "")
	c.do(404, "DELETE", path, "")
}
