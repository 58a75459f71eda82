package token

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"

	"github.com/veratown-bot/veratown/internal/wholefile"
)

// The names of the tokens that a first start makes.
const (
	Admin   = "admin"
	Auditor = "auditor"
)

const (
	fileName  = "tokens.json"
	lockName  = "tokens.lock"
	maxTokens = 100

	// The rest of a variable's name is the token's.
	envPrefix         = "VERATOWN_TOKEN_"
	envPrefixReadOnly = "VERATOWN_READ_TOKEN_"
)

var (
	nameRule = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,31}$`)
	// secretRule is the bearer syntax of RFC 6750, at a length that can't be guessed.
	secretRule = regexp.MustCompile(`^[A-Za-z0-9._~+/=-]{24,256}$`)
)

// A Token is a secret and what it proves. Its JSON is the stored format.
type Token struct {
	Name     string    `json:"name"`
	ReadOnly bool      `json:"read_only"`
	Created  time.Time `json:"created"`
	Secret   string    `json:"secret"`
	// Variable names the environment variable that it came from, if one did.
	Variable string `json:"-"`
}

type file struct {
	Tokens []Token `json:"tokens"`
}

// A Store holds a town's tokens: those in its data directory, and those of the
// environment, which hide stored ones of the same name. It is safe for concurrent
// use, and sees at once what another process adds or revokes.
type Store struct {
	dir string
	env []Token

	mu     sync.Mutex
	text   []byte // of the file, as last parsed
	stored []Token
}

// Open returns the store of a data directory. environ is as os.Environ gives it.
func Open(dir string, environ []string) (*Store, error) {
	s := &Store{dir: dir}
	for _, entry := range slices.Sorted(slices.Values(environ)) {
		variable, secret, _ := strings.Cut(entry, "=")
		name, readOnly := strings.CutPrefix(variable, envPrefixReadOnly)
		name, admin := strings.CutPrefix(name, envPrefix)
		if secret = strings.TrimSpace(secret); !readOnly && !admin || secret == "" {
			continue
		}
		t := Token{Name: Normalize(name), ReadOnly: readOnly, Secret: secret, Variable: variable}
		if err := admit(s.env, t); err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		s.env = append(s.env, t)
	}
	return s, nil
}

// Normalize returns a name as it is stored, however it was typed.
func Normalize(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

// admit says why t can't join others. It never quotes a secret.
func admit(others []Token, t Token) error {
	if !nameRule.MatchString(t.Name) {
		return errors.New("a token's name is 1 to 32 letters, digits and dashes, starting with a letter or digit")
	} else if !secretRule.MatchString(t.Secret) {
		return errors.New(`a token is 24 to 256 letters, digits and "._~+/=-"; "openssl rand -hex 32" makes one`)
	} else if len(others) >= maxTokens {
		return fmt.Errorf("a town has at most %d tokens", maxTokens)
	}
	for _, o := range others {
		if o.Name == t.Name {
			return fmt.Errorf("there is already a token named %q", t.Name)
		} else if o.Secret == t.Secret {
			return fmt.Errorf("the tokens %q and %q are the same, so the log could not tell them apart", o.Name, t.Name)
		}
	}
	return nil
}

// Path is the file that holds the stored tokens.
func (s *Store) Path() string { return filepath.Join(s.dir, fileName) }

// read costs one small read unless the file has changed. Its result is shared.
func (s *Store) read() ([]Token, error) {
	text, err := robustio.ReadFile(s.Path()) // Windows may refuse for a moment while the file is replaced
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.text == nil || !bytes.Equal(text, s.text) {
		var f file
		if json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &f) != nil { // its error may quote a secret
			return nil, s.damaged(errors.New("it is not a JSON list of tokens"))
		}
		for i, t := range f.Tokens {
			if err := admit(f.Tokens[:i], t); err != nil {
				return nil, s.damaged(err)
			}
		}
		s.text, s.stored = text, f.Tokens
	}
	return s.stored, nil
}

func (s *Store) damaged(cause error) error {
	return fmt.Errorf("%s is damaged: %w; restore it, or delete it and restart the bot to get new tokens", s.Path(), cause)
}

// List returns the tokens in force.
func (s *Store) List() ([]Token, error) {
	stored, err := s.read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := slices.Clone(s.env)
	for _, t := range stored {
		if index(s.env, t.Name) < 0 {
			all = append(all, t)
		}
	}
	return all, nil
}

// Get returns the token with that name.
func (s *Store) Get(name string) (Token, error) {
	all, err := s.List()
	if err != nil {
		return Token{}, err
	} else if i := index(all, name); i >= 0 {
		return all[i], nil
	}
	return Token{}, s.missing(all, name)
}

func (s *Store) missing(all []Token, name string) error {
	if len(all) == 0 {
		return fmt.Errorf(`there are no tokens in %s; a town's first start makes two, and "veratown token add NAME" makes more`, s.dir)
	}
	var names []string
	for _, t := range all {
		names = append(names, t.Name)
	}
	return fmt.Errorf("there is no token named %.40q, only %s", name, strings.Join(names, ", "))
}

