package inputs

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
)

// World is how this package looks at the machine. Whatever it is asked,
// absences included, becomes an input of the action.
type World interface {
	Getenv(name string) string
	// Program finds a program as a command in dir would, and returns its path or "".
	Program(name, dir string) string
	// File reports whether a file exists.
	File(path string) bool
	// Read returns at most limit bytes from the start of a file; nil if it is absent.
	Read(path string, limit int) []byte
	// Ask makes an input of what a command prints. The answer may depend on the processor.
	Ask(args []string)
	// Tool calls describe, or recalls what it asked for the same tool and kind of action.
	Tool(tool *action.Tool, kind action.Kind, describe func(World))
}

// Needs is what Describe learned beyond what it asked of the World.
type Needs struct {
	Search Search
	// IncludesPrefix marks the lines of the commands' output that name a header; "" if there are none.
	IncludesPrefix string
	Uncacheable    string // the reason; "" if the result may be stored
	// Unmodelled says why the commands may read or write more than was asked for; "" if they do not.
	Unmodelled string
	// AnyVariable says that they may read any variable of the environment.
	AnyVariable bool
	// Compilers are the programs that they take for compilers.
	Compilers []string
	// HeadersLost says that they have run, and left no whole list of their headers.
	HeadersLost bool
	Memory      int64 // a guess at the peak, in bytes

	// HidesPaths says that the output may hold the folders' paths in a form that no search finds.
	HidesPaths bool
	// NamesFolders says that the output's debug information holds the folders' own paths, which a compiler may split or compress.
	NamesFolders bool
	// MapsFileMacro says that __FILE__ does not give away the folders' paths.
	MapsFileMacro bool
	// DeviceCode says that part of the output is compressed, and that some names in it derive from the source's path.
	DeviceCode bool
	// NoAsserts says that NDEBUG is defined.
	NoAsserts bool
	// FixedClock says that __DATE__ and __TIME__ come from the environment.
	FixedClock bool
}

// The reasons that several places give.
const (
	embedsFiles    = "its assembler reads files"
	listsNoHeaders = "it lists no headers"
	sideFiles      = "writes files beside its output"
)

func (n *Needs) leaveUnmodelled(reason string) { n.Unmodelled = cmp.Or(n.Unmodelled, reason) }

// writesMore notes that the commands leave files which a stored result would lack.
func (n *Needs) writesMore() {
	n.Uncacheable = sideFiles
	n.leaveUnmodelled(sideFiles)
}

// Search is where a compiler looks for headers.
type Search struct {
	Quoted []string // for "name" only, after the folder of the including file
	Angled []string
	// AllIncluders extends the search for "name" to the folders of all open files, as cl does.
	AllIncluders bool
	Forced       []Include // included by flags, as if by a file in the working folder
	Named        []Include // the values of macros that look like names of headers
}

// Describe asks world for everything that a's commands read, apart from its
// declared inputs and its headers.
func Describe(a *action.Action, world World) *Needs {
	d := &describer{action: a, world: world}
	if a.Kind == action.Custom {
		// Later programs may be made by the commands before them.
		if len(a.Commands) > 0 && len(a.Commands[0].Args) > 0 {
			world.Program(a.Commands[0].Args[0], a.DirOf(a.Commands[0]))
		}
		if tool := customNvcc(a); tool != nil {
			describeTool(tool, action.Compile, world) // its steps are not all observed
		}
		d.Uncacheable, d.Memory = "custom command", 100<<20
		return &d.Needs
	}
	if a.Tool != nil && a.Kind != action.Archive {
		world.Tool(a.Tool, a.Kind, func(world World) { describeTool(a.Tool, a.Kind, world) })
	}
	d.Memory = 50 << 20
	for _, command := range a.Commands {
		if isRun(command) {
			d.command(command)
		}
	}
	return &d.Needs
}

// literal reports whether a path in args[i] reaches the program's text, so
// that the argument must be compared as it is and not relative to the folders.
func literal(args []string, i int) bool {
	arg := args[i]
	return strings.HasPrefix(arg, "-D") || strings.HasPrefix(arg, "/D") && strings.Contains(arg, "=") ||
		strings.Contains(arg, ",-D") || strings.Contains(arg, "=-D") || i > 0 && (args[i-1] == "-D" || args[i-1] == "/D")
}

// Absolute returns file with forward slashes, resolved against dir. It keeps
// "..", which only the file system can resolve.
func Absolute(dir, file string) string {
	file = filepath.ToSlash(file)
	if !paths.IsAbs(file) {
		file = dir + "/" + file
	}
	if strings.Contains(file, "/..") || strings.HasPrefix(file, "//") {
		return file
	}
	return path.Clean(file)
}

type describer struct {
	Needs
	action *action.Action
	world  World
	dir    string // of the command in hand
}

func (d *describer) absolute(file string) string { return Absolute(d.dir, file) }

func (d *describer) file(name string) bool {
	file := d.absolute(name)
	return name != "" && !d.isOutput(file) && d.world.File(file)
}

func (d *describer) isOutput(file string) bool {
	return slices.Contains(d.action.Outputs, file) || slices.Contains(d.action.Byproducts, file)
}

