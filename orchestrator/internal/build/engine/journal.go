package engine

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"sync"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
)

const journalHeader = "ortbuild journal 1\n"

// status is how an action's last attempt ended.
type status uint8

const (
	succeeded  status = iota
	unreliable        // succeeded, but must run again
	failed
	started
)

// record is the last that is known of an action. A succeeded one states that
// the command, given these facts, makes these outputs; that stays true
// whatever happens later, so an old record is never wrong, only of no use.
type record struct {
	status  status
	command digest.Digest
	key     digest.Digest
	facts   []*fact // everything that was consulted for the key
	deps    []*fact // those of them that the commands reported reading
	outputs []*fact
	pins    pins
	owned   bool // the action created its outputs, and they hold nobody's edit

	duration   time.Duration
	peakMemory int64
	reason     string // why it was last built; "" for the first time
	origin     string // where the result came from, and why not from the store
}

// journal is the append-only file of records. Each frame is a length, a
// checksum, the facts that are new to the file, and one record.
type journal struct {
	path     string
	readOnly bool

	mu      sync.Mutex
	facts   int32
	frames  int
	intact  int64 // the length of the file without a torn tail
	file    *os.File
	pending wire.Encoder
	err     error
}

// loadJournal attaches the records to the nodes of their first outputs.
func loadJournal(buildDir string, f *files) *journal {
	j := &journal{path: statePath(buildDir, journalFile)}
	data, _ := os.ReadFile(j.path)
	j.decode(data, f)
	return j
}

func (j *journal) decode(data []byte, f *files) {
	rest, ok := bytes.CutPrefix(data, []byte(journalHeader))
	if !ok {
		return
	}
	var table []*fact
	for len(rest) >= 8 {
		size := uint64(binary.LittleEndian.Uint32(rest))
		if size > uint64(len(rest)-8) || crc32.ChecksumIEEE(rest[8:8+size]) != binary.LittleEndian.Uint32(rest[4:]) {
			break
		}
		d := wire.NewDecoder(rest[8 : 8+size])
		for range d.Len() {
			table = append(table, f.node(d.String()).fact(decodeContent(d)))
		}
		output, r := decodeRecord(d, table)
		if d.Err() != nil {
			break
		}
		for ; int(j.facts) < len(table); j.facts++ {
			table[j.facts].journalID = j.facts + 1
		}
		f.node(output).record = r
		j.frames++
		rest = rest[8+size:]
	}
	j.intact = int64(len(data) - len(rest))
}

func decodeRecord(d *wire.Decoder, table []*fact) (string, *record) {
	pick := func() *fact { return wire.Pick(d, table) }
	return d.String(), &record{
		status: status(d.Uint()), command: d.Digest(), key: d.Digest(),
		facts: wire.List(d, pick), deps: wire.List(d, pick), outputs: wire.List(d, pick), pins: pins(d.Uint()), owned: d.Bool(),
		duration: time.Duration(d.Int()), peakMemory: d.Int(), reason: d.String(), origin: d.String(),
	}
}

// add makes r the record of output. Unless it is urgent, it may wait in memory
// for others: losing it to a kill costs no more than a look in the store.
func (j *journal) add(output *node, r *record, urgent bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	output.record = r
	j.encode(output, r)
	if urgent || len(j.pending.Data) > 256<<10 {
		j.flush()
	}
}

func (j *journal) encode(output *node, r *record) {
	lists := [][]*fact{r.facts, r.deps, r.outputs}
	var unwritten []*fact
	for _, list := range lists {
		for _, f := range list {
			if f.journalID == 0 {
				j.facts++
				f.journalID, unwritten = j.facts, append(unwritten, f)
			}
		}
	}
	e := &j.pending
	if j.intact == 0 && len(e.Data) == 0 {
		e.Data = append(e.Data, journalHeader...)
	}
	e.Data = append(e.Data, make([]byte, 8)...)
	start := len(e.Data)
	e.Len(len(unwritten))
	for _, f := range unwritten {
		e.String(f.node.path)
		encodeContent(e, f.content)
	}
	e.String(output.path)
	e.Uint(uint64(r.status))
	e.Digest(r.command)
	e.Digest(r.key)
	for _, list := range lists {
		e.Len(len(list))
		for _, f := range list {
			e.Len(int(f.journalID - 1))
		}
	}
	e.Uint(uint64(r.pins))
	e.Bool(r.owned)
	e.Int(int64(r.duration))
	e.Int(r.peakMemory)
	e.String(r.reason)
	e.String(r.origin)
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
		if j.file, j.err = os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE, 0o666); j.err == nil {
			j.err = j.file.Truncate(j.intact)
		}
	}
	if j.err == nil {
		_, j.err = j.file.WriteAt(data, j.intact)
		j.intact += int64(len(data))
	}
}

// close writes what is pending. It writes the file anew if asked, or if much of it is superseded.
func (j *journal) close(f *files, rewrite bool) error {
	j.flush()
	if j.file != nil {
		if err := j.file.Close(); j.err == nil {
			j.err = err
		}
	}
	if j.err != nil {
		return writeError(j.path, j.err)
	}
	live := 0
	for _, n := range f.all {
		if n.record != nil {
			live++
		}
	}
	if j.readOnly || !rewrite && j.frames <= live+live/2+50 {
		return nil
	}
	fresh := &journal{}
	for _, n := range f.all {
		for fact := n.facts; fact != nil; fact = fact.other {
			fact.journalID = 0
		}
	}
	for _, n := range f.all {
		if n.record != nil {
			fresh.encode(n, n.record)
		}
	}
	return replaceFile(j.path, fresh.pending.Data)
}

// inJournal reports whether any record may refer to the node.
func inJournal(n *node) bool {
	for f := n.facts; f != nil; f = f.other {
		if f.journalID != 0 {
			return true
		}
	}
	return false
}
