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
	// AsksForFolder says that a script among them may look at the path of its working folder.
	AsksForFolder bool
	// Compilers are the programs that they take for compilers.
	Compilers []string
	// UnmodelledFiles is Unmodelled for a reason that only running them has shown.
	UnmodelledFiles string
	Memory          int64 // a guess at the peak, in bytes

	// Linked are the files that a link reads, and LibraryDirs where it looks for more.
	Linked, LibraryDirs []string
	// ObeysObjects says that the linker may read libraries that ELF objects name.
	ObeysObjects bool

	// HidesPaths says that the output may hold the folders' paths in a form that no search finds.
	HidesPaths bool
	// Debug says that it may have debug information.
	Debug bool
	// NamesFolders says that the output's debug information holds the folders' own paths, which a compiler may split or compress.
	NamesFolders bool
	// Definitions are the values of -D, and MacroMaps the starts of paths that __FILE__ does not give away.
	Definitions, MacroMaps []string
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
	Unlisted     []Include // included by code that the compiler generates, and left out of the depfile
	Probes       []Include // tested by the values of macros that flags define
}

// Describe asks world for everything that a's commands read, apart from its
// declared inputs and its headers.
func Describe(a *action.Action, world World) *Needs {
	return (&describer{action: a, world: world}).describe()
}

func (d *describer) describe() *Needs {
	a, world := d.action, d.world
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
	call   *call  // nil outside a build, where no installation is known
	dir    string // of the command in hand
}

// installation checks that the model covers a command of a driver, and returns what that brings to it, or nil if that is not known.
func (d *describer) installation(program string, args []string) *installation {
	d.cover(args)
	if d.call == nil || d.action.Tool.MSVCStyle {
		return nil
	}
	if filepath.Base(program) != program {
		program = d.absolute(program)
	}
	in := d.call.install(&d.Needs, driverSample(d.action, program, sampleFlags(d.action.Kind, d.dir, args)))
	if in != nil {
		for _, name := range in.nearby {
			d.file(name)
		}
		for _, file := range in.settings {
			text := settingsComment().ReplaceAllString(string(d.world.Read(file, 1<<20)), "")
			d.cover(d.expand(splitWords(text, true), 0))
		}
	}
	return in
}

var settingsComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*#.*`) })

func (d *describer) cover(args []string) {
	if flag := firstUncovered(d.action, d.dir, args); flag != "" {
		name, _, _ := strings.Cut(flag, "=") // a value may be a secret
		if !strings.HasPrefix(name, "-") && !d.action.Tool.MSVCStyle {
			name = "a second input"
		}
		d.leaveUnmodelled("it is given " + name + ", which may read or write other files")
		d.AnyVariable = d.AnyVariable || slices.ContainsFunc(args, runsOtherCode)
	}
}

// addedFlags returns those that a compiler takes from the environment.
func (d *describer) addedFlags(args []string) []string {
	before, after := "", ""
	switch tool := d.action.Tool; {
	case isNvcc(tool) && slices.Contains(d.action.Commands[0].Args, tool.Path):
		before, after = d.world.Getenv("NVCC_PREPEND_FLAGS"), d.world.Getenv("NVCC_APPEND_FLAGS")
	case tool.MSVCStyle && d.action.Kind == action.Link:
		before, after = d.world.Getenv("LINK"), d.world.Getenv("_LINK_")
	case tool.MSVCStyle && tool.Language != "RC":
		before, after = d.world.Getenv("CL"), d.world.Getenv("_CL_")
	case strings.Contains(tool.ID, "Clang") && d.world.Getenv("CCC_OVERRIDE_OPTIONS") != "":
		d.leaveUnmodelled("CCC_OVERRIDE_OPTIONS edits its flags")
	}
	if before+after == "" {
		return args
	}
	gnu := !d.action.Tool.MSVCStyle
	return slices.Concat(splitWords(before, gnu), args, splitWords(after, gnu))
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
	at := compilerAt(tool, args)
	switch {
	case d.action.Kind == action.Archive:
		d.archive(args)
		return
	case tool == nil:
		d.unknownProgram(args[0])
		return
	case tool.MSVCStyle && at <= 0 && !isShell(args[0]): // its linker is a program of its own
		findProgram(d.world, args[0], d.dir)
	case at < 0 && isShell(args[0]):
		d.launcher(args)
	case at <= 0:
		d.compiler(args[0])
	default:
		d.launcher(args[:at])
		d.compiler(tool.Path)
	}
	if isNvcc(tool) && !tool.MSVCStyle && mapsPrefixes(tool) {
		d.compiler(cmp.Or(tool.HostCompiler, "gcc"))
	}
	at = max(at, 0)
	program, args := args[at], d.expand(d.addedFlags(args[at+1:]), 0)
	if d.action.Kind == action.Compile && tool.Language == "RC" {
		d.compileResources(args)
		return
	}
	switch in := d.installation(program, args); {
	case d.action.Kind == action.Compile && tool.MSVCStyle:
		d.compileMSVC(args)
	case d.action.Kind == action.Compile:
		d.compileGNU(args, in)
	case tool.MSVCStyle:
		d.linkMSVC(args)
	default:
		d.linkGNU(args, in)
	}
}

