package plan

import (
	"bytes"
	"encoding/json"
	"runtime"

	"ortbuild/internal/action"
	"ortbuild/orchestrator/internal/plan/shell"
)

func hostShell() shell.Dialect {
	if runtime.GOOS == "windows" {
		return shell.Windows
	}
	return shell.POSIX
}

// CompileCommands returns the text of compile_commands.json.
func CompileCommands(graph *action.Graph) []byte {
	type entry struct {
		Directory string `json:"directory"`
		Command   string `json:"command"`
		File      string `json:"file"`
		Output    string `json:"output"`
	}
	entries := []entry{}
	for _, a := range graph.Actions {
		if a.Kind == action.Compile && len(a.Commands) > 0 {
			entries = append(entries, entry{a.Dir, hostShell().Join(withoutDepfile(a)), a.Inputs[0], a.Outputs[0]})
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(entries) // strings always encode
	return text.Bytes()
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
