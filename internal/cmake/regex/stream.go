package regex

// Stream looks for a match in a subject that is written to it piece by piece, and holds none of
// it. It follows every way through the program at once, so it tells only whether there is a match.
type Stream struct {
	re *Regexp
	// pending holds the instructions that the bytes so far have led to, and waiting those of them that take a byte.
	pending, waiting []int32
	// visited holds, for each instruction, one more than the last position at which it was reached.
	visited []int64
	pos     int64
	matched bool
}

// Stream starts a search.
func (re *Regexp) Stream() *Stream { return &Stream{re: re, visited: make([]int64, len(re.program))} }

func (s *Stream) Write(data []byte) (int, error) {
	for i := 0; i < len(data) && !s.matched; i, s.pos = i+1, s.pos+1 {
		if s.pos > 0 && len(s.pending) == 0 && !s.re.nullable && !s.re.first.has(data[i]) {
			continue
		}
		s.follow(false)
		for _, pc := range s.waiting {
			switch step := &s.re.program[pc]; {
			case !step.set.has(data[i]):
			case step.op == opRun:
				s.pending = append(s.pending, pc)
			default:
				s.pending = append(s.pending, pc+1)
			}
		}
	}
	return len(data), nil
}

// Matched ends the subject, and reports whether it held a match.
func (s *Stream) Matched() bool {
	s.follow(true)
	return s.matched
}

// follow takes the pending instructions, and a new attempt, as far as they go without a byte.
func (s *Stream) follow(atEnd bool) {
	s.pending, s.waiting = append(s.pending, 0), s.waiting[:0]
	for len(s.pending) > 0 {
		pc := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		if s.visited[pc] > s.pos {
			continue
		}
		s.visited[pc] = s.pos + 1
		switch step := &s.re.program[pc]; {
		case step.op == opByte:
			s.waiting = append(s.waiting, pc)
		case step.op == opRun:
			s.waiting, s.pending = append(s.waiting, pc), append(s.pending, pc+1)
		case step.op == opFork:
			s.pending = append(s.pending, pc+step.next, pc+step.other)
		case step.op == opJump:
			s.pending = append(s.pending, pc+step.next)
		case step.op == opSave, step.op == opStart && s.pos == 0, step.op == opEnd && atEnd:
			s.pending = append(s.pending, pc+1)
		case step.op == opMatch:
			s.matched = true
		}
	}
}
