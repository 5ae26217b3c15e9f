package plan

import (
	"fmt"

	"ortbuild/internal/action"
	"ortbuild/orchestrator/internal/shell"
)

// CompileCommands returns the text of compile_commands.json.
func CompileCommands(graph *action.Graph) []byte {
	var compiles []*action.Action
	size := 0
	for _, a := range graph.Actions {
		if a.Kind == action.Compile && len(a.Commands) > 0 {
			compiles, size = append(compiles, a), size+100+len(a.Dir)+len(a.Inputs[0])+len(a.Outputs[0])
			for _, arg := range a.Commands[0].Args {
				size += len(arg) + 1
			}
		}
	}
	if len(compiles) == 0 {
		return []byte("[]\n")
	}
	// It is laid out by hand because encoding/json's indenting took a sixth of a large configure.
	text, opening := make([]byte, 0, size), "[\n"
	for _, a := range compiles {
		text = appendJSON(append(text, opening...), "  {\n    \"directory\": ", a.Dir)
		text = appendJSON(text, ",\n    \"command\": ", shell.Host().Join(withoutDepfile(a)))
		text = appendJSON(text, ",\n    \"file\": ", a.Inputs[0])
		text = appendJSON(text, ",\n    \"output\": ", a.Outputs[0])
		opening = "\n  },\n"
	}
	return append(text, "\n  }\n]\n"...)
}

// appendJSON appends label as it is, and value as a JSON string.
func appendJSON(text []byte, label, value string) []byte {
	text = append(append(text, label...), '"')
	start := 0
	for i := range len(value) {
		if c := value[i]; c == '"' || c == '\\' {
			text, start = append(append(text, value[start:i]...), '\\'), i
		} else if c < ' ' {
			text, start = fmt.Appendf(append(text, value[start:i]...), `\u%04x`, c), i+1
		}
	}
	return append(append(text, value[start:]...), '"')
}

// withoutDepfile returns a compile's arguments less those that list its headers, so that tools that run it write nothing.
func withoutDepfile(a *action.Action) []string {
	args := a.Commands[0].Args
	kept := make([]string, 0, len(args))
	for i := 0; i < len(args); i++ {
		switch {
		case a.Depfile != "" && (args[i] == "-MT" || args[i] == "-MF"):
			i++
		case args[i] != "/showIncludes" && (a.Depfile == "" || args[i] != "-MD"):
			kept = append(kept, args[i])
		}
	}
	return kept
}
