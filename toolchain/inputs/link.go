package inputs

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// linker resolves libraries as a linker would.
type linker struct {
	*describer
	dirs   []string
	static bool // some library may be taken as an archive although a shared one exists
	seen   map[string]bool
}

func (d *describer) linkGNU(args []string) {
	l := linker{describer: d}
	var libraries, files, scripts, frameworks, frameworkDirs []string
	d.Memory = 500 << 20
	embeds := false // any word may be a file
	for r := (flagReader{args: args}); r.next(); {
		switch {
		case !strings.HasPrefix(r.arg, "-"):
			if embeds || isLinkerInput(r.arg) || strings.Contains(r.arg, "/") {
				files = append(files, r.arg)
			}
		case r.option("-b", "--format", "-format"), r.is("-bbinary", "-sectcreate"):
			embeds = true
		case r.option("-o", "-soname", "--soname", "-h", "-install_name", "-rpath", "--rpath", "-rpath-link", "--rpath-link",
			"--exclude-libs", "--dependency-file", "-isysroot", "--sysroot", "-dynamic-linker", "--dynamic-linker", "-I", "-isystem"):
		case r.option("--out-implib", "-Map", "--Map", "-map", "--output-def", "-object_path_lto", "--pdb", "-dependency_info", "--print-archive-stats"):
			if !d.isOutput(d.absolute(r.value)) {
				d.writesMore()
			}
		case r.option("--version-script", "-version-script", "--dynamic-list", "--export-dynamic-symbol-list", "--retain-symbols-file",
			"--symbol-ordering-file", "--section-ordering-file", "--call-graph-ordering-file", "--just-symbols", "-specs", "--specs",
			"-exported_symbols_list", "-unexported_symbols_list", "-reexported_symbols_list", "-order_file", "-alias_list", "-bundle_loader",
			"-force_load", "-weak_library", "-plugin", "--pre-js", "--post-js", "--extern-pre-js", "--extern-post-js", "--js-library", "--shell-file"):
			d.file(r.value)
		case r.option("--embed-file", "--preload-file"):
			from, _, _ := strings.Cut(r.value, "@")
			d.file(from)
		case r.option("-filelist"):
			files = append(files, strings.Split(string(d.world.Read(d.absolute(r.value), 64<<20)), "\n")...)
		case r.option("-framework", "-weak_framework"):
			frameworks = append(frameworks, r.value)
		case r.is("-static", "-Bstatic", "-dn", "-non_shared"), r.prefix("-static-"):
			l.static = true
		case r.option("--script", "--default-script", "-dT"), r.joined("-T"):
			scripts = append(scripts, r.value)
		case r.joined("-L"), r.option("--library-path"):
			l.dirs = append(l.dirs, d.absolute(r.value))
		case r.joined("-F"):
			frameworkDirs = append(frameworkDirs, r.value)
		case r.joined("-l"), r.option("--library"), r.prefix("-weak-l", "-hidden-l"):
			libraries = append(libraries, r.value)
		case r.prefix("-fuse-ld=", "--ld-path="):
			if !strings.Contains(r.value, "/") {
				r.value = "ld." + r.value
			}
			findProgram(d.world, r.value, d.dir)
		case r.joined("-B"):
			d.file(path.Join(r.value, "ld"))
		case r.prefix("-flto", "-dlto"):
			d.Memory, d.HidesPaths = 2<<30, true
		case r.prefix("-fprofile-use", "-fprofile-instr-use", "-fprofile-sample-use"):
			d.profile(strings.TrimPrefix(r.value, "="))
		case r.prefix("-save-temps", "--save-temps"):
			d.writesMore()
		case r.prefix("-gz", "--compress-debug-sections"):
			d.HidesPaths = true
		}
		if _, list, ok := strings.Cut(r.arg, "=@"); ok { // emcc's -sEXPORTED_FUNCTIONS=@file
			d.file(list)
		}
	}
	if isEmscripten(d.action.Tool) {
		d.writesMore()
	}
	l.dirs = slices.Concat(l.dirs, d.pathList("LIBRARY_PATH"), d.action.Tool.LibraryDirs)
	if l.static {
		libraries = append(libraries, "c", "m", "stdc++", "gcc_eh")
	}
	for _, file := range files {
		l.input(d.absolute(file))
	}
	for _, script := range scripts {
		l.search(script)
	}
	for _, name := range libraries {
		l.library(name)
	}
	for _, name := range frameworks {
		for _, dir := range frameworkDirs {
			binary := path.Join(dir, name+".framework", name)
			if d.file(binary) || d.file(binary+".tbd") {
				break
			}
		}
	}
}

