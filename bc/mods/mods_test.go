package mods_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/veratown-bot/veratown/bc"
	"github.com/veratown-bot/veratown/bc/mods"
)

func hidden(op mods.Op, entry string) bc.ChatRoomMessage {
	return bc.ChatRoomMessage{Type: bc.Hidden, Content: string(op), Dictionary: []json.RawMessage{[]byte(entry)}}
}

func TestWireForms(t *testing.T) {
	for _, c := range []struct {
		op          mods.Op
		data, entry string
	}{
		{mods.Init, ``, `{"rEventArg":"[]"}`},
		{mods.Sync, `{"Version":"2","Settings":{},"Stats":{}}`, `{"rEventArg":"[{\"Version\":\"2\",\"Settings\":{},\"Stats\":{}}]"}`},
		{mods.Message, `{"type":"ping","data":"\"[[[[[[[[[[[[[[[[[["}`, `{"type":"ping","data":"\"[[[[[[[[[[[[[[[[[["}`},
		{mods.Info, `{"x":{"version":"1"}}`, `{"Content":{"x":{"version":"1"}},"Type":"ECHO_INFO2"}`},
	} {
		chat, err := mods.Envelope{Op: c.op, Data: []byte(c.data)}.Chat()
		if err != nil || string(chat.Dictionary[0]) != c.entry {
			t.Errorf("%s is sent as %s, %v", c.op, chat.Dictionary, err)
		}
		if e, err := mods.Open(hidden(c.op, c.entry)); err != nil || e.Op != c.op || string(e.Data) != c.data {
			t.Errorf("%s is read as %s, %v", c.op, e.Data, err)
		}
	}
}

func TestRefusalsQuoteNothing(t *testing.T) {
	nested := strings.Repeat("[", mods.MaxDepth) + strings.Repeat("]", mods.MaxDepth)
	for _, c := range []struct {
		op    mods.Op
		entry string
		want  error
	}{
		{"quince", `{}`, mods.ErrNotEnvelope},
		{mods.Init, `"quince"`, mods.ErrMalformed},
		{mods.Sync, `{"rEventArg":"[quince"}`, mods.ErrMalformed},
		{mods.Sync, `{"rEventArg":"[{\"Version\":\"quince\"}]"}`, mods.ErrMalformed},
		{mods.Sync, `{"rEventArg":"[[` + nested + `]]"}`, mods.ErrTooLarge},
		{mods.Message, `{"data":"quince"}`, mods.ErrMalformed},
		{mods.Message, `{"type":"quince","data":` + nested + `}`, mods.ErrTooLarge},
		{mods.Message, `{"type":"` + strings.Repeat("quince", mods.MaxBytes/6) + `"}`, mods.ErrTooLarge},
		{mods.Info, `{"Type":"quince","Content":{}}`, mods.ErrMalformed},
		{mods.Info, `{"Type":"ECHO_INFO2","Content":{"quince":1}}`, mods.ErrMalformed},
	} {
		if _, err := mods.Open(hidden(c.op, c.entry)); !errors.Is(err, c.want) || strings.Contains(err.Error(), "quince") {
			t.Errorf("%s %.60s: got %v, want %v", c.op, c.entry, err, c.want)
		}
	}
}
