package engine

import (
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"ortbuild/internal/actor"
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
	parts      []byte // encoded, since only a miss needs them
}

func (c *cache) historyKey(j *job) digest.Digest {
	return digest.Strings(j.Target, c.roots.Abstract(j.output.Name))
}

func (c *cache) history(d *description) *history {
	if !c.takes(d) {
		return nil
	}
	data, ok := c.Store.GetRecord(historyKind, c.historyKey(d.job))
	in := wire.NewDecoder(data)
	h := &history{time.Duration(in.Int()), in.Int(), in.Digest(), in.Bytes()}
	if !ok || in.Err() != nil {
		return nil
	}
	return h
}

func argumentsOf(parts []actor.Part) digest.Digest {
	return actor.Key(digest.Digest{}, slices.DeleteFunc(slices.Clone(parts), func(i actor.Part) bool { return i.Role != actor.Argument }))
}

// noteHistory keeps a run's history, and returns how its key differs from that of the run before.
func (c *cache) noteHistory(d *description, parts []actor.Part, o outcome) string {
	difference := "nothing of this name was stored before"
	if past := c.history(d); past != nil {
		difference = c.compareParts(past.parts, parts)
	}
	var list, e wire.Encoder
	for _, i := range parts {
		list.Uint(uint64(i.Role))
		list.String(storedName(i))
		list.Uint(fingerprint(i.Digest))
	}
	e.Int(int64(time.Since(o.Start)))
	e.Int(o.PeakMemory)
	e.Digest(argumentsOf(parts))
	e.Bytes(list.Data)
	c.failed(c.Store.PutRecord(historyKind, c.historyKey(d.job), e.Data))
	return difference
}

func storedName(i actor.Part) string {
	if i.Role == actor.Argument {
		return argumentMark(i.Name)
	}
	return i.Name
}

func fingerprint(d digest.Digest) uint64 { return binary.LittleEndian.Uint64(d[:]) }

func (c *cache) compareParts(encoded []byte, parts []actor.Part) string {
	var order []actor.Part
	before := map[actor.Part]uint64{}
	for d := wire.NewDecoder(encoded); d.More(); {
		name := actor.Part{Role: actor.Role(d.Uint()), Name: d.String()}
		before[name], order = d.Uint(), append(order, name)
	}
	var differences []string
	now := make(map[actor.Part]bool, len(parts))
	for _, i := range parts {
		name := actor.Part{Role: i.Role, Name: storedName(i)}
		switch old, known := before[name]; {
		case now[name]:
		case !known:
			differences = append(differences, c.describePart(name)+" is new")
		case old != fingerprint(i.Digest):
			differences = append(differences, c.describePart(name)+" differs")
		}
		now[name] = true
	}
	droppedArguments := 0
	for _, name := range order {
		switch {
		case now[name]:
		case name.Role == actor.Argument:
			droppedArguments++
		default:
			differences = append(differences, c.describePart(name)+" is gone")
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

func (c *cache) describePart(i actor.Part) string {
	name := c.roots.Display(i.Name)
	switch i.Role {
	case actor.Argument:
		return "the argument " + name
	case actor.Program:
		return "the program " + name
	case actor.Variable:
		return "the environment variable " + name
	case actor.Existence:
		return name + ", which it looks for,"
	}
	return name
}
