package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
)

const (
	hidden              = "[hidden]"
	maxPasswordFileSize = 4 << 10
)

// A Password prints, logs and marshals as "[hidden]".
type Password struct {
	// A function, because fmt looks inside other kinds of unexported field
	// without asking their Format method.
	reveal func() string
}

// Reveal returns the password itself, for the login packet.
func (p Password) Reveal() string {
	if p.reveal == nil {
		return ""
	}
	return p.reveal()
}

func (Password) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hidden) }

func (Password) MarshalText() ([]byte, error) { return []byte(hidden), nil }

// A PasswordSource is where a room's password is kept: in an environment
// variable or in a file.
type PasswordSource struct {
	env, file string
	label     string
}

var (
	envName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// People put the password itself where its variable or file should be
	// named, so a name that the game would take for a password is never shown.
	likePassword = regexp.MustCompile(`^[A-Za-z0-9]{1,20}$`)
)

func parsePasswordEnv(name string) (PasswordSource, error) {
	if !envName.MatchString(name) {
		return PasswordSource{}, fmt.Errorf("want the name of an environment variable, such as %s, with no $", DefaultPasswordEnv)
	}
	return passwordFromEnv(name), nil
}

func passwordFromEnv(name string) PasswordSource {
	if likePassword.MatchString(name) {
		return PasswordSource{env: name, label: `the environment variable that "password_env" names`}
	}
	return PasswordSource{env: name, label: "the environment variable " + name}
}

func passwordFromFile(path, typed string) PasswordSource {
	if likePassword.MatchString(typed) {
		return PasswordSource{file: path, label: `the file that "password_file" names`}
	}
	return PasswordSource{file: path, label: "the file " + path}
}

// String names the source for a message: "the environment variable X".
func (s PasswordSource) String() string { return s.label }

// File returns the path of the password's file, or "" if it is in the environment.
func (s PasswordSource) File() string { return s.file }

// Read returns the password, without the space or line ending around it. Its
// errors name the source.
func (s PasswordSource) Read() (Password, error) {
	text := os.Getenv(s.env)
	if s.file != "" {
		var err error
		if text, err = ReadText(s.file, maxPasswordFileSize); err != nil {
			return Password{}, fmt.Errorf("read the password from %s: %w", s, err)
		}
	}
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return Password{}, errors.New("no password: put the account's password in " + s.label)
	case strings.ContainsAny(text, "\r\n"):
		return Password{}, fmt.Errorf("%s holds several lines; leave only the password in it", s)
	}
	return Password{func() string { return text }}, nil
}