func isLinkerInput(name string) bool {
	switch path.Ext(name) {
	case ".o", ".obj", ".a", ".so", ".lib", ".dll", ".dylib", ".tbd", ".def", ".res", ".ld", ".lds":
		return true
	}
	return strings.Contains(name, ".so.")
}

// library asks for what -lNAME resolves to.
func (l *linker) library(name string) {
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		_ = slices.ContainsFunc(l.dirs, func(dir string) bool { return l.input(dir + "/" + exact) })
		return
	}
	shared := []string{"lib" + name + ".so"}
	if len(l.action.Outputs) > 0 {
		switch extension := path.Ext(l.action.Outputs[0]); {
		case extension == ".exe" || extension == ".dll" || extension == ".pyd":
			shared = []string{"lib" + name + ".dll.a", name + ".dll.a", name + ".lib", "lib" + name + ".dll", name + ".dll"}
		case strings.Contains(l.action.Tool.ID, "Clang"):
			shared = append(shared, "lib"+name+".tbd", "lib"+name+".dylib")
		}
	}
	for _, dir := range l.dirs {
		found := false
		for _, file := range shared {
			found = l.input(dir+"/"+file) || found
		}
		if found && !l.static && len(shared) == 1 || l.input(dir+"/lib"+name+".a") || found && !l.static {
			return
		}
	}
}

// search asks for a file that is looked for in the working folder and then like a library.
func (l *linker) search(name string) {
	if !l.input(l.absolute(name)) && !path.IsAbs(name) {
		l.library(":" + name)
	}
}

// input asks for a file and for those that it stands for, if it is a linker script or a thin archive.
func (l *linker) input(file string) bool {
	if l.isOutput(file) || !l.world.File(file) {
		return false
	}
	if isObject(file) || l.seen[file] {
		return true
	}
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	l.seen[file] = true
	switch head := l.world.Read(file, 64); {
	case bytes.HasPrefix(head, []byte("!<thin>\n")):
		for _, member := range thinMembers(l.world.Read(file, 256<<20)) {
			l.world.File(Absolute(path.Dir(file), member))
		}
	case !bytes.HasPrefix(head, []byte("!<")) && !bytes.HasPrefix(head, []byte("---")) && bytes.IndexByte(head, 0) < 0:
		l.script(path.Dir(file), string(l.world.Read(file, 1<<20)))
	}
	return true
}

func (l *linker) script(dir, text string) {
	previous := ""
	for _, word := range strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \t\r\n(),;\"", c) }) {
		switch {
		case strings.HasPrefix(word, "-l"):
			l.library(word[2:])
		case previous == "SEARCH_DIR":
			l.dirs = append(slices.Clip(l.dirs), l.absolute(strings.TrimPrefix(word, "=")))
		case previous == "INCLUDE" || isLinkerInput(word) && !strings.Contains(word, "*"):
			if path.IsAbs(word) || !l.input(Absolute(dir, word)) {
				l.search(word)
			}
		}
		previous = word
	}
}

// thinMembers returns the entries of an archive's table of long names, where a thin one lists all its members.
func thinMembers(archive []byte) (members []string) {
	const headerSize = 60
	start := bytes.Index(archive, []byte("//              "))
	if start < 0 || start+headerSize > len(archive) {
		return nil
	}
	for line := range bytes.Lines(archive[start+headerSize:]) {
		name, ok := bytes.CutSuffix(line, []byte("/\n"))
		if !ok {
			break
		}
		members = append(members, string(name))
	}
	return members
}

func (d *describer) linkMSVC(args []string) {
	d.Memory = 500 << 20
	dirs, files := []string{d.dir}, []string(nil)
	for _, arg := range args {
		name, value, _ := strings.Cut(strings.TrimLeft(arg, "/-"), ":")
		switch strings.ToLower(name) {
		case "libpath":
			dirs = append(dirs, d.absolute(value))
		case "def", "manifestinput", "natvis", "stub", "order":
			d.file(strings.TrimPrefix(value, "@"))
		case "wholearchive", "defaultlib":
			files = append(files, value)
		case "debug", "map", "incremental", "manifest", "useprofile":
			if value = strings.ToLower(value); value != "no" && value != "none" && !strings.HasPrefix(value, "embed") {
				d.writesMore()
			}
		case "out", "implib", "pdb":
		default:
			if isLinkerInput(strings.ToLower(arg)) {
				files = append(files, arg)
			}
		}
	}
	dirs = append(dirs, d.windowsPathList("LIB")...)
	for _, file := range files {
		_ = file != "" && slices.ContainsFunc(dirs, func(dir string) bool { return d.file(Absolute(dir, file)) })
	}
}
