package diag

import (
	"strconv"
)

// Pos is a line of a file. Line 0 stands for the file as a whole, or for a
// source that is no file, such as "command line".
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// AsOrigin returns an origin that knows only the place, or nil for the zero Pos.
func (p Pos) AsOrigin() *Origin {
	if p.File == "" {
		return nil
	}
	return &Origin{Pos: p}
}

// Origin is one executed command and, through Parent, everything that led to
// it: calls and the branches taken. Origins are immutable and share their tails.
type Origin struct {
	Pos
	Command string
	// Condition is set only on branches. It is the test as written, such as
	// "if(USE_CUDA)" or "else() of if(USE_CUDA)".
	Condition string
	Parent    *Origin
}

// At returns an origin with no history.
func At(file string, line int) *Origin {
	return &Origin{Pos: Pos{File: file, Line: line}}
}

// Callers lists the calls that led to o, innermost first. o may be nil.
func (o *Origin) Callers() []*Origin {
	return o.ancestors(false)
}

// Conditions lists the branches that led to o, innermost first. o may be nil.
func (o *Origin) Conditions() []*Origin {
	return o.ancestors(true)
}

func (o *Origin) ancestors(branches bool) []*Origin {
	if o == nil {
		return nil
	}
	var found []*Origin
	for p := o.Parent; p != nil; p = p.Parent {
		if (p.Condition != "") == branches {
			found = append(found, p)
		}
	}
	return found
}
