package config

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestPasswordNeverPrints(t *testing.T) {
	t.Setenv("BOT_PASSWORD", "hunter2")
	p := must(passwordFromEnv("BOT_PASSWORD").Read())
	equal(t, p.Reveal(), "hunter2")
	equal(t, fmt.Sprint(p), "[hidden]")

	var out strings.Builder
	for _, v := range []any{p, &p, struct{ P Password }{p}, struct{ p Password }{p}, []Password{p}} {
		fmt.Fprintf(&out, "%v %+[1]v %#[1]v %[1]s %[1]q %[1]d", v)
		out.Write(must(json.Marshal(v)))
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", v)
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Errorf("the password was printed:\n%s", &out)
	}
}

func TestPasswordFile(t *testing.T) {
	t.Chdir(t.TempDir())
	source := passwordFromFile("bot.password", "bot.password")
	for _, text := range []string{"007", "007\n", "\ufeff007 \r\n", "\xff\xfe0\x000\x007\x00\r\x00\n\x00"} {
		write(t, "bot.password", text)
		equal(t, must(source.Read()).Reveal(), "007")
	}
}

func TestPasswordErrorsNameTheSourceButNoSecret(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("BOT_PASSWORD", "")
	write(t, "two.txt", "bot\nhunter2\n")
	for want, source := range map[string]PasswordSource{
		"in the environment variable BOT_PASSWORD": passwordFromEnv("BOT_PASSWORD"),
		`that "password_env" names`:                passwordFromEnv("hunter2"),
		`that "password_file" names`:               passwordFromFile("hunter2", "hunter2"),
		"two.txt holds several lines":              passwordFromFile("two.txt", "two.txt"),
	} {
		if _, err := source.Read(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("error = %v, want %q and no password", err, want)
		}
	}
}
