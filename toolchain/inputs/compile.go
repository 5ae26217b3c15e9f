package inputs

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/toolchain/language"
)

func (d *describer) compileGNU(args []string, in *installation) {
	tool := d.action.Tool
	var user, system, after, native []string
	standard, threads, prefix := tool.IncludeDirs, 1, ""
	for r := (flagReader{args: args}); r.next(); {
		switch {
		case !strings.HasPrefix(r.arg, "-") || strings.HasPrefix(r.arg, "-W"):
		case r.joined("-I", "--include-path", "--include-directory"):
			user = append(user, d.absolute(r.value))
		case r.joined("-D", "--define-macro"):
			d.define(r.value)
		case r.joined("-U"):
			d.NoAsserts = d.NoAsserts && r.value != "NDEBUG"
		case r.option("-o", "-MT", "-MF", "-MQ", "-x"):
		case r.joined("-isystem", "-cxx-isystem", "--system-include"):
			system = append(system, d.absolute(r.value))
		case r.joined("-iquote"):
			d.Search.Quoted = append(d.Search.Quoted, d.absolute(r.value))
		case r.joined("-idirafter"):
			after = append(after, d.absolute(r.value))
		case r.joined("-iprefix"):
			prefix = r.value
		case r.joined("-iwithprefixbefore"):
			user = append(user, d.absolute(prefix+r.value))
		case r.joined("-iwithprefix"):
			system = append(system, d.absolute(prefix+r.value))
		case r.option("-include-pch", "-specs", "--specs", "--config", "-ivfsoverlay", "-load"):
			d.file(r.value)
		case r.joined("-include", "-imacros", "--pre-include"):
			d.Search.Forced = append(d.Search.Forced, Include{Name: r.value, Quoted: true})
		case r.is("-nostdinc"):
			standard = nil
		case strings.HasSuffix(r.arg, "=native"):
			native = append(native, r.arg)
		case isNvccOverCl(tool) && r.is("-g", "--debug"):
			d.Uncacheable = sharedDatabase
		case isNvcc(tool) && r.option("--threads", "-t"):
			threads, _ = strconv.Atoi(r.value)
			if threads <= 0 {
				threads = runtime.NumCPU()
			}
		case isNvcc(tool) && r.option("-ccbin", "--compiler-bindir"):
			d.compiler(r.value)
		default:
			d.codeFlag(&r)
		}
	}
	if in != nil {
		user, standard = append(user, in.early...), in.late
	}
	user = append(user, d.pathList("CPATH")...)
	if tool.Language == "C" {
		system = append(system, d.pathList("C_INCLUDE_PATH")...)
	} else {
		system = append(system, d.pathList("CPLUS_INCLUDE_PATH")...)
	}
	// A folder given both ways keeps its place among the system's.
	system = slices.Concat(system, standard, after)
	d.Search.Angled = append(slices.DeleteFunc(user, func(dir string) bool { return slices.Contains(system, dir) }), system...)

	if isNvccOverCl(tool) {
		d.Search.Angled = append(d.Search.Angled, d.windowsPathList("INCLUDE")...)
		for _, arg := range slices.Concat(args, splitWords(d.world.Getenv("CL")+" "+d.world.Getenv("_CL_"), false)) {
			if arg != "" && (arg[0] == '-' || arg[0] == '/') {
				d.debugFormat(arg[1:], true)
			}
		}
	}
	if isNvcc(tool) {
		d.Search.Unlisted = []Include{{Name: "crt/host_runtime.h"}, {Name: "fatbinary_section.h"}}
	}
	d.resolveNative(native)
	d.Debug = asksForDebugInformation(args)
	d.NamesFolders = d.Debug && !HasPlaceholders(d.action)
	d.DeviceCode = tool.Language == "CUDA"
	d.FixedClock = tool.ID == "GNU" && d.world.Getenv("SOURCE_DATE_EPOCH") != ""
	d.Memory = language.Named(tool.Language).Memory * int64(min(threads, max(1, architectures(args))))
	if d.action.Depfile == "" {
		d.leaveUnmodelled(listsNoHeaders)
	}
	if tool.Language == "HIP" {
		d.leaveUnmodelled("its passes for devices read more than it lists")
	}
	if isPrecompiledHeader(d.action.Outputs[0]) || tool.Language == "HIP" { // the names of its kernels derive from paths
		d.HidesPaths = true
	}
}

// codeFlag handles the flags that make a compiler read or write more than sources and objects.
func (d *describer) codeFlag(r *flagReader) {
	switch {
	case r.prefix("-ffile-prefix-map=", "-fmacro-prefix-map="):
		from, _, _ := strings.Cut(r.value, "=")
		d.MacroMaps = append(d.MacroMaps, from)
	case r.prefix("-fprofile-use", "-fprofile-instr-use", "-fbranch-probabilities", "-fauto-profile", "-fprofile-sample-use"):
		d.profile(strings.TrimPrefix(r.value, "="))
	case r.prefix("-fplugin=", "-fpass-plugin=", "-fsanitize-blacklist=", "-fsanitize-ignorelist=", "-fprofile-list=", "-fmodule-map-file=",
		"-fsanitize-coverage-allowlist=", "-fsanitize-coverage-ignorelist=", "-frandomize-layout-seed-file=", "-fxray-attr-list="):
		d.file(r.value)
	case r.writesSideFiles():
		d.writesMore()
	case r.usesModules() && d.action.Additions != "": // a module file holds paths
		d.HidesPaths = true
		d.leaveUnmodelled("uses modules")
	case r.usesModules() && !isPreprocessing(d.action):
		d.Uncacheable = "uses modules"
		d.leaveUnmodelled(d.Uncacheable)
	case r.hidesPaths():
		d.HidesPaths = true
	}
}

