package events_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/veratown-bot/veratown/events"
	"github.com/veratown-bot/veratown/internal/coreevent"
)

// The field of renamed was "a" in schema 1, and "b" in schema 2.
type renamed struct {
	C int `json:"c"`
}

func (renamed) EventType() string { return "test.renamed" }
func (renamed) Describe() string  { return "" }
func (renamed) Schema() int       { return 3 }
func (renamed) Upcast(from int, data json.RawMessage) (json.RawMessage, error) {
	return bytes.ReplaceAll(data, []byte{"-abc"[from]}, []byte{"-abc"[from+1]}), nil
}

type namesake struct{ renamed }

func TestNewCatalog(t *testing.T) {
	c, err := events.NewCatalog(renamed{C: 1}, coreevent.ActionRequested{}, renamed{})
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Types(); !slices.Equal(got, []events.Data{coreevent.ActionRequested{}, renamed{}}) {
		t.Errorf("Types() = %#v", got)
	}
	for _, bad := range []events.Data{namesake{}, &coreevent.ActionFinished{}, nil} {
		if _, err := events.NewCatalog(renamed{}, bad); err == nil {
			t.Errorf("accepted %T", bad)
		}
	}
}

func TestDecode(t *testing.T) {
	c, err := events.NewCatalog(renamed{})
	if err != nil {
		t.Fatal(err)
	}
	schema, current, err := events.Encode(renamed{C: 7})
	if err != nil || schema != 3 {
		t.Fatalf("Encode gave schema %d, %v", schema, err)
	}
	decode := func(name string, schema int, data string) (events.Data, error) {
		return c.Decode(events.Event{Type: name, Schema: schema, Data: []byte(data)})
	}
	for i, data := range []string{`{"a":7}`, `{"b":7}`, string(current)} {
		if got, err := decode("test.renamed", i+1, data); got != (renamed{C: 7}) {
			t.Errorf("schema %d: got %#v, %v", i+1, got, err)
		}
	}
	if _, err := decode("test.other", 1, `{}`); !errors.Is(err, events.ErrUnknownType) {
		t.Errorf("unknown type: got %v", err)
	}
	if _, err := decode("test.renamed", 4, `{}`); !errors.Is(err, events.ErrNewerSchema) {
		t.Errorf("newer schema: got %v", err)
	}
	for schema, data := range map[int]string{0: `{}`, 3: `{"c":"seven"}`} {
		if got, err := decode("test.renamed", schema, data); err == nil {
			t.Errorf("schema %d, %s: got %#v", schema, data, got)
		}
	}
}
