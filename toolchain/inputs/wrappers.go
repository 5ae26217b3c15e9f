package inputs

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/observe"
)

// The model is of the compilers themselves. What stands in front of one, or in its
// place, may read anything: it is observed, and any variable may be its input.

// wrapping is what a program adds to the tool that the model knows.
type wrapping struct {
	reason string // why it must be observed; "" for the tool itself
	// variables are the starts of the names that it may read, besides PATH. "" stands for all.
	variables     []string
	asksForFolder bool
}

// programUse is a program, and whether a command takes it for a compiler.
type programUse struct {
	program    *observe.Fact
	asCompiler bool
}

// describeWrappers looks at each program that the commands are known to start, and that it has not looked at yet.
func (c *call) describeWrappers(needs *Needs) {
	var variables []string
	if needs.AnyVariable {
		variables, needs.AnyVariable = append(variables, ""), false
	}
	programs := c.programs[c.judged:]
	c.judged = len(c.programs)
	for _, program := range programs {
		use := programUse{program, slices.Contains(needs.Compilers, program.Subject.Name)}
		known, ok := c.wrappers.Load(use)
		if !ok {
			known, _ = c.wrappers.LoadOrStore(use, sync.OnceValue(func() wrapping { return c.wrappingOf(use) }))
		}
		if w := known.(func() wrapping)(); w.reason != "" {
			needs.leaveUnmodelled(w.reason)
			variables = append(variables, w.variables...)
			needs.AsksForFolder = needs.AsksForFolder || w.asksForFolder
		}
	}
	if needs.AsksForFolder {
		c.in.Note(actor.Other, "a wrapper's working folder "+c.action.Dir)
	}
	if len(variables) > 0 {
		c.Getenv("PATH")
	}
	slices.Sort(variables)
	for _, prefix := range slices.Compact(variables) {
		c.environment(prefix)
	}
}

func (t *tools) wrappingOf(use programUse) wrapping {
	file := use.program.Subject.Name
	reason := "it runs through " + programName(file)
	if variables := documentedVariables(file); variables != nil {
		return wrapping{reason: reason, variables: variables}
	}
	head, _ := quickio.Head(file, maxPlainScript)
	if words := handsOver(head); len(words) == 1 {
		return wrapping{}
	} else if words != nil {
		return wrapping{reason: reason} // the flags that it adds are unknown to the model
	}
	if isScript(file, head) || use.asCompiler && !t.isDriver(use.program) {
		return wrapping{reason, []string{""}, asksForFolder(scriptText(file))}
	}
	return wrapping{}
}

// scriptText returns the start of a file, which is all of any usual script. It is nil for a binary.
func scriptText(file string) []byte {
	info := observe.Stat(file)
	if !info.Kind.IsFile() {
		return nil
	}
	text, _ := quickio.Head(file, min(info.Size, 256<<10))
	if bytes.IndexByte(text[:min(len(text), 64)], 0) >= 0 {
		return nil
	}
	return text
}

// folderWords are how shells and script languages ask for the working folder, or for a path made absolute by it.
var folderWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(pwd|(get)?cwd|getwd|realpath|readlink|abs_?path|rel2abs|expand_path|get-location)\b|\.(resolve|absolute)\(|%cd%|~\+`)
})

func asksForFolder(script []byte) bool { return folderWords().Match(script) }

// runsOtherCode reports whether a flag has a driver start a program, or load a plugin, that is no part of its installation.
func runsOtherCode(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"-wrapper", "-fplugin", "-fpass-plugin", "-load", "-plugin", "--plugin"}, name)
}

// replacesPrograms reports whether a driver is told where to find the programs that it starts. Those may be
// wrappers, whose variables no tracer sees, so even a call that is observed needs its sample.
func (c *call) replacesPrograms(s *sample) bool {
	return s.kind != action.Archive && (c.Getenv("COMPILER_PATH")+c.Getenv("GCC_EXEC_PREFIX") != "" ||
		slices.ContainsFunc(s.args, func(arg string) bool { return strings.HasPrefix(arg, "-B") }))
}

// programPrefix reads the value of a driver's -B, if the reader is at one and not at a linker's flag that starts so.
func (r *flagReader) programPrefix() bool {
	return !r.is("-Bstatic", "-Bdynamic", "-Bshareable", "-Bgroup", "-Brepro") && !r.prefix("-Bsymbolic", "-Bno-") && (r.joined("-B") || r.option("--prefix"))
}

func isScript(file string, head []byte) bool {
	extension := strings.ToLower(filepath.Ext(file))
	return bytes.HasPrefix(head, []byte("#!")) || extension == ".bat" || extension == ".cmd"
}

// documentedVariables returns how the names start that a well-known wrapper reads, or nil for any other program.
func documentedVariables(file string) []string {
	real, _ := filepath.EvalSymlinks(file)
	switch name := programName(file); {
	case programName(real) == "ccache":
		return []string{"CCACHE_"}
	case name == "emcc", name == "em++", name == "emar", name == "emranlib":
		return []string{"EM_", "EMCC_", "EMSDK", "EMMAKEN_"}
	case strings.HasPrefix(name, "mpi") && isMPIWrapper(name, real):
		return []string{"OMPI_", "OPAL_", "MPICH_", "I_MPI_"}
	}
	return nil
}

var mpiWrapperName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^mpi(cc|CC|cxx|c\+\+|f77|f90|fort|fc|gcc|gxx|icc|icpc|icx|icpx|ifort|ifx)(\.(openmpi|mpich))?$`)
})

