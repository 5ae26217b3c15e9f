// Package digest names content by its SHA-256 hash.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"sync"
)

// Digest is a SHA-256 hash. The zero value stands for "no content".
type Digest [sha256.Size]byte

// Bytes returns the digest of data.
func Bytes(data []byte) Digest { return sha256.Sum256(data) }

// Strings returns a digest of parts that differs whenever their boundaries do.
func Strings(parts ...string) Digest {
	var framed []byte
	for _, part := range parts {
		framed = append(binary.AppendUvarint(framed, uint64(len(part))), part...)
	}
	return Bytes(framed)
}

// File returns the digest and the size of a file's content.
func File(path string) (Digest, int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return Digest{}, 0, err
	}
	defer file.Close()
	hash := sha256.New()
	size, err := Copy(hash, file)
	return Digest(hash.Sum(nil)), size, err
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Copy is io.Copy without a new buffer for each call, which would dominate the cost of hashing small files.
func Copy(to io.Writer, from io.Reader) (int64, error) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
}

// Parse reads the form that String writes.
func Parse(text string) (Digest, error) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) != sha256.Size {
		return Digest{}, fmt.Errorf("%q is not a SHA-256 digest", text)
	}
	return Digest(raw), nil
}

func (d Digest) String() string { return hex.EncodeToString(d[:]) }
