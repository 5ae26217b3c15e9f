package core

import (
	"runtime"
	"strings"

	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
)

func separateArguments(call *interp.Call) error {
	const shape = "<variable> [UNIX_COMMAND | WINDOWS_COMMAND | NATIVE_COMMAND] [PROGRAM [SEPARATE_ARGS]] <command line>"
	if len(call.Args) == 0 {
		return usage(call, shape)
	}
	name := call.Args[0]
	if len(call.Args) == 1 {
		if text, defined := call.Lookup(name); defined {
			call.Set(name, strings.ReplaceAll(text, " ", ";"))
		}
		return nil
	}
	parsed := interp.Keywords{Flags: "UNIX_COMMAND WINDOWS_COMMAND NATIVE_COMMAND PROGRAM SEPARATE_ARGS"}.Parse(call.Args[1:])
	modes := 0
	for _, mode := range []string{"UNIX_COMMAND", "WINDOWS_COMMAND", "NATIVE_COMMAND"} {
		if parsed.Has(mode) {
			modes++
		}
	}
	if modes != 1 || len(parsed.Rest) > 1 || parsed.Has("SEPARATE_ARGS") && !parsed.Has("PROGRAM") {
		return usage(call, shape)
	}
	line, split := strings.Join(parsed.Rest, ""), shell.POSIX.Words
	if parsed.Has("WINDOWS_COMMAND") || parsed.Has("NATIVE_COMMAND") && runtime.GOOS == "windows" {
		split = shell.Windows.Words
	}
	if parsed.Has("PROGRAM") && !parsed.Has("SEPARATE_ARGS") {
		program, arguments := call.SplitProgram(line)
		return store(call, name, choose(program == "", "", program+";"+arguments))
	}
	words := split(line)
	if parsed.Has("PROGRAM") && len(words) > 0 {
		words[0] = call.ProgramPath(words[0])
		if words[0] == "" {
			words = nil
		}
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, ";", `\;`)
	}
	return join(call, name, words, ";")
}
