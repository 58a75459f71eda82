// Package peer reads the data of a town that the ropeybot fork ran, and imports it.
package peer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"github.com/veratown-bot/veratown/cmd/veratown/internal/config"
)

const (
	maxFileSize = 64 << 20
	connectTime = 10 * time.Second
	readTime    = 2 * time.Minute
)

// ReadFiles reads what mongoexport wrote. A directory stands for the .json,
// .jsonl and .ndjson files in it. One damaged file fails them all.
func ReadFiles(paths ...string) (*Town, error) {
	var r reader
	for _, path := range paths {
		files := []string{path}
		if entries, err := os.ReadDir(path); err == nil {
			files = nil
			for _, e := range entries {
				file, ext := filepath.Join(path, e.Name()), strings.ToLower(filepath.Ext(e.Name()))
				if e.IsDir() || strings.HasPrefix(e.Name(), ".") || !slices.Contains([]string{".json", ".jsonl", ".ndjson"}, ext) {
					r.skipf(file, "it is not a .json file")
				} else {
					files = append(files, file)
				}
			}
		}
		for _, file := range files {
			if err := r.readFile(file); err != nil {
				return nil, err
			}
		}
	}
	return r.finish()
}

// readFile's errors quote nothing from the file, which holds the doors' codes.
func (r *reader) readFile(path string) error {
	text, err := config.ReadText(path, maxFileSize)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return fmt.Errorf("%s: this is not UTF-8 text; give the JSON that mongoexport writes, not the BSON of mongodump", path)
	case strings.TrimSpace(text) == "":
		r.skipf(path, "it is empty")
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	line, counted := 1, 0
	where := func() string { // the next value starts
		next := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n,"))
		line, counted = line+strings.Count(text[counted:max(next, counted)], "\n"), max(next, counted)
		return fmt.Sprintf("%s:%d", path, line)
	}
	damaged := func(at string) error {
		return fmt.Errorf("%s: what starts here is not a whole JSON document; export the collection again with mongoexport", at)
	}
	array := strings.HasPrefix(strings.TrimSpace(text), "[")
	if array {
		_, _ = decoder.Token() // it is the bracket
	}
	for decoder.More() {
		at := where()
		var raw json.RawMessage
		var d bson.D
		if decoder.Decode(&raw) != nil || raw[0] != '{' || bson.UnmarshalExtJSON(raw, false, &d) != nil {
			return damaged(at)
		}
		r.add(at, document(d))
	}
	if array {
		if _, err := decoder.Token(); err != nil {
			return damaged(where())
		}
	}
	at := where()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return damaged(at)
	}
	return nil
}

// ReadMongo reads the bot's database, which may be named in url instead. It writes nothing.
func ReadMongo(ctx context.Context, url, database string) (*Town, error) {
	parsed, err := connstring.ParseAndValidate(url)
	if err != nil { // the driver's error may quote the password
		return nil, errors.New("the MongoDB URL is not valid, or its host's name does not resolve")
	}
	if database = cmp.Or(database, parsed.Database); database == "" {
		return nil, errors.New("the URL names no database; give the other bot's mongo_db with --db")
	}
	client, err := mongo.Connect(options.Client().SetServerSelectionTimeout(connectTime).SetTimeout(readTime).ApplyURI(url))
	if err != nil {
		return nil, err
	}
	defer func() { _ = client.Disconnect(ctx) }()
	var r reader
	if err := r.readDatabase(ctx, client.Database(database)); err != nil {
		return nil, fmt.Errorf("database %q: %w", database, err)
	}
	return r.finish()
}

func (r *reader) readDatabase(ctx context.Context, db *mongo.Database) error {
	names, err := db.ListCollectionNames(ctx, bson.D{})
	if err != nil {
		return err
	} else if len(names) == 0 {
		return errors.New("it has no collections; check its name against the other bot's mongo_db")
	}
	slices.Sort(names)
	for _, name := range names {
		if name != "veratownLocations" && name != "veratownMap" && name != "players" {
			r.skipf("collection "+name, notCarried)
			continue
		}
		cursor, err := db.Collection(name).Find(ctx, bson.D{})
		if err != nil {
			return err
		}
		var all []bson.D
		if err := cursor.All(ctx, &all); err != nil {
			return err
		}
		for i, d := range all {
			r.add(fmt.Sprintf("document %d of %s", i+1, name), document(d))
		}
	}
	return nil
}
