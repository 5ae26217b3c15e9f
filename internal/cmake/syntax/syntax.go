// Package syntax parses the CMake language into immutable trees.
//
// A tree has its blocks nested and its variable references taken apart, so that
// running it needs no further parsing, and any number of interpreters may share
// it. Text is bytes: anything but UTF-16 and UTF-32 passes through unchanged,
// less a byte order mark and the CR of each CRLF.
package syntax

import "ortbuild/internal/base/diag"

// The limits of the parser.
const (
	MaxFileSize = 64 << 20  // bytes
	MaxWords    = 2_000_000 // commands and arguments in one file
	MaxNesting  = 1000      // of blocks, of parentheses, and of variable references
)

// File is a parsed CMake file.
type File struct {
	Path string
	Body []Statement
}

// Kind tells a plain command from the blocks.
type Kind uint8

// The kinds of statement.
const (
	Command Kind = iota
	If
	Foreach
	While
	Function
	Macro
	Block
)

// Statement is a command, or a block with the command that opens it.
type Statement struct {
	diag.Pos
	Kind Kind
	Name string // lower case
	Args []Argument
	Body []Statement
	// Else is the next clause of an If: an elseif, or an else.
	Else *Statement
	// Condition describes a clause of an If, for diag.Origin.
	Condition string
}

// Quoting is how an argument was written.
type Quoting uint8

// The ways to write an argument.
const (
	Unquoted Quoting = iota
	Quoted
	Bracket
)

// Argument is one argument as written. Nested parentheses are unquoted arguments of their own.
type Argument struct {
	Template
	Raw     string // without its quotes or brackets
	Quoting Quoting
	// Single is set when the argument stands for exactly one string, Text, in any macro and under any policy.
	Single bool
}

// Calls reports whether a command of this lower-case name stands anywhere in body.
func Calls(body []Statement, name string) bool {
	for i := range body {
		for clause := &body[i]; clause != nil; clause = clause.Else {
			if clause.Name == name || Calls(clause.Body, name) {
				return true
			}
		}
	}
	return false
}
