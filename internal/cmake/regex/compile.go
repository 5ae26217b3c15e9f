package regex

import (
	"errors"
	"fmt"
	"slices"
)

// maxPattern bounds a pattern, in bytes.
const maxPattern = 1 << 16

// maxParentheses is the number of groups that a pattern may have.
const maxParentheses = 31

type byteSet [4]uint64

func (s *byteSet) add(b byte)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) has(b byte) bool { return s[b>>6]&(1<<(b&63)) != 0 }

func (s *byteSet) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

type opcode uint8

const (
	opByte  opcode = iota // consume one byte of set
	opRun                 // consume as many bytes of set as the rest allows, or none
	opFork                // go on at next, and failing that at other
	opJump                // go on at next
	opSave                // note the position in bounds[other]
	opStart               // be at the start of the subject
	opEnd                 // be at its end
	opMatch
)

// instruction is one step of a program. Targets are relative, so that compiled pieces can be moved.
type instruction struct {
	op          opcode
	next, other int32
	choice      int32 // the number of an opRun or opFork
	set         byteSet
}

// fragment is the program of a part of the pattern.
type fragment struct {
	code     []instruction
	consumes bool // it cannot match the empty string
}

// compiler is a recursive-descent parser. maxParentheses bounds its depth.
type compiler struct {
	rest   string
	groups int
}

// Compile parses a pattern.
func Compile(pattern string) (*Regexp, error) {
	if len(pattern) > maxPattern {
		return nil, fmt.Errorf("the regular expression has %d bytes, and the limit is %d", len(pattern), maxPattern)
	}
	c := compiler{rest: pattern}
	whole, err := c.alternatives()
	if err == nil && c.rest != "" {
		err = errors.New("a ) has no (")
	}
	if err != nil {
		return nil, fmt.Errorf("the regular expression \"%s\" is not valid: %w", pattern, err)
	}
	re := &Regexp{pattern: pattern, program: append(whole.code, instruction{op: opMatch}), groups: min(c.groups, MaxGroups)}
	for i := range re.program {
		if step := &re.program[i]; step.op == opRun || step.op == opFork {
			step.choice = int32(re.choices)
			re.choices++
		}
	}
	re.findStarts()
	return re, nil
}

func (c *compiler) accept(b byte) bool {
	if c.rest == "" || c.rest[0] != b {
		return false
	}
	c.rest = c.rest[1:]
	return true
}

func (c *compiler) alternatives() (fragment, error) {
	whole := fragment{consumes: true}
	var exits []int
	for {
		branch, err := c.sequence()
		if err != nil {
			return whole, err
		}
		whole.consumes = whole.consumes && branch.consumes
		if !c.accept('|') {
			whole.code = append(whole.code, branch.code...)
			break
		}
		whole.code = append(whole.code, instruction{op: opFork, next: 1, other: int32(len(branch.code) + 2)})
		whole.code = append(append(whole.code, branch.code...), instruction{op: opJump})
		exits = append(exits, len(whole.code)-1)
	}
	for _, exit := range exits {
		whole.code[exit].next = int32(len(whole.code) - exit)
	}
	return whole, nil
}

func (c *compiler) sequence() (fragment, error) {
	var whole fragment
	for c.rest != "" && c.rest[0] != '|' && c.rest[0] != ')' {
		piece, err := c.atom()
		if err == nil && c.atRepetition() {
			piece, err = c.repeat(piece)
		}
		if err != nil {
			return whole, err
		}
		whole.code = append(whole.code, piece.code...)
		whole.consumes = whole.consumes || piece.consumes
	}
	return whole, nil
}

func (c *compiler) atRepetition() bool {
	return c.rest != "" && (c.rest[0] == '*' || c.rest[0] == '+' || c.rest[0] == '?')
}

