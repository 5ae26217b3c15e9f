// Package textfile reads settings files however an editor saved them.
package textfile

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with no byte order mark. It takes UTF-8, UTF-16
// with its mark, and, for bytes that are not UTF-8, Windows' form of Latin-1.
func Decode(data []byte) ([]byte, error) {
	unmarked := encoding.Nop
	if !utf8.Valid(data) {
		unmarked = charmap.Windows1252
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("it holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
	}
	return text, err
}
