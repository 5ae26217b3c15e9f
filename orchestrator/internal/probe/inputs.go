package probe

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/action"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/proc"
)

// commandLine is a command and the places that it names.
type commandLine struct {
	args                     []string
	dir                      string
	includeDirs, libraryDirs []string
	libraries                []string // to be searched for: "m", "kernel32.lib"
	programs                 []string // to be searched for on PATH
	files                    []string
}

func readLine(a *action.Action, command action.Command, env []string) commandLine {
	line := commandLine{args: command.Args, dir: cmp.Or(command.Dir, a.Dir), programs: command.Args[:1:1]}
	var words []string
	for _, arg := range command.Args[1:] {
		if rest, ok := strings.CutPrefix(arg, "-Wl,"); ok {
			words = append(words, strings.Split(rest, ",")...)
		} else {
			words = append(words, arg)
		}
	}
	for i := 0; i < len(words); i++ {
		flag, operand := cutFlag(words[i])
		if flag != "" && operand == "" && i+1 < len(words) {
			i++
			operand = words[i]
		}
		line.add(flag, operand)
	}
	if a.Tool != nil {
		line.includeDirs = append(line.includeDirs, a.Tool.IncludeDirs...)
		line.libraryDirs = append(line.libraryDirs, a.Tool.LibraryDirs...)
		line.programs = append(line.programs, cmp.Or(a.Tool.HostCompiler, a.Tool.Path))
	}
	for _, dir := range strings.Split(proc.Getenv(env, "INCLUDE"), ";") {
		line.add("-I", dir)
	}
	for _, dir := range strings.Split(proc.Getenv(env, "LIB"), ";") {
		line.add("-L", dir)
	}
	return line
}

func cutFlag(word string) (flag, operand string) {
	for _, flag := range []string{"-isystem", "-iquote", "-idirafter", "-imsvc", "-external:I", "-LIBPATH:", "-fuse-ld=", "-I", "-L", "-l"} {
		if operand, ok := strings.CutPrefix(word, flag); ok {
			return flag, operand
		}
	}
	return "", word
}

func (l *commandLine) add(flag, operand string) {
	_, assigned, _ := strings.Cut(operand, "=")
	switch {
	case operand == "":
	case flag == "-l", flag == "" && strings.HasSuffix(operand, ".lib") && !strings.Contains(operand, "/"):
		l.libraries = append(l.libraries, operand)
	case flag == "-L", flag == "-LIBPATH:":
		l.libraryDirs = append(l.libraryDirs, l.resolve(operand))
	case flag == "-fuse-ld=":
		l.programs = append(l.programs, "ld."+operand)
	case flag != "":
		l.includeDirs = append(l.includeDirs, l.resolve(operand))
	case filepath.IsAbs(operand):
		l.files = append(l.files, l.resolve(operand))
	case filepath.IsAbs(assigned) && !strings.HasPrefix(operand, "-D"):
		l.files = append(l.files, l.resolve(assigned))
	}
}

func (l *commandLine) resolve(name string) string {
	return cmpath.Collapse(cmpath.Generic(name), l.dir)
}

type textPatterns struct{ named, asked, lacking *regexp.Regexp }

var patterns = sync.OnceValue(func() textPatterns {
	return textPatterns{
		named:   regexp.MustCompile(`#[ \t]*(?:include|import)[ \t]*[<"]([^>"\n]+)`),
		asked:   regexp.MustCompile(`__has_include(?:_next)?[ \t]*\([ \t]*[<"]([^>"\n]+)`),
		lacking: regexp.MustCompile(`(?:cannot find|cannot open|unable to find library|could not open|include file:) '?(?:-l)?([^\s:']+)|'([^']+)' file not found|error: (\S+): No such file`),
	}
})

func captures(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, strings.Join(match[1:], ""))
	}
	return found
}

// noteInputs records every file whose coming, going or change could alter what
// a command did. It returns what the command printed, less any list of headers.
func (b *builder) noteInputs(a *action.Action, line commandLine, printed string, ok bool) string {
	b.note(slices.Concat(a.Inputs, line.files)...)
	for _, program := range line.programs {
		if filepath.IsAbs(program) {
			b.note(program)
		} else {
			b.note(proc.Candidates(program, line.dir, b.env)...)
		}
	}
	var lacking []string
	if !ok {
		lacking = captures(patterns().lacking, printed)
	}
	switch a.Kind {
	case action.Compile:
		var headers []string
		headers, printed = b.headersRead(a, line, printed, ok)
		b.noteHeaders(line, a.Inputs[0], headers, lacking)
	case action.Link:
		b.noteLibraries(line, slices.Concat(line.libraries, lacking, []string{"c", "m", "stdc++", "gcc"}))
	}
	return printed
}