func (c *compiler) repeat(atom fragment) (fragment, error) {
	operator := c.rest[0]
	c.rest = c.rest[1:]
	size := int32(len(atom.code))
	optional := instruction{op: opFork, next: 1, other: size + 1}
	again := instruction{op: opFork, next: -size, other: 1}
	switch {
	case c.atRepetition():
		return atom, fmt.Errorf("%c cannot follow %c", c.rest[0], operator)
	case operator == '?':
		return fragment{code: slices.Insert(atom.code, 0, optional)}, nil
	case !atom.consumes:
		return atom, fmt.Errorf("what %c repeats could be empty", operator)
	case size == 1:
		again = instruction{op: opRun, set: atom.code[0].set}
		if operator == '*' {
			return fragment{code: []instruction{again}}, nil
		}
	case operator == '*':
		optional.other++
		return fragment{code: append(slices.Insert(atom.code, 0, optional), again)}, nil
	}
	return fragment{code: append(atom.code, again), consumes: true}, nil
}

func (c *compiler) atom() (fragment, error) {
	first := c.rest[0]
	c.rest = c.rest[1:]
	var set byteSet
	switch first {
	case '^':
		return fragment{code: []instruction{{op: opStart}}}, nil
	case '$':
		return fragment{code: []instruction{{op: opEnd}}}, nil
	case '(':
		return c.group()
	case '*', '+', '?':
		return fragment{}, fmt.Errorf("%c follows nothing", first)
	case '.':
		set.invert()
	case '[':
		if err := c.class(&set); err != nil {
			return fragment{}, err
		}
	case '\\':
		if c.rest == "" {
			return fragment{}, errors.New("it ends in a backslash")
		}
		set.add(c.rest[0])
		c.rest = c.rest[1:]
	default:
		set.add(first)
	}
	return fragment{code: []instruction{{op: opByte, set: set}}, consumes: true}, nil
}

func (c *compiler) group() (fragment, error) {
	if c.groups == maxParentheses {
		return fragment{}, fmt.Errorf("it has more than %d groups", maxParentheses)
	}
	c.groups++
	bound := int32(2 * c.groups)
	inner, err := c.alternatives()
	if err == nil && !c.accept(')') {
		err = errors.New("a ( is not closed")
	}
	if bound <= 2*MaxGroups {
		inner.code = slices.Insert(inner.code, 0, instruction{op: opSave, other: bound})
		inner.code = append(inner.code, instruction{op: opSave, other: bound + 1})
	}
	return inner, err
}

// class reads what follows a [. The end of one range may start the next, as in [a-c-e].
func (c *compiler) class(set *byteSet) error {
	negated := c.accept('^')
	text := c.rest
	for i := 0; i < len(text); i++ {
		switch {
		case i > 0 && text[i] == ']':
			if negated {
				set.invert()
			}
			c.rest = text[i+1:]
			return nil
		case i > 0 && text[i] == '-' && i+1 < len(text) && text[i+1] != ']':
			low, high := text[i-1], text[i+1]
			if low > high {
				return fmt.Errorf("the range %s runs backwards", text[i-1:i+2])
			}
			for b := int(low); b <= int(high); b++ {
				set.add(byte(b))
			}
			i++
		default:
			set.add(text[i])
		}
	}
	return errors.New("a [ is not closed")
}

// findStarts works out where a match can begin, so that Find skips the other places.
func (re *Regexp) findStarts() {
	re.anchored = true
	seen := make([]bool, len(re.program))
	for pending := []int32{0}; len(pending) > 0; {
		pc := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		step := &re.program[pc]
		switch step.op {
		case opByte, opRun:
			re.anchored = false
			for i, bits := range step.set {
				re.first[i] |= bits
			}
			if step.op == opRun {
				pending = append(pending, pc+1)
			}
		case opFork:
			pending = append(pending, pc+step.next, pc+step.other)
		case opJump:
			pending = append(pending, pc+step.next)
		case opSave:
			pending = append(pending, pc+1)
		case opEnd, opMatch:
			re.anchored, re.nullable = false, true
		}
	}
}
