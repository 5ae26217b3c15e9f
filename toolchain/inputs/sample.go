package inputs

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/trace"
	"ortbuild/toolchain/language"
)

// sample is a run of a tool on next to nothing, in an empty folder. What it prints names
// the parts of the installation; under the tracer it shows all the rest, and what was looked for in vain.
type sample struct {
	kind       action.Kind
	args       []string
	file, text string // its input
}

// systemFolder is given with -isystem, to see where such folders come among the compiler's own.
const systemFolder = "ortbuild-system-folder"

var sampleExtensions = map[string]string{"C": ".c", "CXX": ".cc", "OBJC": ".m", "OBJCXX": ".mm", "ASM": ".S", "CUDA": ".cc", "HIP": ".cc", "Fortran": ".F"}

// driverSample returns the sample for a compile or a link by a driver, or nil for a language that has none.
func driverSample(a *action.Action, program string, flags []string) *sample {
	nvcc := isNvcc(a.Tool) && program == a.Tool.Path
	extension := sampleExtensions[a.Tool.Language]
	s := &sample{kind: a.Kind, text: "\n"}
	switch {
	case extension == "" || isNvccOverCl(a.Tool) || a.Kind == action.Compile && !isNvcc(a.Tool) && slices.Contains([]string{"CUDA", "HIP", "Fortran"}, a.Tool.Language):
		return nil
	case nvcc:
		extension, flags = ".cu", append([]string{"-forward-unknown-to-host-compiler", "-Xcompiler=-v"}, flags...)
	case a.Kind == action.Link && extension == ".S":
		extension = ".c"
	}
	s.file = "sample" + extension
	s.args = slices.Concat([]string{program}, flags, []string{"-v", "-w", "-MD", "-MF", "sample.d", s.file, "-o", "sample.out"})
	switch {
	case a.Kind == action.Compile:
		s.args = append(s.args, "-c", "-isystem", systemFolder)
	case nvcc:
		s.text = "int main() { return 0; }\n"
	default:
		s.text, s.args = language.Named(a.Tool.Language).EmptyProgram, append(s.args, "-Wl,-v")
	}
	return s
}

// archiverSample returns the sample for ar or ranlib. Only making an index loads the plugins.
func archiverSample(program string, withPlugins bool) *sample {
	const archive = "!<arch>\nmember.o/       0           0     0     644     8         `\nno code\n"
	s := &sample{kind: action.Archive, file: "sample.a", text: archive, args: []string{program, "--version"}}
	switch {
	case !withPlugins:
	case strings.Contains(programName(program), "ranlib"):
		s.args[1] = s.file
	default:
		s.args = []string{program, "s", s.file}
	}
	return s
}

// sampling is one run of a sample.
type sampling struct {
	*tools
	in      *installation
	scratch string
	seen    map[*observe.Fact]bool
	// headers are the files that the depfile lists, as each compile's own will.
	headers map[string]bool
}

func (t *tools) learn(s *sample) *installation {
	in := &installation{traced: observe.Available() == nil}
	if s.kind == action.Archive && !in.traced {
		t.newSampling(in, "").program(s.args[0])
		return in
	}
	dir, err := os.MkdirTemp("", "ortbuild-sample-")
	if err != nil {
		return &installation{problem: "there is no temporary folder to try its tool in"}
	}
	defer os.RemoveAll(dir)
	run := t.newSampling(in, realPath(dir))
	printed, log, err := run.start(s)
	if err == nil && s.kind != action.Archive {
		run.readOutput(printed, s.kind)
	}
	in.traced = in.traced && len(log.Gaps) == 0
	if err != nil || s.kind != action.Archive && len(in.programs) == 0 || s.kind == action.Link && in.linkArgs == nil {
		return &installation{problem: "its tool does not say what it runs"}
	}
	run.program(s.args[0])
	run.readLog(log)
	return in
}

func (t *tools) newSampling(in *installation, scratch string) *sampling {
	return &sampling{tools: t, in: in, scratch: scratch, seen: map[*observe.Fact]bool{}, headers: map[string]bool{}}
}