func (r *flagReader) writesSideFiles() bool {
	return r.is("--coverage", "-coverage", "-ftest-coverage", "-fstack-usage", "--keep", "-keep") ||
		r.prefix("-gsplit-dwarf", "-save-temps", "--save-temps", "-ftime-trace", "-fdump-", "-fcallgraph-info", "-fsave-optimization-record", "-MJ", "--serialize-diagnostics") ||
		r.prefix("-fopt-info", "-a") && strings.Contains(r.arg, "=") && !r.prefix("-arch")
}

func (r *flagReader) usesModules() bool {
	return r.is("-fmodules", "-fmodules-ts", "-fcxx-modules") || r.prefix("-fmodule-file=", "-fmodule-output=", "-fmodule-mapper=", "-fprebuilt-module-path=")
}

func (r *flagReader) hidesPaths() bool {
	return r.is("-G", "--device-debug", "-lineinfo", "--generate-line-info", "-fcoverage-mapping", "-emit-llvm", "-dlto") ||
		r.prefix("-flto", "-gz", "--compress-debug-sections", "-fprofile-generate", "-fprofile-instr-generate", "-fprofile-arcs")
}

// profile asks for the places where GCC and Clang look for the counts of a training run.
func (d *describer) profile(location string) {
	d.Uncacheable = "uses profile data"
	counts := strings.TrimSuffix(d.action.Outputs[0], path.Ext(d.action.Outputs[0])) + ".gcda"
	d.file(location)
	d.file(counts)
	for _, name := range []string{"default.profdata", "fbdata.afdo", path.Base(counts), counts, strings.ReplaceAll(counts, "/", "#")} {
		d.file(path.Join(location, name))
	}
}

func (d *describer) resolveNative(flags []string) {
	switch tool := d.action.Tool; {
	case len(flags) == 0:
	case isNvcc(tool):
		d.Uncacheable = "built for this machine's processors"
	default:
		d.world.Ask(slices.Concat([]string{tool.Path}, flags, []string{"-###", "-E", "-x", "c", "-"}))
	}
}

func (d *describer) define(definition string) {
	name, value, _ := strings.Cut(definition, "=")
	d.NoAsserts = d.NoAsserts || name == "NDEBUG"
	d.Definitions = append(d.Definitions, definition)
	if assemblerReadsFiles([]byte(value)) {
		d.leaveUnmodelled(embedsFiles)
	}
	if strings.Contains(value, "(") && mayProbe([]byte(value)) {
		var source Source
		source.probes([]byte(value))
		d.Search.Probes = append(d.Search.Probes, source.Probes...)
	}
}

func (d *describer) pathList(variable string) []string {
	dirs := filepath.SplitList(d.world.Getenv(variable))
	for i, dir := range dirs {
		dirs[i] = d.absolute(dir)
	}
	return dirs
}

// architectures counts the GPU architectures, which is as many threads as nvcc can use.
func architectures(args []string) (count int) {
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-gencode"), strings.HasPrefix(arg, "--generate-code"):
			count++
		case strings.HasPrefix(arg, "-arch=all"):
			count += 8
		}
	}
	return count
}

func (d *describer) compileMSVC(args []string) {
	tool := d.action.Tool
	var user, system []string
	for r := (flagReader{args: args}); r.next(); {
		if len(r.arg) < 2 || r.arg[0] != '/' && r.arg[0] != '-' || slices.Contains(d.action.Inputs, r.arg) {
			continue
		}
		switch r.arg = r.arg[1:]; {
		case r.joined("I"):
			user = append(user, d.absolute(r.value))
		case r.joined("external:I", "imsvc"):
			system = append(system, d.absolute(r.value))
		case r.joined("D"):
			d.define(r.value)
		case r.joined("FI"):
			d.Search.Forced = append(d.Search.Forced, Include{Name: r.value, Quoted: true})
		case r.prefix("showIncludes"):
			d.IncludesPrefix = tool.IncludesPrefix
			if d.IncludesPrefix == "" {
				d.IncludesPrefix = "Note: including file:"
			}
		case r.prefix("flto", "gdwarf", "gcodeview", "gline-"):
			d.HidesPaths = true
		case r.prefix("Yc", "Yu"):
			d.Uncacheable = "precompiled header"
		case r.prefix("FA", "Fa", "FR", "Fr", "doc", "analyze:log", "sourceDependencies"):
			d.writesMore()
		default:
			d.debugFormat(r.arg, tool.ID == "MSVC")
		}
	}
	d.Search.Angled = slices.Concat(user, system, d.windowsPathList("INCLUDE"), tool.IncludeDirs)
	d.Search.AllIncluders = true
	d.Memory = language.Named(tool.Language).Memory
	if d.IncludesPrefix == "" && d.action.Depfile == "" {
		d.leaveUnmodelled(listsNoHeaders)
	}
}

const sharedDatabase = "writes a shared program database"

// debugFormat handles a flag of cl's, without its slash. clang-cl takes /Zi for /Z7.
func (d *describer) debugFormat(flag string, isCl bool) {
	switch flag {
	case "Zi", "ZI", "Z7", "GL", "FC":
		d.HidesPaths = true
	}
	if isCl && (flag == "Zi" || flag == "ZI") {
		d.Uncacheable = sharedDatabase
	}
}

func (d *describer) windowsPathList(variable string) (dirs []string) {
	for dir := range strings.SplitSeq(d.world.Getenv(variable), ";") {
		if dir != "" {
			dirs = append(dirs, d.absolute(dir))
		}
	}
	return dirs
}

// isPreprocessing reports whether a compile stops after the preprocessor.
func isPreprocessing(a *action.Action) bool { return slices.Contains(a.Commands[0].Args, "-E") }
