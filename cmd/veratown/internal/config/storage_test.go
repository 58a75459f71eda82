package config

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestDatabaseURL(t *testing.T) {
	t.Setenv("DB_PASSWORD", "s3cret @:/%")
	t.Setenv("DB_URL", "mongodb://bot:s3cret@db/town\n")
	parse := databaseURL("mongodb", "esdb")
	for typed, want := range map[string]string{
		"SQLite":                               "",
		"MongoDB://db/town":                    "mongodb://db/town",
		"${DB_URL}":                            "mongodb://bot:s3cret@db/town",
		"esdb://bot:${DB_PASSWORD}@db?tls=off": "esdb://bot:s3cret%20%40%3A%2F%25@db?tls=off",
	} {
		if got, err := parse(typed); got != want || err != nil || strings.ContainsAny(Redact(got), "@3?") {
			t.Errorf("%s gave %s, shown as %s: %v", typed, got, Redact(got), err)
		}
	}
	for typed, want := range map[string]string{
		"postgres://bot:s3cret@db":     "mongodb://, esdb://",
		"mongodb://bot:s3cret/x@db":    "percent escape",
		"mongodb://bot:s3cret%@db":     "percent escape",
		"mongodb://bot:s3cret@${NONE}": "NONE is not set",
	} {
		if _, err := parse(typed); !strings.Contains(fmt.Sprint(err), want) || strings.Contains(fmt.Sprint(err), "s3cret") {
			t.Errorf("%s: %v", typed, err)
		}
	}
}

func TestRetention(t *testing.T) {
	const day, refused = 24 * time.Hour, -1
	for typed, want := range map[string]time.Duration{
		"Off": 0, "90d": 90 * day, "2 Weeks": 14 * day, "90": refused, "0d": refused, "3m": refused,
	} {
		if got, err := parseRetention(typed); (err != nil) != (want == refused) || err == nil && got != want {
			t.Errorf("%s gave %v, %v", typed, got, err)
		}
	}
}
