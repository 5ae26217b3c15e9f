package regex

import (
	"fmt"
	"math"
)

// maxMemory bounds, in bytes, each of the two records that a Search keeps: its retries and its visits.
const maxMemory = 256 << 20

// retry is a way back: go on at pc from each position between high and low,
// highest first. A negative pc instead restores bounds[-pc] to low.
type retry struct {
	pc, low, high int32
}

// visits remembers which choices were met at which positions. A choice that is
// met again has already failed, which is what keeps backtracking polynomial.
type visits struct {
	bits      []uint64
	choices   int
	base      int  // the position that bit 0 stands for
	memory    int  // what the bits may take, and so may the retries
	exhausted bool // one of them needed more
}

// first marks a choice at a position, and reports whether it was unmarked.
func (v *visits) first(choice int32, pos int) bool {
	index := (pos-v.base)*v.choices + int(choice)
	word, bit := index>>6, uint64(1)<<(index&63)
	if word >= len(v.bits) {
		if word >= v.memory/8 {
			v.exhausted = true
			return false
		}
		grown := make([]uint64, min(2*word+2, v.memory/8))
		copy(grown, v.bits)
		v.bits = grown
	}
	fresh := v.bits[word]&bit == 0
	v.bits[word] |= bit
	return fresh
}

// advance forgets the marks once no later attempt, starting at pos, can meet them.
func (v *visits) advance(pos int) {
	if (pos-v.base)*v.choices >= len(v.bits)<<6 {
		clear(v.bits)
		v.base = pos
	}
}

// Find returns the first match in subject, which must be shorter than 2 GiB.
func (re *Regexp) Find(subject string) (match Match, found bool) {
	match, _ = re.find(subject, math.MaxInt)
	return match, match.Has(0)
}

// Search is Find for a subject that may be large: it fails rather than use up
// the memory. When there is no match, it returns the zero Match.
func (re *Regexp) Search(subject string) (Match, error) { return re.find(subject, maxMemory) }

func (re *Regexp) find(subject string, memory int) (match Match, err error) {
	var (
		found     bool
		bitRoom   [16]uint64
		stackRoom [24]retry
	)
	seen, stack := visits{bits: bitRoom[:], choices: re.choices, memory: memory}, stackRoom[:0]
	match.subject = subject
	for start := 0; start <= len(subject) && (start == 0 || !re.anchored); start++ {
		if start > 0 && !re.nullable && (start == len(subject) || !re.first.has(subject[start])) {
			continue
		}
		seen.advance(start)
		switch stack, found = re.attempt(&match, start, &seen, stack); {
		case seen.exhausted:
			return Match{}, fmt.Errorf("matching \"%.200s\" against %d bytes takes more than the limit of %d MiB; match a smaller part",
				re.pattern, len(subject), memory>>20)
		case found:
			return match, nil
		}
	}
	return Match{}, nil
}

// attempt runs the program from one position. It hands its stack back for the next attempt.
func (re *Regexp) attempt(match *Match, start int, seen *visits, stack []retry) ([]retry, bool) {
	subject, pc, pos := match.subject, int32(0), start
	for {
		step := &re.program[pc]
		ok, advance := true, int32(1)
		switch step.op {
		case opByte:
			ok = pos < len(subject) && step.set.has(subject[pos])
			pos++
		case opRun:
			ok = seen.first(step.choice, pos)
			if ok {
				low := pos
				for pos < len(subject) && step.set.has(subject[pos]) && seen.first(step.choice, pos+1) {
					pos++
				}
				if pos > low {
					stack = append(stack, retry{pc + 1, int32(low), int32(pos - 1)})
				}
			}
		case opFork:
			const retrySize = 12
			if len(stack) > seen.memory/retrySize { // every loop passes a fork
				seen.exhausted = true
				return stack, false
			}
			ok = seen.first(step.choice, pos)
			if ok {
				stack = append(stack, retry{pc + step.other, int32(pos), int32(pos)})
				advance = step.next
			}
		case opJump:
			advance = step.next
		case opSave:
			stack = append(stack, retry{pc: -step.other, low: match.bounds[step.other]})
			match.bounds[step.other] = int32(pos + 1)
		case opStart:
			ok = pos == 0
		case opEnd:
			ok = pos == len(subject)
		case opMatch:
			match.bounds[0], match.bounds[1] = int32(start+1), int32(pos+1)
			return stack, true
		}
		pc += advance
		for !ok {
			if len(stack) == 0 || seen.exhausted {
				return stack, false
			}
			top := &stack[len(stack)-1]
			if top.pc < 0 {
				match.bounds[-top.pc] = top.low
			} else {
				pc, pos, ok = top.pc, int(top.high), true
			}
			top.high--
			if top.pc < 0 || top.high < top.low {
				stack = stack[:len(stack)-1]
			}
		}
	}
}
