package scenery_test

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/veratown-bot/veratown/actors"
	"github.com/veratown-bot/veratown/actors/actortest"
	"github.com/veratown-bot/veratown/internal/testkit/simtown"
)

func TestEachSettingReachesTheServer(t *testing.T) {
	tn := simtown.New(t, simtown.Options{Rooms: []simtown.Room{{Key: "plaza", Sketch: "@...."}}})
	admin := tn.Join("Admin", "plaza", 2, 0)
	for _, c := range []struct{ line, path, want string }{
		{`description "A quiet square."`, "Description", "A quiet square."},
		{`description Say "hi", <b>now</b>: 100%`, "Description", `Say "hi", <b>now</b>: 100%`},
		{"description none", "Description", ""},
		{"background xmas eve", "Background", "XmasEve"},
		{"fog off", "MapData.Fog", "false"},
		{"lighting dark", "MapData.Fog", "false"},
		{"fog on", "MapData.Fog", ""},
		{"lighting none", "MapData.Effects", ""},
		{"image https://example.org/a.png?w=1&h=2", "Custom.ImageURL", "https://example.org/a.png?w=1&h=2"},
		{"filter #00008080", "Custom.ImageFilter", "#00008080"},
		{"fit whole", "Custom.SizeMode", "3"},
		{"music https://example.org/a.mp3", "Custom.MusicURL", "https://example.org/a.mp3"},
		{"sync on", "Custom.MusicStart", "*"},
		{"image none", "Custom.ImageURL", ""},
		{"sync off", "Custom.MusicURL", "https://example.org/a.mp3"},
	} {
		tn.Do(admin.Type("/bot room set " + c.line))
		tn.Wait(2 * time.Second)
		tn.Hears(admin.Number(), "The room", " now ")
		got := gjson.GetBytes(tn.Actors().Room("plaza").Settings.Raw, c.path).String()
		if got != c.want && (c.want != "*" || got == "") {
			t.Errorf("after %s, %s is %q, want %q", c.line, c.path, got, c.want)
		}
	}
}

func TestSettingsThatAreRefused(t *testing.T) {
	tn := newTown(t, actortest.Options{})
	for _, c := range [][2]string{
		{"name Attic", "is no setting"},
		{"access Admin", "is no setting"},
		{"visibility Admin", "is no setting"},
		{"limit 2", "is no setting"},
		{"background MainHal", "such as MainHall"},
		{"fog thick", "on, off"},
		{"filter blue", "no colour"},
		{"image https://example.org/a.gif", "would ignore"},
		{"music javascript:a.mp3", "would ignore"},
		{"music https://me:secret@example.org/a.mp3", "password"},
		{"description " + strings.Repeat("😀", 151), "at most 300"},
	} {
		tn.Expect(1, "room set "+c[0], c[1])
		tn.Expect(1, `rule add r on:"command r" do:"room set `+c[0]+`"`, c[1])
	}
	tn.Expect(1, `rule add r on:"command r" do:"room set description {text}"`, "The log would show {text}")

	painted := strings.Replace(string(tn.room().Settings.MapData), "{", `{"Effects":"EAApAA==",`, 1)
	tn.Set("MapData", gjson.Parse(painted).Value())
	tn.Expect(1, "room set lighting dark", "painted tile by tile")
	if n := tn.updates(); n != 0 {
		t.Errorf("%d updates were sent", n)
	}
}

func TestUpkeepKeepsARulesSettingUntilTheConfigurationChanges(t *testing.T) {
	background, description := "MainHall", "A quiet square."
	tn := newTown(t, actortest.Options{Configure: func(cfg *actors.Config) {
		cfg.Rooms[0].Upkeep.Background, cfg.Rooms[0].Upkeep.Description = &background, &description
	}})
	restart := func(want string) {
		t.Helper()
		tn.Crash()
		tn.Start()
		tn.Wait(time.Minute)
		if got := tn.room().Settings; got.Background != want || got.Description != description {
			t.Errorf("the room has %q and %q, want %q and %q", got.Background, got.Description, want, description)
		}
	}
	tn.Expect(1, `rule add night on:"command night" do:"room set background XmasEve"`, "Added")
	tn.Expect(1, "night")
	tn.Set("Description", "An admin's.")
	restart("XmasEve")
	restart("XmasEve")
	background = "Yacht1"
	restart("Yacht1")
}
