package events

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
)

// ErrWrongKey means that a value was sealed with a key that is not at hand.
var ErrWrongKey = errors.New("the town key is missing or another")

// Sealed is a secret as the log and its snapshots hold it: encrypted with a key
// that lives elsewhere. No audit needs to open one.
type Sealed struct {
	// KeyID names the key.
	KeyID string `json:"sealed_with"`
	Box   []byte `json:"box"`
}

// A Key seals a town's secrets, with AES-256-GCM. Printing one shows only its ID.
type Key struct {
	id   string
	aead cipher.AEAD
	// salt keys the digests.
	salt [sha256.Size]byte
}

const keyBytes = 32

// NewKeyText returns a new random key, in the form that [ParseKey] reads.
func NewKeyText() string {
	secret := make([]byte, keyBytes)
	_, _ = rand.Read(secret) // it never fails
	return hex.EncodeToString(secret)
}

// ParseKey reads a key from 64 hexadecimal digits.
func ParseKey(text string) (*Key, error) {
	secret, err := hex.DecodeString(strings.Trim(text, " \t\r\n\ufeff"))
	if err != nil || len(secret) != keyBytes {
		return nil, fmt.Errorf("a town key is %d hexadecimal digits", 2*keyBytes)
	}
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	id := sha256.Sum256(append([]byte("veratown key id\x00"), secret...))
	salt := sha256.Sum256(append([]byte("veratown digest\x00"), secret...))
	return &Key{id: hex.EncodeToString(id[:6]), aead: aead, salt: salt}, err
}

// ID returns the name that sealed values have for k. It reveals nothing of k.
func (k *Key) ID() string { return k.id }

// Format implements [fmt.Formatter].
func (k *Key) Format(f fmt.State, _ rune) { fmt.Fprint(f, "town key "+k.id) }

// Digest returns 128 bits that stand for data. Nobody without k can test a guess against them.
func (k *Key) Digest(data []byte) string {
	mac := hmac.New(sha256.New, k.salt[:])
	mac.Write(data)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// Seal encrypts secret. Sealing it twice gives two different values.
func (k *Key) Seal(secret []byte) Sealed {
	return Sealed{KeyID: k.id, Box: k.aead.Seal(nil, nil, secret, nil)}
}

// Open decrypts s. The error wraps [ErrWrongKey] if s names another key.
func (k *Key) Open(s Sealed) ([]byte, error) {
	if k == nil || s.KeyID != k.id {
		return nil, fmt.Errorf("%w: this was sealed with key %s", ErrWrongKey, s.KeyID)
	}
	return k.aead.Open(nil, nil, s.Box, nil)
}