// compilerAt returns the place of a tool's program in a command, or -1. A launcher comes
// before it, and may have the same path among its own arguments.
func compilerAt(tool *action.Tool, args []string) int {
	if tool == nil {
		return -1
	}
	if len(args) > 0 && args[0] == tool.Path {
		return 0
	}
	for i, arg := range slices.Backward(args) {
		if arg == tool.Path {
			return i
		}
	}
	return -1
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
	for _, arg := range args[1:] { // an interpreter is given a script, or its text
		d.AsksForFolder = d.AsksForFolder || asksForFolder([]byte(arg)) || asksForFolder(scriptText(d.absolute(arg)))
	}
}

// archiverName matches ar, ranlib, libtool and lib, with any target before them and any version after.
var archiverName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|-|^em)(ar|ranlib|lib|libtool)(-[0-9.]+)?$`) })

// archiverFlags are those of ar, ranlib and libtool. The letters that say what to do are judged apart.
var archiverFlags = flagsOf(`-D -U -t -c -s -static -o= -no_warning_for_no_symbols -arch_only= -X32_64 -X64 --target= --format= --thin`)

func (d *describer) archive(args []string) {
	name := programName(args[0])
	if !archiverName().MatchString(name) {
		d.unknownProgram(args[0])
	}
	program, librarian := findProgram(d.world, args[0], d.dir), strings.HasSuffix(name, "lib") && !strings.HasSuffix(name, "ranlib")
	declared := make(map[string]bool, len(d.action.Inputs))
	for _, file := range d.action.Inputs {
		declared[file] = true
	}
	args = d.expand(args[1:], 0)
	if len(args) > 1 && strings.Trim(args[0], "-qrcsuvDUSPT") == "" && !strings.Contains(name, "libtool") {
		if strings.Contains(args[0], "T") {
			d.Uncacheable = "thin archive"
		}
		args = args[1:]
	}
	for r := (flagReader{args: args}); r.next(); {
		option, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(r.arg, "/-")), ":")
		switch {
		case r.is("--thin"):
			d.Uncacheable = "thin archive"
		case declared[d.absolute(r.arg)], librarian && option != "def" && linkExeOptions().plain[option], archiverFlags().takes(&r, r.arg):
		case !d.isOutput(d.absolute(r.arg)) && !d.file(r.arg):
			d.leaveUnmodelled("its archiver is given more than members")
		}
	}
	if d.call != nil && program != "" && !librarian {
		d.call.install(&d.Needs, archiverSample(program, d.call.hasIntermediateCode(d.action)))
	}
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
		case arg[0] == '@' && !isLoaderPath(arg):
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

// isLoaderPath reports whether an argument that starts with "@" is a path for Apple's loader, and so no response file.
func isLoaderPath(arg string) bool {
	start, _, _ := strings.Cut(arg, "/")
	return start == "@rpath" || start == "@loader_path" || start == "@executable_path"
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
	r.value = ""
	if len(r.args) > 0 {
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
