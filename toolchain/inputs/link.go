package inputs

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
)

// linker resolves libraries as a linker would.
type linker struct {
	*describer
	dirs      []string
	unordered []string // more of them, whose place among those is not known
	static    bool     // some library may be taken as an archive although a shared one exists
	seen      map[string]bool
	// sysroot is "" for the machine's own, and runPath the folders given with -rpath-link and -rpath.
	sysroot string
	runPath []string
}

// folder returns the path of a folder or a file that may be spelt relative to the system root.
func (l *linker) folder(name string) string {
	for _, mark := range []string{"=", "$SYSROOT"} {
		if rest, ok := strings.CutPrefix(name, mark); ok {
			return l.absolute(l.sysroot + rest)
		}
	}
	return l.absolute(name)
}

func (d *describer) linkGNU(args []string, in *installation) {
	l := linker{describer: d}
	var libraries, files, scripts, lists, frameworks, frameworkDirs, dirs, runPath []string
	checksNeeded := true // whether the symbols of shared libraries must be defined
	d.Memory = 500 << 20
	for r := (flagReader{args: args}); r.next(); {
		switch {
		case !strings.HasPrefix(r.arg, "-"):
			files = append(files, r.arg)
		case r.option("-rpath-link", "--rpath-link"):
			l.runPath = append(l.runPath, strings.Split(r.value, ":")...)
		case r.option("-rpath", "--rpath"):
			runPath = append(runPath, strings.Split(r.value, ":")...)
		case r.option("--sysroot"):
			l.sysroot = strings.TrimSuffix(d.absolute(r.value), "/")
		case r.is("-shared", "-r"):
			checksNeeded = slices.Contains(args, "--no-allow-shlib-undefined") || slices.Contains(args, "--copy-dt-needed-entries")
		case r.option("--out-implib", "-Map", "--Map", "-map", "--output-def", "-object_path_lto", "--pdb", "-dependency_info", "--print-archive-stats"):
			if !d.isOutput(d.absolute(r.value)) {
				d.writesMore()
			}
		case r.linkerOption("version-script", "dynamic-list", "export-dynamic-symbol-list", "retain-symbols-file",
			"symbol-ordering-file", "section-ordering-file", "call-graph-ordering-file", "just-symbols"):
			lists = append(lists, r.value)
		case r.is("--build-id=uuid", "-build-id=uuid"):
			d.Uncacheable = "has a random build id"
		case r.option("-specs", "--specs",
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
		case r.option("-Ttext", "-Tdata", "-Tbss", "-Ttext-segment"), r.prefix("-ld_classic", "-lto-", "-large-address", "-lineinfo"):
		case r.linkerOption("script", "default-script", "dT"), r.joined("-T"):
			scripts = append(scripts, r.value)
		case r.joined("-L"), r.option("--library-path"):
			dirs = append(dirs, r.value)
		case r.joined("-F"):
			frameworkDirs = append(frameworkDirs, r.value)
		case r.joined("-l"), r.option("--library"), r.prefix("-weak-l", "-hidden-l"):
			libraries = append(libraries, r.value)
		case r.prefix("-fuse-ld=", "--ld-path="):
			if !strings.Contains(r.value, "/") {
				r.value = "ld." + r.value
			}
			findProgram(d.world, r.value, d.dir)
		case r.prefix("-flto", "-dlto"):
			d.Memory, d.HidesPaths = 2<<30, true
			if d.action.Tool.ID == "GNU" {
				d.leaveUnmodelled("it optimises at link time, by way of make")
			}
		case r.prefix("-fprofile-use", "-fprofile-instr-use", "-fprofile-sample-use"):
			d.profile(strings.TrimPrefix(r.value, "="))
		case r.prefix("-save-temps", "--save-temps"):
			d.writesMore()
		case r.prefix("-gz", "--compress-debug-sections"):
			d.HidesPaths = true
		default: // its value is no file
			_ = isNvcc(d.action.Tool) && nvccFlags().takes(&r, strings.TrimLeft(r.arg, "-")) || coversLinker(&r) || driverFlags().takes(&r, r.arg)
		}
		if _, list, ok := strings.Cut(r.arg, "=@"); ok { // emcc's -sEXPORTED_FUNCTIONS=@file
			d.file(list)
		}
	}
	if isEmscripten(d.action.Tool) {
		d.writesMore()
	}
	own := d.action.Tool.LibraryDirs
	var unasked []string
	if in != nil {
		own, frameworkDirs, d.ObeysObjects = nil, append(frameworkDirs, in.frameworkDirs...), !in.loadsNeeded
		for r := (flagReader{args: in.linkArgs}); r.next(); {
			switch {
			case r.prefix("-L"):
				own = append(own, r.value)
			case r.prefix("-l"):
				unasked = append(unasked, r.value)
			case l.sysroot == "" && r.option("--sysroot"):
				l.sysroot = strings.TrimSuffix(r.value, "/")
			}
		}
	} else if l.static {
		unasked = []string{"c", "m", "stdc++", "gcc_eh"}
	}
	for _, dir := range dirs {
		l.dirs = append(l.dirs, l.folder(dir))
	}
	// Drivers differ in where they put LIBRARY_PATH among their own folders, so a library in it does not end a search.
	l.dirs, l.unordered = distinct.InPlace(slices.Concat(l.dirs, own)), d.pathList("LIBRARY_PATH")
	for _, file := range files {
		l.input(d.absolute(file))
	}
	for _, script := range scripts {
		l.search(script)
	}
	for _, list := range lists {
		l.list(list)
	}
	deviceLink := slices.Contains(args, "-dlink") || slices.Contains(args, "--device-link") // nvlink has no folders, and misses no library
	for _, name := range libraries {
		// Where some libraries are static, the search goes on past a shared one, which may still be the one taken.
		if !l.library(name) && !deviceLink && !slices.ContainsFunc(l.Linked, func(file string) bool { return path.Base(file) == "lib"+name+".so" }) {
			d.leaveUnmodelled(ownFolders)
		}
	}
	for _, name := range distinct.InPlace(unasked) {
		l.library(name)
	}
	for _, name := range frameworks {
		name, _, _ = strings.Cut(name, ",")
		if !slices.ContainsFunc(frameworkDirs, func(dir string) bool {
			binary := path.Join(dir, name+".framework", name)
			return d.file(binary) || d.file(binary+".tbd")
		}) {
			d.leaveUnmodelled(ownFolders)
		}
	}
	if in != nil && in.loadsNeeded && checksNeeded {
		l.needed(runPath)
	}
}

// linkerOption matches a long option of the GNU linkers, which take one dash or two.
func (r *flagReader) linkerOption(names ...string) bool {
	bare := strings.TrimLeft(r.arg, "-")
	name, _, _ := strings.Cut(bare, "=")
	return slices.Contains(names, name) && r.option(r.arg[:len(r.arg)-len(bare)+len(name)])
}

// list asks for a file of symbols or sections. Linkers differ in whether they look for it among the libraries, and when.
func (l *linker) list(name string) {
	if !l.file(name) {
		l.leaveUnmodelled("its linker searches for a list of symbols")
	}
	if !paths.IsAbs(name) {
		for _, dir := range slices.Concat(l.dirs, l.unordered) {
			l.file(dir + "/" + name)
		}
	}
}

// isCompiled reports whether a file is an object that the build compiles. Any other may be anything, whatever its name.
func (l *linker) isCompiled(file string) bool {
	if l.call == nil || !isObject(file) {
		return false
	}
	maker := l.call.Maker(l.call.View.Resolve(file))
	return maker != nil && maker.Kind == action.Compile
}

const ownFolders = "it takes a library from the linker's own folders"

// needed asks for the libraries that the link's shared libraries need.
func (l *linker) needed(runPath []string) {
	loader := &loader{recorder: &l.call.recorder, last: l.dirs, sysroot: l.sysroot}
	origin := path.Dir(l.action.Outputs[0])
	for _, dir := range slices.Concat(l.runPath, runPath) {
		loader.first = append(loader.first, l.absolute(withOrigin(dir, origin)))
	}
	loader.load(slices.DeleteFunc(slices.Clone(l.Linked), func(file string) bool { return l.isCompiled(file) || path.Ext(file) == ".a" }))
	for _, file := range loader.found {
		l.world.File(file)
	}
	if loader.missing {
		l.leaveUnmodelled(ownFolders)
	}
}

func isLinkerInput(name string) bool {
	switch path.Ext(name) {
	case ".o", ".obj", ".a", ".so", ".lib", ".dll", ".dylib", ".tbd", ".def", ".res", ".ld", ".lds":
		return true
	}
	return strings.Contains(name, ".so.")
}

// library asks for what -lNAME resolves to, and reports whether there is such a file.
func (l *linker) library(name string) bool {
	has := l.finder(name)
	found := false
	for _, dir := range l.unordered {
		found = has(dir) || found
	}
	return slices.ContainsFunc(l.dirs, has) || found
}

// finder returns a function that asks for a library in one folder, and reports whether the search ends there.
func (l *linker) finder(name string) func(dir string) bool {
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		return func(dir string) bool { return l.input(dir + "/" + exact) }
	}
	shared := []string{"lib" + name + ".so"}
	if len(l.action.Outputs) > 0 {
		switch extension := path.Ext(l.action.Outputs[0]); {
		case extension == ".exe" || extension == ".dll" || extension == ".pyd":
			shared = []string{"lib" + name + ".dll.a", name + ".dll.a", name + ".lib", "lib" + name + ".lib", "lib" + name + ".dll", name + ".dll"}
		case strings.Contains(l.action.Tool.ID, "Clang"):
			shared = append(shared, "lib"+name+".tbd", "lib"+name+".dylib")
		}
	}
	return func(dir string) bool {
		found := false
		for _, file := range shared {
			found = l.input(dir+"/"+file) || found
		}
		return found && !l.static && len(shared) == 1 || l.input(dir+"/lib"+name+".a") || found && !l.static
	}
}

// search asks for a file that is looked for in the working folder and then like a library.
func (l *linker) search(name string) {
	if !l.input(l.absolute(name)) && !path.IsAbs(name) && !l.library(":"+name) {
		l.leaveUnmodelled(ownFolders)
	}
}

// input asks for a file and for those that it stands for, if it is a linker script or a thin archive.
func (l *linker) input(file string) bool {
	if l.isOutput(file) || !l.world.File(file) {
		return false
	}
	if l.seen[file] {
		return true
	}
	l.Linked = append(l.Linked, file)
	if l.isCompiled(file) {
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
		l.script(file, string(l.world.Read(file, 1<<20)))
	}
	return true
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
			value = strings.ToLower(value)
			if value != "no" && value != "none" && !strings.HasPrefix(value, "embed") {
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
		if path.Ext(file) == "" {
			file += ".lib"
		}
		if at := slices.IndexFunc(dirs, func(dir string) bool { return d.file(Absolute(dir, file)) }); at >= 0 {
			d.Linked = append(d.Linked, Absolute(dirs[at], file))
		}
	}
	d.LibraryDirs = dirs
}