func (b *builder) note(files ...string) {
	for _, file := range files {
		b.inputs[filepath.ToSlash(file)] = true
	}
}

// headersRead returns the headers that a compile opened, and the rest of what it printed.
func (b *builder) headersRead(a *action.Action, line commandLine, printed string, ok bool) (headers []string, rest string) {
	if a.Tool != nil && a.Tool.IncludesPrefix != "" {
		for text := range strings.Lines(printed) {
			if header, found := strings.CutPrefix(text, a.Tool.IncludesPrefix); found {
				headers = append(headers, strings.TrimSpace(header))
			} else {
				rest += text
			}
		}
		return headers, rest
	}
	if a.Depfile == "" {
		return nil, printed
	}
	if _, err := os.Stat(a.Depfile); err != nil && !ok {
		// A compile that fails leaves no list. The preprocessor alone can be told to go on past a missing header.
		args := slices.DeleteFunc(slices.Clone(line.args), func(arg string) bool { return arg == "-MD" || arg == "-c" })
		if a.Tool != nil && a.Tool.ID == "NVIDIA" {
			args = append(args, "-M")
		} else {
			args = append(args, "-M", "-MG", "-w")
		}
		_, _, _ = b.runCommand(args, line.dir) // without a list, the source's own #include lines must do
	}
	data, _ := os.ReadFile(a.Depfile)
	return prerequisites(string(data)), printed
}

// prerequisites returns the files after the colon of a make rule.
func prerequisites(rule string) []string {
	_, list, _ := strings.Cut(rule, ": ")
	list = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", `\ `, "\x00", `\#`, "#", "$$", "$").Replace(list)
	files := strings.Fields(list)
	for i, file := range files {
		files[i] = strings.ReplaceAll(file, "\x00", " ")
	}
	return files
}

// noteHeaders records the headers that were read, and each place where a file would have been taken instead.
func (b *builder) noteHeaders(line commandLine, source string, headers, lacking []string) {
	text, _ := os.ReadFile(source)
	own := slices.Concat(captures(patterns().named, string(text)), lacking)
	for _, name := range own {
		b.note(cmpath.Collapse(name, path.Dir(source)))
	}
	names := own
	for _, header := range append(headers, source) {
		file := line.resolve(header)
		content, err := os.ReadFile(file)
		if err != nil { // listed as it was written, because it was not found
			names = append(names, header)
			continue
		}
		b.note(file)
		if strings.Contains(string(content), "__has_include") {
			names = append(names, captures(patterns().asked, string(content))...)
		}
		for _, dir := range line.includeDirs {
			if name, ok := strings.CutPrefix(file, dir+"/"); ok {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		b.noteSearch(line.includeDirs, name)
	}
}

// noteSearch records where one of the names would be found, and the places before that. For a
// place whose folder is absent too, the folder stands in, which keeps the list short.
func (b *builder) noteSearch(dirs []string, names ...string) {
	for _, dir := range dirs {
		found := false
		for _, name := range names {
			file := cmpath.Collapse(name, dir)
			found = found || exists(file)
			for parent := path.Dir(file); len(parent) >= len(dir) && !exists(parent) && b.at.portable(parent) == parent; parent = path.Dir(parent) {
				file = parent
			}
			b.note(file)
		}
		if found {
			return
		}
	}
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func (b *builder) noteLibraries(line commandLine, libraries []string) {
	suffixes := []string{".so", ".a"}
	switch top := b.Project.Top(); {
	case top.Get("APPLE") != "":
		suffixes = []string{".tbd", ".dylib", ".a"}
	case top.Get("WIN32") != "":
		suffixes = []string{".dll.a", ".a", ".lib"}
	}
	dirs := line.libraryDirs
	if b.Project.Top().Get("CMAKE_CROSSCOMPILING") == "FALSE" && b.Project.Top().Get("UNIX") != "" {
		dirs = append(slices.Clip(dirs), "/usr/local/lib") // the linker's own list, which the compiler does not show
	}
	for _, library := range libraries {
		var names []string
		for _, suffix := range suffixes {
			names = append(names, "lib"+library+suffix)
		}
		if strings.ContainsAny(library, ".:") {
			names = append(names, strings.TrimPrefix(library, ":"))
		}
		b.noteSearch(dirs, names...)
	}
}
