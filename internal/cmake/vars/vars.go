// Package vars lets packages beneath the interpreter describe a platform or a
// compiler as tables of CMake variables, and applies such tables to a scope.
package vars

import (
	"strings"
)

// World is the machine as a search for tools sees it. Paths have forward slashes.
type World interface {
	Getenv(name string) string
	Exists(path string) bool
	RealPath(path string) string
	// Text returns a file's content, or "".
	Text(path string) string
	// Names lists a folder, sorted; one that cannot be read is empty.
	Names(folder string) []string
	// FindProgram returns the first of names found in hints or on the search path, or "".
	FindProgram(names []string, hints ...string) string
	// Output returns what a command prints, trimmed, or "" if it fails.
	Output(args ...string) string
}

// Scope is the directory in which a language is being enabled.
type Scope interface {
	World
	Lookup(name string) (string, bool)
	Get(name string) string
	Truthy(name string) bool
	Set(name, text string)
	Unset(name string)
	// Declare makes an advanced cache entry, unless the user gave it a value.
	Declare(name, text, entryType, help string)
	SetGlobalProperty(name, text string)
	PolicyIsNew(number uint8) bool
}

// Table is a list of assignments, one to a line:
//
//	NAME = text     sets a variable
//	NAME ?= text    sets it unless it is defined or the text is empty
//	NAME += text    appends to a list, unless the text is empty
//	NAME .= text    appends a space and the text
//	NAME unset      removes it
//
// {L} stands for the language and ${NAME} for a variable. Single quotes around
// a text keep its outer spaces.
type Table string

// Apply carries out the table's assignments in order.
func (t Table) Apply(scope Scope, language string) {
	for line := range strings.Lines(strings.ReplaceAll(string(t), "{L}", language)) {
		name, rest, found := strings.Cut(strings.TrimSpace(line), " ")
		if !found {
			continue
		}
		operator, text, _ := strings.Cut(rest, " ")
		if strings.HasPrefix(text, "'") {
			text = text[1 : len(text)-1]
		}
		assign(scope, name, operator, expand(scope, text))
	}
}

func assign(scope Scope, name, operator, text string) {
	switch operator {
	case "=":
		scope.Set(name, text)
	case "?=":
		if _, defined := scope.Lookup(name); !defined && text != "" {
			scope.Set(name, text)
		}
	case "+=":
		if list := scope.Get(name); list != "" && text != "" {
			scope.Set(name, list+";"+text)
		} else if text != "" {
			scope.Set(name, text)
		}
	case ".=":
		scope.Set(name, scope.Get(name)+" "+text)
	case "unset":
		scope.Unset(name)
	default:
		panic("variable table: unknown operator " + operator + " for " + name)
	}
}

func expand(scope Scope, text string) string {
	before, rest, found := strings.Cut(text, "${")
	if !found {
		return text
	}
	name, after, _ := strings.Cut(rest, "}")
	return before + scope.Get(name) + expand(scope, after)
}