// start does not mind a failure: a link for a bare machine may lack symbols, and has read its files by then.
func (r *sampling) start(s *sample) (printed string, log *trace.Log, err error) {
	if err := os.Mkdir(r.scratch+"/"+systemFolder, 0o777); err != nil {
		return "", &trace.Log{}, err
	}
	if err := os.WriteFile(r.scratch+"/"+s.file, []byte(s.text), 0o666); err != nil {
		return "", &trace.Log{}, err
	}
	// The model has these variables itself.
	env := slices.DeleteFunc(slices.Clone(r.View.Env()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "CPATH" || name == "LIBRARY_PATH" || strings.HasSuffix(name, "_INCLUDE_PATH") || strings.HasSuffix(name, "PEND_FLAGS") || name == "MAKEFLAGS"
	})
	var output bytes.Buffer
	spec := proc.Spec{Args: s.args, Dir: r.scratch, Env: append(env, "LC_ALL=C", "TMPDIR="+r.scratch, "PWD="+r.scratch), Stdout: &output, Stderr: &output}
	exit, log, err := trace.Run(r.Context, spec, nil)
	if err == nil && exit.Signal != "" {
		err = os.ErrProcessDone
	}
	var names []string
	if s.kind == action.Compile {
		depfile, _ := os.ReadFile(r.scratch + "/sample.d") // without one, the headers count as parts of the tool
		names, _ = ParseDepfile(depfile)
	}
	for _, name := range names {
		r.headers[realPath(Absolute(r.scratch, name))] = true
	}
	return output.String(), log, err
}

func realPath(file string) string {
	real, err := filepath.EvalSymlinks(file)
	if err != nil {
		return file
	}
	return filepath.ToSlash(real)
}

func (r *sampling) consult(aspect observe.Aspect, file string) *observe.Fact {
	f := r.View.Observe(r.View.Subject(aspect, file))
	if !r.seen[f] {
		r.seen[f], r.in.facts = true, append(r.in.facts, f)
	}
	return f
}

// file makes a file part of the installation, and returns its fact; nil if it is no such file.
func (r *sampling) file(name string) *observe.Fact {
	real := realPath(name)
	if kind := observe.Stat(real).Kind; !kind.IsFile() || kind == observe.Device || r.isOwn(real) || r.headers[real] || isSystemRuntime(real) {
		return nil
	}
	f := r.consult(observe.Content, real)
	if !slices.Contains(r.in.files, f) {
		r.in.files = append(r.in.files, f)
	}
	if !r.in.traced { // no absence is known, so a new name near the file counts, such as a newer release's folder
		r.consult(observe.Content, r.View.Resolve(filepath.ToSlash(name)).Name)
		r.consult(observe.Time, path.Dir(real))
		r.consult(observe.Time, path.Dir(path.Dir(real)))
	}
	return f
}

func (r *sampling) isOwn(file string) bool { return r.scratch != "" && paths.Within(file, r.scratch) }

// program adds a program that was started, and the libraries that it loads unless the tracer tells those.
func (r *sampling) program(name string) {
	finder := &recorder{tools: r.tools}
	found := finder.Program(name, r.scratch)
	f := r.file(found)
	if f == nil || slices.Contains(r.in.programs, f) {
		return
	}
	r.in.programs = append(r.in.programs, f)
	if r.in.traced {
		return
	}
	loader := &loader{recorder: finder}
	loader.load([]string{f.Subject.Name})
	for _, library := range loader.found {
		r.file(library)
	}
	for _, f := range finder.in.Facts {
		if f.Subject.Aspect.OnDisk() {
			r.consult(f.Subject.Aspect, f.Subject.Name)
		}
	}
}

// readOutput takes the search paths and the commands from what a verbose driver prints.
func (r *sampling) readOutput(printed string, kind action.Kind) {
	in := r.in
	var list *[]string // that an indented line belongs to
	var discarded, libraryDirs []string
	for line := range strings.Lines(printed) {
		text := strings.TrimSpace(line)
		label, value, _ := strings.Cut(text, ": ")
		indented := line[0] == ' ' || line[0] == '\t'
		if !indented {
			list = nil
		}
		switch {
		case text == "":
		case list != nil && text == systemFolder:
			if list == &in.early {
				list = &in.late
			}
		case list != nil:
			if !strings.HasSuffix(text, "(framework directory)") && filepath.IsAbs(text) {
				*list = append(*list, r.View.Resolve(Absolute("/", text)).Name)
			}
		case strings.HasPrefix(text, "#include <...>"):
			list = &in.early
			if in.early != nil || in.late != nil || kind != action.Compile { // nvcc preprocesses several times
				list = &discarded
			}
		case text == "Library search paths:":
			list = &libraryDirs
		case text == "Framework search paths:":
			list = &in.frameworkDirs
		case strings.HasPrefix(text, "ignoring nonexistent directory "):
			r.absence(Absolute(r.scratch, strings.Trim(strings.TrimPrefix(text, "ignoring nonexistent directory "), `"`)))
		case label == "Configuration file":
			in.settings = append(in.settings, filepath.ToSlash(value))
			r.file(value)
		case label == "Selected GCC installation":
			r.consult(observe.Time, path.Dir(realPath(value)))
		case strings.HasPrefix(text, "Reading specs from "):
			r.file(strings.TrimPrefix(text, "Reading specs from "))
		case strings.HasPrefix(text, "GNU ld "):
			in.loadsNeeded = true
		case indented, line[0] == '/', strings.HasPrefix(line, "#$ "):
			r.readCommand(shell.Host().Words(strings.TrimPrefix(text, "#$ ")))
		}
	}
	for _, dir := range libraryDirs {
		in.linkArgs = append(in.linkArgs, "-L"+dir)
	}
}