func index(all []Token, name string) int {
	return slices.IndexFunc(all, func(t Token) bool { return t.Name == Normalize(name) })
}

// Check returns who holds secret, if anyone does. The time that it takes does
// not depend on how near secret is to a token.
func (s *Store) Check(secret string) (id Identity, ok bool, err error) {
	all, err := s.List()
	given := sha256.Sum256([]byte(secret))
	for _, t := range all {
		if want := sha256.Sum256([]byte(t.Secret)); subtle.ConstantTimeCompare(given[:], want[:]) == 1 {
			id, ok = Identity{Name: t.Name, ReadOnly: t.ReadOnly}, true
		}
	}
	return id, ok, err
}

// Init makes [Admin] and [Auditor] if the directory never had tokens, and reports
// whether it did. Tokens that were revoked stay so.
func (s *Store) Init() (made bool, err error) {
	if _, err := s.read(); !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	return true, s.update(func(stored []Token) ([]Token, error) { return stored, nil })
}

// Add makes and stores a token.
func (s *Store) Add(name string, readOnly bool) (Token, error) {
	t := generate(Normalize(name), readOnly)
	if err := admit(s.env, t); err != nil {
		return Token{}, err
	}
	return t, s.update(func(stored []Token) ([]Token, error) { return append(stored, t), admit(stored, t) })
}

// Revoke deletes a stored token.
func (s *Store) Revoke(name string) error {
	if t, err := s.Get(name); err != nil {
		return err
	} else if t.Variable != "" {
		return fmt.Errorf("the token %q comes from %s; unset that and restart the bot", t.Name, t.Variable)
	}
	return s.update(func(stored []Token) ([]Token, error) {
		return slices.DeleteFunc(stored, func(t Token) bool { return t.Name == Normalize(name) }), nil
	})
}

// generate's prefix lets secret scanners know a token.
func generate(name string, readOnly bool) Token {
	return Token{Name: name, ReadOnly: readOnly, Created: time.Now().UTC().Truncate(time.Second), Secret: "vt_" + rand.Text()}
}

// update holds a lock, so that an addition can't undo a revocation made meanwhile.
func (s *Store) update(change func([]Token) ([]Token, error)) error {
	if _, err := os.Stat(s.dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no data directory %s; a town makes it when it first runs", s.dir)
	}
	lock := flock.New(filepath.Join(s.dir, lockName), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock the tokens: %w", err)
	}
	defer lock.Close()
	stored, err := s.read()
	if errors.Is(err, fs.ErrNotExist) {
		// One that the environment hides would come into force unnoticed.
		stored = slices.DeleteFunc([]Token{generate(Admin, false), generate(Auditor, true)},
			func(t Token) bool { return index(s.env, t.Name) >= 0 })
	} else if err != nil {
		return err
	}
	if stored, err = change(slices.Clone(stored)); err != nil {
		return err
	}
	text, err := json.MarshalIndent(file{stored}, "", "  ")
	if err != nil {
		return err
	}
	return wholefile.WriteBytes(s.Path(), append(text, '\n'))
}