// isMPIWrapper tells the wrappers of Open MPI, MPICH and Intel MPI from a project's own script of such a name.
func isMPIWrapper(name, real string) bool {
	if !mpiWrapperName().MatchString(name) {
		return false
	}
	text := scriptText(real)
	return text == nil || bytes.Contains(text, []byte("MPICH_")) || bytes.Contains(text, []byte("I_MPI_"))
}

const maxPlainScript = 4 << 10

// handsOver returns the program and its first arguments if a text is a shell script whose
// only command is PROGRAM ARGUMENTS "$@", with nothing to expand. Such a script reads no variable.
func handsOver(text []byte) []string {
	first, rest, _ := strings.Cut(string(text), "\n")
	interpreter, isScript := strings.CutPrefix(first, "#!")
	if !isScript || programName(strings.TrimSpace(interpreter)) != "sh" || len(text) >= maxPlainScript {
		return nil
	}
	var commands []string
	for line := range strings.Lines(rest) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			commands = append(commands, line)
		}
	}
	if len(commands) != 1 {
		return nil
	}
	command, passes := strings.CutSuffix(strings.TrimPrefix(commands[0], "exec "), ` "$@"`)
	if !passes || strings.ContainsAny(command, "$`;&|<>(){}*?[~#") {
		return nil
	}
	if words := shell.POSIX.Words(command); len(words) > 0 && !strings.Contains(words[0], "=") {
		return words
	}
	return nil
}

// findProgram finds a program, and returns the one that any plain scripts hand over to.
func findProgram(world World, name, dir string) string {
	const maxDepth = 8
	program := world.Program(name, dir)
	for range maxDepth {
		if program == "" || string(world.Read(program, 2)) != "#!" {
			break
		}
		words := handsOver(world.Read(program, maxPlainScript))
		if words == nil {
			break
		}
		program = world.Program(words[0], dir)
	}
	return program
}

// isDriver reports whether a program is the driver of GCC, Clang or nvcc, by a
// word that each of those alone has a use for. The store keeps the answer.
func (t *tools) isDriver(program *observe.Fact) bool {
	const recordKind = "compiler driver 1"
	if t.Store != nil {
		if known, ok := t.Store.GetRecord(recordKind, program.Digest); ok {
			return string(known) == "yes"
		}
	}
	text, err := os.ReadFile(program.Subject.Name)
	is := slices.ContainsFunc([]string{"cc1_options", "CCC_OVERRIDE_OPTIONS", "nvcc.profile"}, func(mark string) bool {
		return bytes.Contains(text, []byte(mark))
	})
	if t.Store != nil && err == nil {
		_ = t.Store.PutRecord(recordKind, program.Digest, []byte(map[bool]string{true: "yes", false: "no"}[is])) // only a shortcut
	}
	return is
}

// isRecognisable reports whether isDriver can tell a tool's own program. Apple's is a
// stub that finds the real one, and Microsoft's tools and those like them have no such mark.
func isRecognisable(tool *action.Tool) bool { return !tool.MSVCStyle && tool.ID != "AppleClang" }

// WithoutCompilerCache is a variable that has ccache run the compiler and leave its cache alone.
const WithoutCompilerCache = "CCACHE_DISABLE=1"

// IsWrapper reports whether a program that stands where a compiler should is a script or a well-known wrapper.
// It serves before the compiler has been identified, and takes any other binary for the tool itself.
func IsWrapper(program string) bool {
	head, _ := quickio.Head(program, maxPlainScript)
	return program != "" && (documentedVariables(program) != nil || isScript(program, head))
}