func (r *sampling) readCommand(words []string) {
	if len(words) < 2 || strings.Contains(words[0], "=") || words[0] == "rm" { // nvcc shows as rm what it does itself
		return
	}
	r.program(words[0])
	name := programName(words[0])
	links := r.in.linkArgs == nil && (name == "collect2" || name == "nvlink" || slices.ContainsFunc(words, func(word string) bool { return word == "-v" }) && isLinkerName(name))
	if links {
		r.in.linkArgs = []string{}
	}
	for args := (flagReader{args: words[1:]}); args.next(); {
		switch value := args.arg[strings.IndexByte(args.arg, '=')+1:]; {
		case links && args.option("--sysroot", "-syslibroot"):
			r.in.linkArgs = append(r.in.linkArgs, "--sysroot="+args.value)
		case links && args.joined("-L"):
			r.in.linkArgs = append(r.in.linkArgs, "-L"+Absolute("/", args.value))
		case args.option("-lto_library"):
			r.file(args.value)
		case links && args.prefix("-l"):
			r.in.linkArgs = append(r.in.linkArgs, args.arg)
		case filepath.IsAbs(value):
			r.file(value)
		}
	}
}

func isLinkerName(name string) bool {
	return strings.HasPrefix(name, "ld") || strings.Contains(name, "-ld") || strings.Contains(name, "lld") || strings.Contains(name, "mold")
}

func (r *sampling) absence(file string) {
	if missing := firstMissing(file); !r.isOwn(missing) {
		r.consult(observe.Content, missing)
	}
}

// firstMissing cuts a path after its first part that does not exist, which stands for all below it, and resolves the links before that.
func firstMissing(file string) string {
	file = strings.TrimSuffix(file, "/")
	for parent := observe.FolderOf(file); parent != file && parent != "" && observe.Stat(parent).Kind == observe.Absent; parent = observe.FolderOf(file) {
		file = parent
	}
	return path.Join(realPath(observe.FolderOf(file)), path.Base(file))
}

func (r *sampling) readLog(log *trace.Log) {
	var searched []string
	for _, dir := range slices.Concat(r.in.early, r.in.late) {
		searched = append(searched, dir, realPath(dir))
	}
	for _, f := range log.Files {
		amongHeaders := slices.ContainsFunc(searched, func(dir string) bool { return paths.Within(f.Real, dir) || paths.Within(f.Path, dir) })
		switch name, inScratch := strings.CutPrefix(f.Path, r.scratch+"/"); {
		case inScratch && !f.Existed() && path.Ext(strings.TrimSuffix(name, ".gch")) == ".h" && !strings.HasPrefix(name, systemFolder):
			r.in.nearby = append(r.in.nearby, name)
		case r.isOwn(f.Real) || f.Changes != 0 || isLocaleData(f.Real):
		case !f.Existed():
			if !amongHeaders {
				r.absence(f.Path)
			}
		case f.Uses&trace.Listed != 0, path.Base(f.Real) == "ld.so.cache":
			r.consult(observe.Content, f.Real)
		case isSystemRuntime(f.Real), r.headers[realPath(f.Real)]:
		case f.Before.IsDir():
		case !f.Before.Mode().IsRegular() || f.Uses&(trace.Read|trace.Executed) == 0:
			r.consult(observe.Presence, f.Real)
		case f.Uses&trace.Executed != 0 && !isShell(f.Real):
			r.program(f.Real)
		default:
			r.file(f.Real)
		}
	}
}
