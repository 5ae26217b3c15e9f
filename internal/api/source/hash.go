package source

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"
)

// Algorithms lists the hash algorithms, as CMake spells them.
const Algorithms = "MD5 SHA1 SHA224 SHA256 SHA384 SHA512 SHA3_224 SHA3_256 SHA3_384 SHA3_512"

// NewHasher returns the algorithm of that name, or nil.
func NewHasher(algorithm string) hash.Hash {
	switch algorithm {
	case "MD5":
		return md5.New()
	case "SHA1":
		return sha1.New()
	case "SHA224":
		return sha256.New224()
	case "SHA256":
		return sha256.New()
	case "SHA384":
		return sha512.New384()
	case "SHA512":
		return sha512.New()
	case "SHA3_224":
		return sha3.New224()
	case "SHA3_256":
		return sha3.New256()
	case "SHA3_384":
		return sha3.New384()
	case "SHA3_512":
		return sha3.New512()
	}
	return nil
}

// Hash is an expected hash. The zero value expects nothing.
type Hash struct {
	Algorithm string
	Hex       string // lower case
}

// ParseHash reads ALGORITHM=HEX. The length is not checked: people put in a
// placeholder to learn the real hash from the mismatch.
func ParseHash(text string) (Hash, error) {
	algorithm, digits, _ := strings.Cut(text, "=")
	digits = strings.ToLower(digits)
	if NewHasher(algorithm) == nil || digits == "" || strings.Trim(digits, "0123456789abcdef") != "" {
		return Hash{}, fmt.Errorf("%q is not ALGORITHM=HEX with one of %s", text, Algorithms)
	}
	return Hash{algorithm, digits}, nil
}

// Sum returns the Hash of what was written to hasher.
func Sum(algorithm string, hasher hash.Hash) Hash {
	return Hash{algorithm, hex.EncodeToString(hasher.Sum(nil))}
}

// IsZero reports whether h expects nothing.
func (h Hash) IsZero() bool { return h == Hash{} }

func (h Hash) String() string {
	if h.IsZero() {
		return ""
	}
	return h.Algorithm + "=" + h.Hex
}

// MarshalText writes the form that ParseHash reads.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText is ParseHash.
func (h *Hash) UnmarshalText(text []byte) (err error) {
	*h, err = ParseHash(string(text))
	return err
}