func (d *describer) command(command action.Command) {
	d.dir = d.action.DirOf(command)
	tool, args := d.action.Tool, command.Args
	switch {
	case d.action.Kind == action.Archive:
		d.archive(args)
		return
	case tool == nil:
		d.unknownProgram(args[0])
		return
	case tool.MSVCStyle && slices.Index(args, tool.Path) <= 0 && !isShell(args[0]): // its linker is a program of its own
		findProgram(d.world, args[0], d.dir)
	case args[0] == tool.Path || isShell(args[0]) || !slices.Contains(args, tool.Path):
		d.compiler(args[0])
	default:
		d.launcher(args[:slices.Index(args, tool.Path)])
		d.compiler(tool.Path)
	}
	if isNvcc(tool) && !tool.MSVCStyle && mapsPrefixes(tool) {
		d.compiler(cmp.Or(tool.HostCompiler, "gcc"))
	}
	args = d.expand(args[max(slices.Index(args, tool.Path), 0)+1:], 0)
	switch {
	case d.action.Kind == action.Compile && tool.Language == "RC":
		d.compileResources(args)
	case d.action.Kind == action.Compile && tool.MSVCStyle:
		d.compileMSVC(args)
	case d.action.Kind == action.Compile:
		d.compileGNU(args)
	case tool.MSVCStyle:
		d.linkMSVC(args)
	default:
		d.linkGNU(args)
	}
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "cmd"}, programName(program))
}

func (d *describer) unknownProgram(name string) {
	d.world.Program(name, d.dir)
	d.leaveUnmodelled("it runs through " + programName(name))
	d.AnyVariable = true
}

func (d *describer) compiler(name string) {
	if isShell(name) {
		d.unknownProgram(name)
	} else if program := findProgram(d.world, name, d.dir); isRecognisable(d.action.Tool) {
		d.Compilers = append(d.Compilers, program)
	}
}

func (d *describer) launcher(args []string) {
	if len(args) > 1 || documentedVariables(d.world.Program(args[0], d.dir)) == nil {
		d.unknownProgram(args[0])
	}
}

// archiverName matches ar, ranlib, libtool and lib, with any target before them and any version after.
var archiverName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|-|^em)(ar|ranlib|lib|libtool)(-[0-9.]+)?$`) })

func (d *describer) archive(args []string) {
	if archiverName().MatchString(programName(args[0])) {
		findProgram(d.world, args[0], d.dir)
	} else {
		d.unknownProgram(args[0])
	}
	if len(args) > 2 && !strings.ContainsAny(args[1], "/.:") && strings.Contains(args[1], "T") || slices.Contains(args, "--thin") {
		d.Uncacheable = "thin archive"
	}
	d.expand(args[1:], 0)
}

// expand replaces response files by their words, and flags that pass on other flags by those.
func (d *describer) expand(args []string, depth int) []string {
	const maxDepth, maxSize = 8, 64 << 20
	expanded := make([]string, 0, len(args))
	nvcc, msvc := isNvcc(d.action.Tool), d.action.Tool != nil && d.action.Tool.MSVCStyle
	for r := (flagReader{args: args}); r.next(); {
		var inner []string
		switch arg := r.arg; {
		case depth == maxDepth || len(arg) < 2 || arg[0] != '-' && arg[0] != '@':
			expanded = append(expanded, arg)
		case arg[0] == '@' && !strings.Contains(arg, "_path") && !strings.HasPrefix(arg, "@rpath"):
			inner = splitWords(decodeResponse(d.world.Read(d.absolute(arg[1:]), maxSize)), !msvc)
		case nvcc && r.option("--options-file", "-optf"):
			inner = splitWords(string(d.world.Read(d.absolute(r.value), maxSize)), true)
		case nvcc && r.option("-Xcompiler", "--compiler-options", "-Xlinker", "--linker-options"):
			inner = strings.FieldsFunc(r.value, func(c rune) bool { return c == ',' || c == ' ' || c == '"' })
		case strings.HasPrefix(arg, "-Wl,"), strings.HasPrefix(arg, "-Wp,"), strings.HasPrefix(arg, "-Wa,"):
			inner = strings.Split(arg[len("-Wl,"):], ",")
		case arg == "-Xclang", arg == "-Xlinker", arg == "-Xpreprocessor", arg == "-Xassembler":
		default:
			expanded = append(expanded, arg)
		}
		if inner != nil {
			expanded = append(expanded, d.expand(inner, depth+1)...)
		}
	}
	return expanded
}

// flagReader walks a command line.
type flagReader struct {
	args       []string
	arg, value string
}

func (r *flagReader) next() bool {
	if len(r.args) == 0 {
		return false
	}
	r.arg, r.args = r.args[0], r.args[1:]
	return true
}

func (r *flagReader) takeValue() {
	if r.value = ""; len(r.args) > 0 {
		r.value, r.args = r.args[0], r.args[1:]
	}
}

// option matches "NAME VALUE" and "NAME=VALUE".
func (r *flagReader) option(names ...string) bool {
	for _, name := range names {
		switch rest, ok := strings.CutPrefix(r.arg, name); {
		case ok && rest == "":
			r.takeValue()
			return true
		case ok && rest[0] == '=':
			r.value = rest[1:]
			return true
		}
	}
	return false
}

// joined matches what option does, and "NAMEVALUE".
func (r *flagReader) joined(names ...string) bool {
	return r.option(names...) || r.prefix(names...)
}

// prefix matches "NAMEVALUE" alone; the value may be empty.
func (r *flagReader) prefix(names ...string) bool {
	for _, name := range names {
		if rest, ok := strings.CutPrefix(r.arg, name); ok {
			r.value = rest
			return true
		}
	}
	return false
}

func (r *flagReader) is(names ...string) bool { return slices.Contains(names, r.arg) }
