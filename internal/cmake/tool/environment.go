package tool

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
)

// Environment is an environment under the changes that cmake -E env and the
// properties of a test can ask for.
type Environment struct{ original, pairs []string }

// NewEnvironment starts from a list of NAME=VALUE, which it does not change.
func NewEnvironment(pairs []string) *Environment {
	return &Environment{original: pairs, pairs: append([]string{}, pairs...)}
}

// Pairs returns the present list of NAME=VALUE, which is never nil.
func (e *Environment) Pairs() []string { return e.pairs }

func names(name string) func(pair string) bool {
	return func(pair string) bool {
		other, _, _ := strings.Cut(pair, "=")
		return proc.EnvKey(other) == proc.EnvKey(name)
	}
}

// Assign applies NAME=VALUE, or removes a bare NAME.
func (e *Environment) Assign(pair string) {
	name, _, hasValue := strings.Cut(pair, "=")
	e.pairs = slices.DeleteFunc(e.pairs, names(name))
	if hasValue {
		e.pairs = append(e.pairs, pair)
	}
}

// Modify applies NAME=OPERATION:VALUE, as in the ENVIRONMENT_MODIFICATION property.
func (e *Environment) Modify(change string) error {
	name, rest, _ := strings.Cut(change, "=")
	operation, text, ok := strings.Cut(rest, ":")
	if !ok {
		return fmt.Errorf("%q is not of the form NAME=OPERATION:VALUE", change)
	}
	old := proc.Getenv(e.pairs, name)
	separator := ""
	if old != "" && strings.HasPrefix(operation, "path_list_") {
		separator = string(filepath.ListSeparator)
	} else if old != "" && strings.HasPrefix(operation, "cmake_list_") {
		separator = ";"
	}
	switch operation {
	case "reset":
		e.Assign(name)
		if at := slices.IndexFunc(e.original, names(name)); at >= 0 {
			e.Assign(e.original[at])
		}
	case "unset":
		e.Assign(name)
	case "set":
		e.Assign(name + "=" + text)
	case "string_append", "path_list_append", "cmake_list_append":
		e.Assign(name + "=" + old + separator + text)
	case "string_prepend", "path_list_prepend", "cmake_list_prepend":
		e.Assign(name + "=" + text + separator + old)
	default:
		return fmt.Errorf("%q has the unknown operation %q", change, operation)
	}
	return nil
}
