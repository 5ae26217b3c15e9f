package inputs

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
)

// The placeholders stand for the two folders in the debug information of a
// stored object. They share no leading folder, or Clang would split it off.
const (
	SourcePlaceholder = "/__ortbuild_source_7c41e9__"
	BuildPlaceholder  = "/__ortbuild_build_7c41e9__"
)

// uncompressed keeps the placeholders in sight where the assembler compresses by default.
const uncompressed = "--nocompress-debug-sections"

// placeholderFlags returns the flags that put the placeholders into a compile's debug information. It
// returns none if there is no such information, or if the command shows that they could not be replaced.
func placeholderFlags(graph *action.Graph, a *action.Action, args []string) []string {
	mayAsk := func(arg string) bool { return strings.Contains(arg, "-g") || strings.Contains(arg, "debug") }
	if !takesPlaceholders(a) || !slices.ContainsFunc(args, mayAsk) { // most are spared the expanding
		return nil
	}
	files := &unreadFiles{}
	args = (&describer{action: a, world: files}).expand(args, 0)
	if files.asked || !asksForDebugInformation(args) || !makesELF(a.Tool, args) || keepsPathsOutOfReach(a.Tool, args) {
		return nil
	}
	if strings.HasPrefix(SourcePlaceholder, graph.BuildDir) || strings.HasPrefix(BuildPlaceholder, graph.BuildDir) || graph.SourceDir == "/" {
		return nil // the maps would apply to each other, or to every path
	}
	flags := prefixMaps(graph, "-fdebug-prefix-map=", SourcePlaceholder, BuildPlaceholder)
	if flags == nil {
		return nil
	}
	if !assemblesWithClang(a.Tool, args) {
		flags = append(flags, "-Xassembler", uncompressed)
	}
	return forHostCompiler(a.Tool, flags)
}

// assemblesWithClang reports whether a tool is Clang, or nvcc over a host compiler of that name.
func assemblesWithClang(tool *action.Tool, args []string) bool {
	if !isNvcc(tool) {
		return strings.Contains(tool.ID, "Clang")
	}
	host := tool.HostCompiler
	for r := (flagReader{args: args}); r.next(); {
		if r.option("-ccbin", "--compiler-bindir") {
			host = r.value
		}
	}
	return strings.Contains(programName(host), "clang")
}

// HasPlaceholders reports whether Annotate made a compile write placeholders, which the engine must replace.
func HasPlaceholders(a *action.Action) bool {
	return a.Kind == action.Compile && slices.ContainsFunc(a.Commands, func(c action.Command) bool { return slices.ContainsFunc(c.Args, mapsToPlaceholder) })
}

// Plain returns an action with the commands that anybody could run: those of the engine write placeholders, which only it replaces.
func Plain(a *action.Action) *action.Action {
	if !HasPlaceholders(a) {
		return a
	}
	plain := *a
	plain.Commands = slices.Clone(a.Commands)
	for i, command := range plain.Commands {
		plain.Commands[i] = withoutPlaceholders(command)
	}
	return &plain
}

// withoutPlaceholders returns the command that writes the real folders.
func withoutPlaceholders(command action.Command) action.Command {
	args := slices.DeleteFunc(slices.Clone(command.Args), mapsToPlaceholder)
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasSuffix(arg, uncompressed) }); i > 0 && strings.HasSuffix(args[i-1], "-Xassembler") {
		args = slices.Delete(args, i-1, i+1)
	}
	command.Args = args
	return command
}

func mapsToPlaceholder(arg string) bool {
	return strings.HasSuffix(arg, "="+SourcePlaceholder+"/") || strings.HasSuffix(arg, "="+BuildPlaceholder)
}

// unreadFiles is the World of a plan, which must not depend on what a response file holds today.
type unreadFiles struct {
	World
	asked bool
}

func (u *unreadFiles) Read(string, int) []byte {
	u.asked = true
	return nil
}

// takesPlaceholders reports whether a compile is of a kind whose paths all end up in DWARF's strings and line tables.
func takesPlaceholders(a *action.Action) bool {
	if runtime.GOOS == "windows" || path.Ext(a.Outputs[0]) != ".o" || a.Additions != "" {
		return false
	}
	switch a.Tool.Language {
	case "C", "CXX", "OBJC", "OBJCXX":
		return true
	case "ASM":
		return a.Tool.ID == "GNU" // Clang's assembler spells paths within .debug_info
	}
	return isNvcc(a.Tool)
}

// asksForDebugInformation errs towards yes. It takes expanded arguments.
func asksForDebugInformation(args []string) (debug bool) {
	for r := (flagReader{args: args}); r.next(); {
		switch {
		case r.prefix("-gen", "-gno-", "-gcc-"):
		case r.prefix("-g", "--gdwarf", "--gstabs", "--gen-debug", "-debug-info-kind="), r.is("--debug"):
			debug = r.arg != "-g0"
		}
	}
	return debug
}

// makesELF is a guess: a wrong yes costs a second compile, and a wrong no an object that is not shared.
func makesELF(tool *action.Tool, args []string) bool {
	target := programName(tool.Path)
	for r := (flagReader{args: args}); r.next(); {
		if r.option("--target", "-target") {
			target = r.value
		}
	}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(target, word) })
	}
	if isEmscripten(tool) || mentions("apple", "darwin", "wasm", "windows", "mingw", "cygwin", "aix") {
		return false
	}
	return runtime.GOOS != "darwin" || mentions("linux", "elf", "eabi")
}

// keepsPathsOutOfReach reports whether a flag takes the debug information's paths
// to where they cannot be replaced, or maps them as the project wants.
func keepsPathsOutOfReach(tool *action.Tool, args []string) bool {
	for r := (flagReader{args: args}); r.next(); {
		switch {
		case r.writesSideFiles(), r.usesModules(), r.hidesPaths(),
			r.prefix("-fdebug-prefix-map", "-ffile-prefix-map", "--debug-prefix-map", "-fdebug-compilation-dir", "-ffile-compilation-dir"),
			r.prefix("-gstabs", "-gcodeview", "-gctf", "-gbtf", "-fembed-bitcode"),
			r.is("-Winvalid-pch", "-include-pch", "-S", "-E"),
			r.is("-grecord-command-line", "-frecord-command-line", "-grecord-gcc-switches", "-frecord-gcc-switches") && tool.ID != "GNU":
			return true
		}
	}
	return false
}
