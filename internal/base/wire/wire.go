// Package wire is the binary encoding of everything that ortbuild stores:
// varints, strings and digests inside a frame that carries a format name, a
// version and a checksum.
//
// A Decoder never panics and never allocates more than its input justifies.
// After the first fault every read gives a zero value, so callers check Err once.
package wire

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"unsafe"

	"ortbuild/internal/base/digest"
)

// ErrDamaged reports data that is truncated, altered or of another format or version.
var ErrDamaged = errors.New("damaged, or written by another version of ortbuild")

// Encoder appends values to a buffer. The zero value is ready to use.
type Encoder struct{ Data []byte }

// NewFrame starts a frame. The format names both the content and its version.
func NewFrame(format string) *Encoder {
	return &Encoder{Data: append([]byte(format), '\n')}
}

// Seal ends a frame with its checksum and returns it.
func (e *Encoder) Seal() []byte {
	return binary.LittleEndian.AppendUint32(e.Data, crc32.ChecksumIEEE(e.Data))
}

// Uint appends an unsigned number.
func (e *Encoder) Uint(n uint64) { e.Data = binary.AppendUvarint(e.Data, n) }

// Int appends a signed number.
func (e *Encoder) Int(n int64) { e.Data = binary.AppendVarint(e.Data, n) }

// Len appends a count or an index.
func (e *Encoder) Len(n int) { e.Uint(uint64(n)) }

// Bool appends a truth value.
func (e *Encoder) Bool(b bool) {
	if b {
		e.Uint(1)
	} else {
		e.Uint(0)
	}
}

// String appends text of any bytes.
func (e *Encoder) String(s string) {
	e.Len(len(s))
	e.Data = append(e.Data, s...)
}

// StringAfter appends text less the start that it shares with another, which the reader has.
func (e *Encoder) StringAfter(other, text string) {
	shared := 0
	for shared < min(len(text), len(other)) && text[shared] == other[shared] {
		shared++
	}
	e.Len(shared)
	e.String(text[shared:])
}

// Bytes appends data with its length.
func (e *Encoder) Bytes(b []byte) {
	e.Len(len(b))
	e.Data = append(e.Data, b...)
}

// Strings appends a list.
func (e *Encoder) Strings(list []string) {
	e.Len(len(list))
	for _, s := range list {
		e.String(s)
	}
}

// Digest appends a digest.
func (e *Encoder) Digest(d digest.Digest) { e.Data = append(e.Data, d[:]...) }

// Decoder reads what an Encoder wrote. The strings that it returns share the
// input's memory, so the input must never be changed.
type Decoder struct {
	data    []byte
	damaged bool
}

// NewDecoder reads data that has no frame.
func NewDecoder(data []byte) *Decoder { return &Decoder{data: data} }

// OpenFrame checks a frame's format and checksum and reads its content.
func OpenFrame(format string, data []byte) *Decoder {
	end := len(data) - crc32.Size
	if end <= len(format) || string(data[:len(format)]) != format || data[len(format)] != '\n' ||
		binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return &Decoder{damaged: true}
	}
	return &Decoder{data: data[len(format)+1 : end]}
}

// Err returns ErrDamaged after a fault.
func (d *Decoder) Err() error {
	if d.damaged {
		return ErrDamaged
	}
	return nil
}

// Fail marks the input as damaged.
func (d *Decoder) Fail() { d.data, d.damaged = nil, true }

// More reports whether input is left.
func (d *Decoder) More() bool { return len(d.data) > 0 }

// Uint reads an unsigned number.
func (d *Decoder) Uint() uint64 {
	n, size := binary.Uvarint(d.data)
	if size <= 0 {
		d.Fail()
		return 0
	}
	d.data = d.data[size:]
	return n
}

// Int reads a signed number.
func (d *Decoder) Int() int64 {
	n := d.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Len reads the count of items that follow, each of at least one byte.
func (d *Decoder) Len() int {
	n := d.Uint()
	if n > uint64(len(d.data)) {
		d.Fail()
		return 0
	}
	return int(n)
}

// Bool reads a truth value.
func (d *Decoder) Bool() bool { return d.Uint() != 0 }

// Bytes reads data with its length.
func (d *Decoder) Bytes() []byte {
	n := d.Len()
	taken := d.data[:n:n]
	d.data = d.data[n:]
	return taken
}

// String reads text.
func (d *Decoder) String() string {
	taken := d.Bytes()
	return unsafe.String(unsafe.SliceData(taken), len(taken))
}

// StringAfter reads text that was written after other.
func (d *Decoder) StringAfter(other string) string {
	shared := d.Uint()
	if shared > uint64(len(other)) {
		d.Fail()
		return ""
	}
	return other[:shared] + d.String()
}

// Strings reads a list; an empty one is nil.
func (d *Decoder) Strings() []string { return List(d, d.String) }

// Digest reads a digest.
func (d *Decoder) Digest() (sum digest.Digest) {
	if len(d.data) < len(sum) {
		d.Fail()
		return sum
	}
	d.data = d.data[copy(sum[:], d.data):]
	return sum
}

// List reads a count and then that many items; an empty list is nil.
func List[T any](d *Decoder, item func() T) []T {
	n := d.Len()
	if n == 0 {
		return nil
	}
	list := make([]T, n)
	for i := range list {
		list[i] = item()
	}
	return list
}

// Pick reads an index and returns that element of table.
func Pick[T any](d *Decoder, table []T) (element T) {
	i := d.Uint()
	if i >= uint64(len(table)) {
		d.Fail()
		return element
	}
	return table[i]
}
