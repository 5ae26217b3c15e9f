package host

import (
	"ortbuild/internal/base/wire"
)

const recordFormat = "ortbuild configure inputs 2"

// record is what Record stores.
type record struct {
	void    string // why no later run may rely on it, or ""
	facts   []*fact
	surveys []*surveyed
}

func (r *record) encode() []byte {
	e := newEncoder(recordFormat)
	e.String(r.void)
	e.Len(len(r.facts))
	for _, f := range r.facts {
		e.Uint(uint64(f.kind))
		e.path(f.name)
		e.String(f.value)
		e.stamp(f.stamp)
	}
	e.Len(len(r.surveys))
	for _, s := range r.surveys {
		e.path(s.base)
		e.Strings(s.parts)
		e.Bool(s.recurse)
		e.Bool(s.follow)
		e.Bool(s.directories)
		e.String(s.skip)
		e.String(s.result)
		e.Len(len(s.folders))
		for _, folder := range s.folders {
			e.path(folder.name)
			e.stamp(folder.stamp)
		}
	}
	return e.Seal()
}

func decodeRecord(data []byte) (*record, bool) {
	d := newDecoder(recordFormat, data)
	r := &record{void: d.String()}
	r.facts = wire.List(d.Decoder, func() *fact {
		return &fact{factKey: factKey{factKind(d.Uint()), d.path()}, value: d.String(), stamp: d.stamp()}
	})
	r.surveys = wire.List(d.Decoder, func() *surveyed {
		return &surveyed{
			search: search{base: d.path(), parts: d.Strings(), recurse: d.Bool(), follow: d.Bool(), directories: d.Bool()},
			skip:   d.String(), result: d.String(),
			folders: wire.List(d.Decoder, func() stampedFolder { return stampedFolder{d.path(), d.stamp()} }),
		}
	})
	return r, d.Err() == nil
}

// encoder writes each path less the start that it shares with the one before, and each stamp as a difference.
type encoder struct {
	*wire.Encoder
	lastPath  string
	lastStamp stamp
}

func newEncoder(format string) *encoder { return &encoder{Encoder: wire.NewFrame(format)} }

func (e *encoder) path(name string) {
	shared := 0
	for shared < min(len(name), len(e.lastPath)) && name[shared] == e.lastPath[shared] {
		shared++
	}
	e.Len(shared)
	e.String(name[shared:])
	e.lastPath = name
}

func (e *encoder) stamp(s stamp) {
	e.Int(s.Size - e.lastStamp.Size)
	e.Int(s.Modified - e.lastStamp.Modified)
	e.Int(s.Changed - e.lastStamp.Changed)
	e.Int(int64(s.Inode - e.lastStamp.Inode))
	e.lastStamp = s
}

type decoder struct {
	*wire.Decoder
	lastPath  string
	lastStamp stamp
}

func newDecoder(format string, data []byte) *decoder {
	return &decoder{Decoder: wire.OpenFrame(format, data)}
}

func (d *decoder) path() string {
	shared := d.Uint()
	if shared > uint64(len(d.lastPath)) {
		d.Fail()
		return ""
	}
	d.lastPath = d.lastPath[:shared] + d.String()
	return d.lastPath
}

func (d *decoder) stamp() stamp {
	s := &d.lastStamp
	*s = stamp{Size: s.Size + d.Int(), Modified: s.Modified + d.Int(), Changed: s.Changed + d.Int(), Inode: s.Inode + uint64(d.Int())}
	return *s
}
