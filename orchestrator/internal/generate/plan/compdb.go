package plan

import (
	"fmt"
	"io"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/shell"
)

// CompileDatabase is the compiles of a graph, with the arguments that they had when it was taken.
type CompileDatabase []compileEntry

type compileEntry struct {
	*action.Action
	args []string
}

// NewCompileDatabase lets a graph's commands be given other arguments while the database is being written.
func NewCompileDatabase(graph *action.Graph) CompileDatabase {
	entries := make(CompileDatabase, 0, len(graph.Actions))
	for _, a := range graph.Actions {
		if a.Whole != nil {
			entries = append(entries, compileEntry{a, a.Whole})
		} else if a.Kind == action.Compile && len(a.Commands) > 0 {
			entries = append(entries, compileEntry{a, a.Commands[0].Args})
		}
	}
	return entries
}

// Write writes the text of compile_commands.json. It is laid out by hand because
// encoding/json's indenting took a sixth of a large configure.
func (entries CompileDatabase) Write(to io.Writer) error {
	const chunk = 64 << 10
	text, separator := append(make([]byte, 0, 2*chunk), '['), "\n"
	var command commandSpeller
	for _, entry := range entries {
		text = appendEscaped(append(append(text, separator...), "  {\n    \"directory\": \""...), entry.Dir)
		text = command.append(append(text, "\",\n    \"command\": \""...), entry)
		text = appendEscaped(append(text, "\",\n    \"file\": \""...), entry.Inputs[0])
		text = appendEscaped(append(text, "\",\n    \"output\": \""...), entry.Outputs[0])
		text, separator = append(text, "\"\n  }"...), ",\n"
		if len(text) >= chunk {
			if _, err := to.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	if len(entries) > 0 {
		text = append(text, '\n')
	}
	_, err := to.Write(append(text, "]\n"...))
	return err
}

// commandSpeller remembers how the last command's words were spelled, since most of the next one's are the same.
type commandSpeller []spelledWord

type spelledWord struct {
	word    string
	escaped []byte
}

// append leaves out the arguments that list a compile's headers, so that tools that run it write nothing.
func (s *commandSpeller) append(text []byte, entry compileEntry) []byte {
	args, count := entry.args, 0
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case entry.Depfile != "" && (arg == "-MT" || arg == "-MF"):
			i++
		case arg != "/showIncludes" && (entry.Depfile == "" || arg != "-MD" && arg != "-Mno-modules"):
			if count > 0 {
				text = append(text, ' ')
			}
			text = append(text, s.spell(count, arg)...)
			count++
		}
	}
	return text
}

func (s *commandSpeller) spell(place int, word string) []byte {
	if place == len(*s) {
		*s = append(*s, spelledWord{})
	}
	last := &(*s)[place]
	if last.word != word || last.escaped == nil {
		last.word, last.escaped = word, appendEscaped(last.escaped[:0], shell.Host().Quote(word))
	}
	return last.escaped
}

// appendEscaped appends value as the inside of a JSON string.
func appendEscaped(text []byte, value string) []byte {
	start := 0
	for i := range len(value) {
		if c := value[i]; c == '"' || c == '\\' {
			text, start = append(append(text, value[start:i]...), '\\'), i
		} else if c < ' ' {
			text, start = fmt.Appendf(append(text, value[start:i]...), `\u%04x`, c), i+1
		}
	}
	return append(text, value[start:]...)
}
