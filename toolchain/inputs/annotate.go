// Package inputs is the model of compilers and linkers by which the engine runs
// them: what a command line reads beyond its declared inputs, what a source file
// includes, and when a result may be shared. A call that the model does not cover
// says so, and the engine observes it.
//
// Annotate runs once on a new plan and changes only flags. NewTools serves the
// actions that may be out of date, so a build with nothing to do pays nothing.
package inputs

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/shell"
)

// Options are the user's choices that bear on caching.
type Options struct {
	// Relocatable makes __FILE__ relative, so that objects that use it are shared between checkouts.
	Relocatable bool
}

// Annotate adds the flags that make objects repeatable and independent of the
// folders they are built in. Call it once, on a freshly planned graph.
func Annotate(graph *action.Graph, options Options) {
	macroMaps := prefixMaps(graph, "-fmacro-prefix-map=", ".", ".")
	for _, a := range graph.Actions {
		if a.Tool == nil || a.Tool.MSVCStyle || len(a.Outputs) == 0 {
			continue
		}
		if a.Kind == action.Link && isEmscripten(a.Tool) {
			addWasmFiles(a)
		}
		for i, command := range a.Commands {
			at := compilerAt(a.Tool, command.Args)
			if a.Kind != action.Compile && a.Kind != action.Scan || command.Step != action.Main || at < 0 {
				continue
			}
			if a.Depfile != "" && slices.Contains(command.Args, "-MMD") {
				command.Args = listingAllHeaders(command.Args)
				a.Commands[i] = command
			}
			var maps []string
			if mapsPrefixes(a.Tool) && a.Kind == action.Compile {
				maps = placeholderFlags(graph, a, command.Args[at+1:])
				if options.Relocatable && isPreprocessed(a) {
					maps = append(maps, forHostCompiler(a.Tool, macroMaps)...)
				}
			}
			if added := repeatableFlags(a, command.Args, maps); len(added) > 0 {
				a.Commands[i].Args = slices.Concat(command.Args[:at+1], added, command.Args[at+1:])
			}
		}
	}
}

// listingAllHeaders undoes a project's -MMD, which wins over -MD and would keep the system's headers out of the key.
func listingAllHeaders(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "-MMD" {
			args[i] = "-MD"
		}
	}
	return args
}

// prefixMaps maps the two folders to source and build. Of two maps that match, compilers take the later.
func prefixMaps(graph *action.Graph, flag, source, build string) []string {
	if strings.Contains(graph.SourceDir+graph.BuildDir, "=") {
		return nil // the flag cannot spell such a folder
	}
	// The slash keeps /a/lib from matching /a/lib2. The build folder is also
	// the compiler's working folder, which has none.
	maps := []string{flag + graph.SourceDir + "/=" + source + "/", flag + graph.BuildDir + "=" + build}
	switch {
	case graph.SourceDir == graph.BuildDir:
		return maps[1:]
	case strings.HasPrefix(graph.SourceDir, graph.BuildDir):
		slices.Reverse(maps)
	}
	return maps
}

// forHostCompiler spells flags of GCC and Clang for a tool: all of them, or none if it cannot pass one on.
func forHostCompiler(tool *action.Tool, flags []string) []string {
	if !isNvcc(tool) {
		return flags
	}
	passed := make([]string, len(flags))
	for i, flag := range flags {
		if strings.ContainsAny(flag, " ,'\"\\$&();") { // nvcc splits these and hands them to a shell
			return nil
		}
		passed[i] = "-Xcompiler=" + flag
	}
	return passed
}

// isPreprocessed is false for plain assembly and Fortran, for which compilers warn of a preprocessor's flag.
func isPreprocessed(a *action.Action) bool {
	return a.Tool.Language != "Fortran" && (a.Tool.Language != "ASM" || path.Ext(a.Source) == ".S")
}

func repeatableFlags(a *action.Action, args, maps []string) []string {
	switch {
	case isNvcc(a.Tool):
		var added []string
		if !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(strings.TrimLeft(arg, "-"), "keep") }) {
			added = append(added, "--objdir-as-tempdir") // or the object names a random temporary file
		}
		return append(added, maps...)
	case strings.Contains(a.Tool.ID, "Clang") && (isPrecompiledHeader(a.Outputs[0]) || a.Additions != "" && slices.ContainsFunc(a.Inputs, isPrecompiledHeader)):
		// Clang would refuse the header, or a module that rests on it, after a change of time alone, which rebuilds nothing here.
		return append([]string{"-Xclang", "-fno-pch-timestamp"}, maps...)
	}
	return maps
}

// addWasmFiles declares what emcc writes beside its output, so that losing one of them links again.
func addWasmFiles(a *action.Action) {
	extension := path.Ext(a.Outputs[0])
	if extension != ".js" && extension != ".mjs" && extension != ".html" {
		return
	}
	for _, suffix := range []string{".wasm", ".js", ".worker.js", ".data", ".wasm.map"} {
		file := strings.TrimSuffix(a.Outputs[0], extension) + suffix
		if !slices.Contains(a.Outputs, file) && !slices.Contains(a.Byproducts, file) {
			a.Byproducts = append(slices.Clip(a.Byproducts), file)
		}
	}
}

func isNvcc(tool *action.Tool) bool { return tool != nil && tool.ID == "NVIDIA" }

func isNvccOverCl(tool *action.Tool) bool {
	return isNvcc(tool) && (programName(tool.HostCompiler) == "cl" || strings.EqualFold(path.Ext(tool.Path), ".exe"))
}

func isEmscripten(tool *action.Tool) bool {
	name := programName(tool.Path)
	return name == "emcc" || name == "em++"
}

func mapsPrefixes(tool *action.Tool) bool {
	if isNvcc(tool) {
		return !isNvccOverCl(tool)
	}
	return tool.ID == "GNU" || strings.Contains(tool.ID, "Clang")
}

func isPrecompiledHeader(file string) bool {
	return strings.HasSuffix(file, ".gch") || strings.HasSuffix(file, ".pch")
}

// isModuleOfGCC reports whether a file is a C++ module as GCC writes it, with the time in it.
func isModuleOfGCC(file string) bool { return strings.HasSuffix(file, ".gcm") }

// programName returns a program's name without its folder. One with a suffix of Windows, where
// MSBuild writes CL.exe and Python emcc.BAT, loses that and is put in lower case.
func programName(program string) string {
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	if suffix := path.Ext(name); strings.EqualFold(suffix, ".exe") || shell.IsBatchFile(name) {
		return strings.ToLower(strings.TrimSuffix(name, suffix))
	}
	return name
}
