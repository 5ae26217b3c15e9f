package regex

// retry is a way back: go on at pc from each position between high and low,
// highest first. A negative pc instead restores bounds[-pc] to low.
type retry struct {
	pc, low, high int32
}

// visits remembers which choices were met at which positions. A choice that is
// met again has already failed, which is what keeps backtracking polynomial.
type visits struct {
	bits    []uint64
	choices int
	base    int // the position that bit 0 stands for
}

// first marks a choice at a position, and reports whether it was unmarked.
func (v *visits) first(choice int32, pos int) bool {
	index := (pos-v.base)*v.choices + int(choice)
	word, bit := index>>6, uint64(1)<<(index&63)
	if word >= len(v.bits) {
		grown := make([]uint64, 2*word+2)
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
	var (
		bitRoom   [16]uint64
		stackRoom [24]retry
	)
	seen, stack := visits{bits: bitRoom[:], choices: re.choices}, stackRoom[:0]
	match.subject = subject
	for start := 0; start <= len(subject) && (start == 0 || !re.anchored); start++ {
		if start > 0 && !re.nullable && (start == len(subject) || !re.first.has(subject[start])) {
			continue
		}
		seen.advance(start)
		if stack, found = re.attempt(&match, start, &seen, stack); found {
			return match, true
		}
	}
	return Match{}, false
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
			if ok = seen.first(step.choice, pos); ok {
				low := pos
				for pos < len(subject) && step.set.has(subject[pos]) && seen.first(step.choice, pos+1) {
					pos++
				}
				if pos > low {
					stack = append(stack, retry{pc + 1, int32(low), int32(pos - 1)})
				}
			}
		case opFork:
			if ok = seen.first(step.choice, pos); ok {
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
			if len(stack) == 0 {
				return stack, false
			}
			top := &stack[len(stack)-1]
			if top.pc < 0 {
				match.bounds[-top.pc] = top.low
			} else {
				pc, pos, ok = top.pc, int(top.high), true
			}
			if top.high--; top.pc < 0 || top.high < top.low {
				stack = stack[:len(stack)-1]
			}
		}
	}
}
