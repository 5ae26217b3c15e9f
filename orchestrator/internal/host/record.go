package host

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"strings"
)

// recordHeader names the format and its version.
const recordHeader = "ortbuild configure inputs 1\n"

// record is what Record stores. After the header come varints and strings
// with their lengths, each path less the start it shares with the one before,
// and last a CRC-32 of all that.
type record struct {
	void    string // why no later run may rely on it, or ""
	facts   []*fact
	surveys []*surveyed
}

func (r *record) encode() []byte {
	e := newEncoder(recordHeader)
	e.text(r.void)
	e.number(int64(len(r.facts)))
	for _, f := range r.facts {
		e.number(int64(f.kind))
		e.path(f.name)
		e.text(f.value)
		e.stamp(f.stamp)
	}
	e.number(int64(len(r.surveys)))
	for _, s := range r.surveys {
		e.path(s.base)
		e.text(strings.Join(s.parts, "/"))
		e.flags(s.recurse, s.follow, s.directories)
		e.text(s.skip)
		e.text(s.result)
		e.number(int64(len(s.folders)))
		for _, folder := range s.folders {
			e.path(folder.name)
			e.stamp(folder.stamp)
		}
	}
	return e.finish()
}

func decodeRecord(data []byte) (*record, bool) {
	d := newDecoder(recordHeader, data)
	r := &record{void: d.text()}
	for range d.count() {
		kind := factKind(d.number())
		d.failed = d.failed || kind >= factKinds
		r.facts = append(r.facts, &fact{factKey: factKey{kind, d.path()}, value: d.text(), stamp: d.stamp()})
	}
	for range d.count() {
		s := &surveyed{search: search{base: d.path(), parts: strings.Split(d.text(), "/")}}
		d.flags(&s.recurse, &s.follow, &s.directories)
		s.skip, s.result = d.text(), d.text()
		for range d.count() {
			s.folders = append(s.folders, stampedFolder{d.path(), d.stamp()})
		}
		r.surveys = append(r.surveys, s)
	}
	return r, !d.failed
}

type encoder struct {
	data     []byte
	lastPath string
}

func newEncoder(header string) *encoder { return &encoder{data: []byte(header)} }

func (e *encoder) number(n int64) { e.data = binary.AppendVarint(e.data, n) }

func (e *encoder) text(text string) {
	e.number(int64(len(text)))
	e.data = append(e.data, text...)
}

func (e *encoder) path(name string) {
	shared := 0
	for shared < min(len(name), len(e.lastPath)) && name[shared] == e.lastPath[shared] {
		shared++
	}
	e.number(int64(shared))
	e.text(name[shared:])
	e.lastPath = name
}

func (e *encoder) flags(flags ...bool) {
	var bits int64
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	e.number(bits)
}

func (e *encoder) stamp(s stamp) {
	for _, n := range [...]int64{s.size, s.modified, s.changed - s.modified, int64(s.inode)} {
		e.number(n)
	}
}

func (e *encoder) finish() []byte {
	return binary.LittleEndian.AppendUint32(e.data, crc32.ChecksumIEEE(e.data))
}

// decoder reads what an encoder wrote. After a failure it yields zeros.
type decoder struct {
	data     []byte
	lastPath string
	failed   bool
}

func newDecoder(header string, data []byte) *decoder {
	end := len(data) - crc32.Size
	if end < len(header) || !bytes.HasPrefix(data, []byte(header)) ||
		crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return &decoder{failed: true}
	}
	return &decoder{data: data[len(header):end]}
}

func (d *decoder) number() int64 {
	n, width := binary.Varint(d.data)
	if d.failed = d.failed || width <= 0; d.failed {
		return 0
	}
	d.data = d.data[width:]
	return n
}

func (d *decoder) upTo(limit int) int {
	n := d.number()
	if d.failed = d.failed || n < 0 || n > int64(limit); d.failed {
		return 0
	}
	return int(n)
}

// count reads the number of things that follow, each of which takes a byte at least.
func (d *decoder) count() int { return d.upTo(len(d.data) - 1) }

func (d *decoder) bytes() []byte {
	n := d.count()
	if d.failed = d.failed || n > len(d.data); d.failed {
		return nil
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) text() string { return string(d.bytes()) }

func (d *decoder) path() string {
	shared := d.upTo(len(d.lastPath))
	d.lastPath = d.lastPath[:shared] + string(d.bytes())
	return d.lastPath
}

func (d *decoder) flags(flags ...*bool) {
	bits := d.number()
	for i, flag := range flags {
		*flag = bits&(1<<i) != 0
	}
}

func (d *decoder) stamp() stamp {
	s := stamp{size: d.number(), modified: d.number()}
	s.changed, s.inode = s.modified+d.number(), uint64(d.number())
	return s
}
