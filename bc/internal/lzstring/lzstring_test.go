package lzstring

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The vectors are the output of compressToBase64 in npm's lz-string 1.4.4.
func TestAgreesWithJavaScript(t *testing.T) {
	data, err := os.ReadFile("testdata/vectors.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors []struct {
		Units  []uint16
		Base64 string
	}
	if err := json.Unmarshal(data, &vectors); err != nil || len(vectors) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for _, v := range vectors {
		if got := Compress(v.Units); got != v.Base64 {
			t.Errorf("Compress(%v) = %s, want %s", v.Units, got, v.Base64)
		}
		if got, err := Decompress(v.Base64, len(v.Units)); err != nil || !slices.Equal(got, v.Units) {
			t.Errorf("Decompress(%s) = %v, %v, want %v", v.Base64, got, err, v.Units)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SliceOf(rapid.OneOf(rapid.Uint16Range(254, 257), rapid.Uint16())).Draw(t, "text")
		if got, err := Decompress(Compress(text), len(text)); err != nil || !slices.Equal(got, text) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestDecompressRefuses(t *testing.T) {
	const limit = 1000
	whole := strings.TrimRight(Compress(make([]uint16, limit)), "=")
	for name, tt := range map[string]struct {
		in   string
		want error
	}{
		"empty":            {"", ErrTruncated},
		"half":             {whole[:len(whole)/2], ErrTruncated},
		"foreign symbol":   {"IZ-A", ErrCorrupt},
		"undefined code":   {"////", ErrCorrupt},
		"two in a row":     {whole + whole, ErrCorrupt},
		"one unit too big": {Compress(make([]uint16, limit+1)), ErrTooLarge},
	} {
		if _, err := Decompress(tt.in, limit); !errors.Is(err, tt.want) {
			t.Errorf("%s: got %v, want %v", name, err, tt.want)
		}
	}
}
