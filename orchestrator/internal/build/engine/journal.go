package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/build/statefile"
)

const (
	journalFile   = "journal"
	journalHeader = "ortbuild journal 4\n"
)

// journal is the append-only file of records. Each frame is a length, a
// checksum, the facts that are new to the file, and one record.
type journal struct {
	path     string
	readOnly bool

	mu      sync.Mutex
	records map[*observe.Subject]*record // by first output
	facts   []*observe.Fact              // in the file's order
	numbers []int32                      // by a fact's ID: its place among those, from 1
	frames  int
	intact  int64 // the length of the file without a torn tail
	file    *os.File
	pending wire.Encoder
	err     error
}

func loadJournal(buildDir string, view *observe.View) *journal {
	j := &journal{path: statefile.Path(buildDir, journalFile)}
	data, _ := os.ReadFile(j.path)
	j.decode(data, view)
	return j
}

func (j *journal) decode(data []byte, view *observe.View) {
	j.records = map[*observe.Subject]*record{}
	rest, ok := bytes.CutPrefix(data, []byte(journalHeader))
	if !ok {
		return
	}
	var table []*observe.Fact
	for len(rest) >= 8 {
		size := uint64(binary.LittleEndian.Uint32(rest))
		if size > uint64(len(rest)-8) || crc32.ChecksumIEEE(rest[8:8+size]) != binary.LittleEndian.Uint32(rest[4:]) {
			break
		}
		d := wire.NewDecoder(rest[8 : 8+size])
		for range d.Len() {
			table = append(table, view.DecodeFact(d))
		}
		output, r := d.String(), decodeRecord(d, table)
		if d.Err() != nil {
			break
		}
		for _, f := range table[len(j.facts):] {
			j.number(f)
		}
		j.records[view.File(output)] = r
		j.frames++
		rest = rest[8+size:]
	}
	j.intact = int64(len(data) - len(rest))
}

func (j *journal) number(f *observe.Fact) {
	j.facts, j.numbers = append(j.facts, f), grown(j.numbers, f.ID())
	j.numbers[f.ID()] = int32(len(j.facts))
}

func decodeRecord(d *wire.Decoder, table []*observe.Fact) *record {
	r := &record{
		status: status(d.Uint()), command: d.Digest(), key: d.Digest(), pins: actor.Pins(d.Uint()), owned: d.Bool(), keepsState: d.Bool(), appends: d.Bool(), added: d.Bool(),
		duration: time.Duration(d.Int()), peakMemory: d.Int(), reason: d.String(), origin: d.String(), byTimes: d.String(),
	}
	if d.Bool() {
		r.times = d.Digest()
	}
	pick := func() *observe.Fact { return wire.Pick(d, table) }
	for _, list := range r.lists() {
		*list = wire.List(d, pick)
	}
	return r
}

func (j *journal) encodeRecord(e *wire.Encoder, r *record) {
	e.Uint(uint64(r.status))
	e.Digest(r.command)
	e.Digest(r.key)
	e.Uint(uint64(r.pins))
	e.Bool(r.owned)
	e.Bool(r.keepsState)
	e.Bool(r.appends)
	e.Bool(r.added)
	e.Int(int64(r.duration))
	e.Int(r.peakMemory)
	e.String(r.reason)
	e.String(r.origin)
	e.String(r.byTimes)
	timed := r.times != [len(r.times)]byte{}
	e.Bool(timed)
	if timed {
		e.Digest(r.times)
	}
	for _, list := range r.lists() {
		e.Len(len(*list))
		for _, f := range *list {
			e.Len(int(j.numbers[f.ID()] - 1))
		}
	}
}

// add makes r the record of a job. Unless it is urgent, it may wait in memory
// for others: losing it to a kill costs no more than a look in the store.
func (j *journal) add(of *job, r *record, urgent bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	of.record = r
	j.put(of.output, r, urgent)
}

// put is add for a caller that holds the lock, or has no jobs yet.
func (j *journal) put(output *observe.Subject, r *record, urgent bool) {
	j.records[output] = r
	j.encode(output, r)
	if urgent || len(j.pending.Data) > 256<<10 {
		j.flush()
	}
}

func (j *journal) encode(output *observe.Subject, r *record) {
	written := len(j.facts)
	for _, list := range r.lists() {
		for _, f := range *list {
			if f.ID() >= len(j.numbers) || j.numbers[f.ID()] == 0 {
				j.number(f)
			}
		}
	}
	e := &j.pending
	if j.intact == 0 && len(e.Data) == 0 {
		e.Data = append(e.Data, journalHeader...)
	}
	e.Data = append(e.Data, make([]byte, 8)...)
	start := len(e.Data)
	e.Len(len(j.facts) - written)
	for _, f := range j.facts[written:] {
		observe.EncodeFact(e, f)
	}
	e.String(output.Name)
	j.encodeRecord(e, r)
	binary.LittleEndian.PutUint32(e.Data[start-8:], uint32(len(e.Data)-start))
	binary.LittleEndian.PutUint32(e.Data[start-4:], crc32.ChecksumIEEE(e.Data[start:]))
	j.frames++
}

func (j *journal) flush() {
	data := j.pending.Data
	j.pending.Data = data[:0]
	if len(data) == 0 || j.readOnly || j.err != nil {
		return
	}
	if j.file == nil {
		j.file, j.err = os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE, 0o666)
		if j.err == nil {
			j.err = j.file.Truncate(j.intact)
		}
	}
	if j.err == nil {
		_, j.err = j.file.WriteAt(data, j.intact)
		j.intact += int64(len(data))
	}
}

// close writes what is pending. It writes the file anew if asked, or if much of it is superseded.
func (j *journal) close(rewrite bool) error {
	j.flush()
	if j.file != nil {
		j.err = cmp.Or(j.err, j.file.Close())
	}
	if j.err != nil {
		return statefile.WriteError(j.path, j.err)
	}
	live := len(j.records)
	if j.readOnly || !rewrite && j.frames <= live+live/2+50 {
		return nil
	}
	fresh := &journal{}
	for _, output := range slices.SortedFunc(maps.Keys(j.records), func(a, b *observe.Subject) int { return a.ID() - b.ID() }) {
		fresh.encode(output, j.records[output])
	}
	return statefile.Replace(j.path, fresh.pending.Data)
}
