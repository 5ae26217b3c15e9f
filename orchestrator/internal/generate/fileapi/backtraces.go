package fileapi

import "ortbuild/internal/base/diag"

// table numbers values in the order in which they are first met.
type table[T comparable] struct {
	values  []T
	indexes map[T]int
}

func (t *table[T]) index(value T) int {
	if at, known := t.indexes[value]; known {
		return at
	}
	if t.indexes == nil {
		t.indexes = map[T]int{}
	}
	t.indexes[value], t.values = len(t.values), append(t.values, value)
	return len(t.values) - 1
}

// node is a call or, with no line, a file as a whole. Its parent is -1 at the root.
type node struct{ file, line, command, parent int }

// backtraces is the graph of calls that the members of one file refer to.
type backtraces struct {
	shorten         func(file string) string
	commands, files table[string]
	nodes           table[node]
}

// of returns the node of an origin, or nil for none. A trace starts at the file of the origin's directory.
func (b *backtraces) of(origin *diag.Origin) *int {
	if origin == nil || origin.Line == 0 {
		return nil
	}
	calls := []*diag.Origin{origin}
	for _, caller := range origin.Callers() {
		if entersDirectory(caller.Command) {
			break
		}
		calls = append(calls, caller)
	}
	at, entersFile := -1, true
	for i := len(calls) - 1; i >= 0; i-- {
		call := calls[i]
		if entersFile {
			at = b.file(call.File, at)
		}
		at = b.nodes.index(node{b.files.index(b.shorten(call.File)), call.Line, b.commands.index(call.Command), at})
		entersFile = call.Command == "include" || call.Command == "find_package"
	}
	return &at
}

func (b *backtraces) file(name string, parent int) int {
	return b.nodes.index(node{file: b.files.index(b.shorten(name)), parent: parent})
}

func (b *backtraces) graph() object {
	nodes := []object{}
	for _, n := range b.nodes.values {
		described := object{"file": n.file}
		if n.line > 0 {
			described["line"], described["command"] = n.line, n.command
		}
		if n.parent >= 0 {
			described["parent"] = n.parent
		}
		nodes = append(nodes, described)
	}
	return object{"nodes": nodes, "commands": append([]string{}, b.commands.values...), "files": append([]string{}, b.files.values...)}
}

func entersDirectory(command string) bool {
	return command == "add_subdirectory" || command == "subdirs" || command == "fetchcontent_makeavailable"
}
