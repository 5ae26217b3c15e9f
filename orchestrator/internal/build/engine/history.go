package engine

import (
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
)

const historyKind = "action history 2"

// history is the last run of an action of the same name, in any build folder.
// It informs the scheduler and explains misses, and decides nothing. It knows arguments only by their hashes.
type history struct {
	duration   time.Duration
	peakMemory int64
	arguments  digest.Digest
	items      []byte // encoded, since only a miss needs them
}

func (b *build) historyKey(j *job) digest.Digest {
	return digest.Strings(j.Target, b.roots.abstract(j.output.path))
}

func (b *build) history(s *survey) *history {
	if !b.cacheable(s) {
		return nil
	}
	data, ok := b.Store.GetRecord(historyKind, b.historyKey(s.job))
	d := wire.NewDecoder(data)
	h := &history{time.Duration(d.Int()), d.Int(), d.Digest(), d.Bytes()}
	if !ok || d.Err() != nil {
		return nil
	}
	return h
}

func argumentsOf(items []item) digest.Digest {
	return keyOf(digest.Digest{}, slices.DeleteFunc(slices.Clone(items), func(i item) bool { return i.role != argumentRole }))
}

// noteHistory keeps a run's history, and returns how its key differs from that of the run before.
func (b *build) noteHistory(s *survey, items []item, o outcome) string {
	difference := "nothing of this name was stored before"
	if past := b.history(s); past != nil {
		difference = b.compareItems(past.items, items)
	}
	var list, e wire.Encoder
	for _, i := range items {
		list.Uint(uint64(i.role))
		list.String(storedName(i))
		list.Uint(fingerprint(i.digest))
	}
	e.Int(int64(time.Since(o.Start)))
	e.Int(o.PeakMemory)
	e.Digest(argumentsOf(items))
	e.Bytes(list.Data)
	b.storeFailed(b.Store.PutRecord(historyKind, b.historyKey(s.job), e.Data))
	return difference
}

func storedName(i item) string {
	if i.role == argumentRole {
		return argumentMark(i.name)
	}
	return i.name
}

func fingerprint(d digest.Digest) uint64 { return binary.LittleEndian.Uint64(d[:]) }

func (b *build) compareItems(encoded []byte, items []item) string {
	var order []item
	before := map[item]uint64{}
	for d := wire.NewDecoder(encoded); d.More(); {
		name := item{role: role(d.Uint()), name: d.String()}
		before[name], order = d.Uint(), append(order, name)
	}
	var differences []string
	now := make(map[item]bool, len(items))
	for _, i := range items {
		name := item{role: i.role, name: storedName(i)}
		switch old, known := before[name]; {
		case now[name]:
		case !known:
			differences = append(differences, b.describeItem(name)+" is new")
		case old != fingerprint(i.digest):
			differences = append(differences, b.describeItem(name)+" differs")
		}
		now[name] = true
	}
	droppedArguments := 0
	for _, name := range order {
		switch {
		case now[name]:
		case name.role == argumentRole:
			droppedArguments++
		default:
			differences = append(differences, b.describeItem(name)+" is gone")
		}
		now[name] = true
	}
	switch {
	case droppedArguments == 1:
		differences = append(differences, "an argument is gone")
	case droppedArguments > 1:
		differences = append(differences, strconv.Itoa(droppedArguments)+" arguments are gone")
	}
	if len(differences) == 0 {
		return "the stored copy was collected or damaged, or had its arguments in another order"
	}
	return "compared with the last one stored, " + abridge(differences, 5, "; ")
}

func (b *build) describeItem(i item) string {
	name := b.roots.display(i.name)
	switch i.role {
	case argumentRole:
		return "the argument " + name
	case programRole:
		return "the program " + name
	case variableRole:
		return "the environment variable " + name
	case probeRole:
		return name + ", which __has_include finds,"
	}
	return name
}
