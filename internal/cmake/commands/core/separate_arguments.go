package core

import (
	"path/filepath"
	"runtime"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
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
	line, split := strings.Join(parsed.Rest, ""), value.SplitUnixCommand
	if parsed.Has("WINDOWS_COMMAND") || parsed.Has("NATIVE_COMMAND") && runtime.GOOS == "windows" {
		split = value.SplitWindowsCommand
	}
	words := split(line)
	if parsed.Has("PROGRAM") && len(words) > 0 {
		if !parsed.Has("SEPARATE_ARGS") {
			words = programAndRest(call, line, words[0])
		}
		if words[0] = findProgram(call, words[0]); words[0] == "" {
			words = nil
		}
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, ";", `\;`)
	}
	return join(call, name, words, ";")
}

// programAndRest cuts a command line after its first word, unless the whole of it is a program's path.
func programAndRest(call *interp.Call, line, first string) []string {
	if findProgram(call, line) != "" {
		return []string{line, ""}
	}
	for end := len(line) - len(strings.TrimLeft(line, value.Space)) + len(first); end < len(line); end++ {
		if line[end] == ' ' || line[end] == '\t' {
			if words := value.SplitUnixCommand(line[:end]); len(words) == 1 && len(words[0]) >= len(first) {
				return []string{first, line[end:]}
			}
		}
	}
	return []string{first, ""}
}

// findProgram returns the absolute path of a program that is named by its path or is on PATH, or "".
func findProgram(call *interp.Call, name string) string {
	candidates := []string{name}
	if search, _ := call.Host.LookupEnv("PATH"); !strings.Contains(name, "/") {
		for _, dir := range filepath.SplitList(search) {
			candidates = append(candidates, dir+"/"+name, dir+"/"+name+call.Get("CMAKE_HOST_EXECUTABLE_SUFFIX"))
		}
	}
	for _, candidate := range candidates {
		path := call.BinaryPath(candidate)
		if info, exists := call.Host.Stat(path); exists && !info.Mode.IsDir() && (info.Mode&0o111 != 0 || runtime.GOOS == "windows") {
			return path
		}
	}
	return ""
}
