package swig

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// wrapper is what SWIG makes of one interface file.
type wrapper struct {
	*library
	file    string // the interface, as the project names it
	outDir  string
	source  string   // the C or C++
	support []string // the principal files in the other language
}

// wrap adds the rule that runs SWIG on an interface file.
func (l *library) wrap(file string) *wrapper {
	w := &wrapper{library: l, file: file}
	stem, _, _ := strings.Cut(path.Base(file), ".")
	extension := ".c"
	if w.on("CPLUSPLUS") {
		extension = "." + cmp.Or(l.Get("SWIG_CXX_EXTENSION"), "cxx")
	}
	w.outDir = cmp.Or(w.property("OUTPUT_DIR"), l.outDir)
	outfileDir := cmp.Or(w.property("OUTFILE_DIR"), w.property("OUTPUT_DIR"), l.outfileDir)
	w.source = outfileDir + "/" + stem + strings.ToUpper(l.language) + "_wrap" + extension
	endings := map[string]string{"python": ".py", "java": ".java JNI.java", "csharp": ".cs PINVOKE.cs", "perl": ".pm", "perl5": ".pm"}
	if l.proxy {
		for ending := range strings.FieldsSeq(endings[l.language]) {
			w.support = append(w.support, w.outDir+"/"+w.moduleName(stem)+ending)
		}
	}
	w.addRule(outfileDir)
	if len(w.support) > 0 {
		l.Run("set_source_files_properties", w.binaryPaths(w.support), "PROPERTIES", "HEADER_FILE_ONLY", "TRUE")
	}
	for _, name := range []string{"INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS"} {
		settings := []string{w.ofTarget("SWIG_GENERATED_" + name), w.property("GENERATED_" + name)}
		if name == "INCLUDE_DIRECTORIES" {
			slices.Reverse(settings)
		}
		l.Run("set_property", "SOURCE", l.BinaryPath(w.source), "PROPERTY", name, kit.Expand(settings))
	}
	return w
}

func (w *wrapper) binaryPaths(files []string) []string {
	full := make([]string, len(files))
	for i, file := range files {
		full[i] = w.BinaryPath(file)
	}
	return full
}

func (w *wrapper) property(name string) string {
	return w.Query("get_property", kit.Answer, "SOURCE", w.file, "PROPERTY", name)
}

func (w *wrapper) on(name string) bool { return !value.IsOff(w.property(name)) }

// ofTarget returns an expression for a property of the library, which the project may set later.
func (w *wrapper) ofTarget(name string) string {
	return "$<TARGET_GENEX_EVAL:" + w.target + ",$<TARGET_PROPERTY:" + w.target + "," + name + ">>"
}

func (w *wrapper) moduleName(stem string) string {
	declared := kit.Capture(w.Read(w.SourcePath(w.file)), `(?m)^[ \t]*%module\s*(?:\([^)]*\))?\s*"?(\w+)`)
	return cmp.Or(w.property("SWIG_MODULE_NAME"), declared, stem)
}

// prefixed returns an expression for the elements of a list, each after a flag.
func prefixed(flag, list string) string {
	return "$<$<BOOL:" + list + ">:" + flag + "$<JOIN:" + list + ",$<SEMICOLON>" + flag + ">>"
}

// flags returns SWIG's arguments, short of those that name its input and its output.
func (w *wrapper) flags() []string {
	own := func(flag, name string) []string {
		if list := w.property(name); list != "" {
			return []string{prefixed(flag, strings.ReplaceAll(list, ";", "$<SEMICOLON>"))}
		}
		return nil
	}
	inherit := "$<BOOL:$<TARGET_PROPERTY:" + w.target + ",SWIG_USE_TARGET_INCLUDE_DIRECTORIES>>"
	if setting := w.property("USE_TARGET_INCLUDE_DIRECTORIES"); setting != "" {
		inherit = value.Bit(!value.IsOff(setting))
	}
	flags := kit.Words("-"+w.language, w.List("CMAKE_SWIG_FLAGS"),
		own("-I", "INCLUDE_DIRECTORIES"), prefixed("-I", w.ofTarget("SWIG_INCLUDE_DIRECTORIES")),
		"$<"+inherit+":"+prefixed("-I", "$<TARGET_PROPERTY:"+w.target+",INCLUDE_DIRECTORIES>")+">",
		prefixed("-D", w.ofTarget("SWIG_COMPILE_DEFINITIONS")), own("-D", "COMPILE_DEFINITIONS"),
		w.ofTarget("SWIG_COMPILE_OPTIONS"), value.Split(w.property("COMPILE_OPTIONS")), value.Split(w.property("SWIG_FLAGS")),
		"-outdir", w.outDir)
	if w.on("CPLUSPLUS") {
		flags = append(flags, "-c++")
	}
	if name := w.property("SWIG_MODULE_NAME"); name != "" && w.Policies().IsNew(86) {
		flags = append(flags, "-module", name)
	}
	loadedAs := "$<TARGET_FILE_PREFIX:" + w.target + ">$<TARGET_FILE_BASE_NAME:" + w.target + ">"
	switch {
	case w.language == "csharp" && !slices.Contains(flags, "-dllimport"):
		flags = append(flags, "-dllimport", "$<TARGET_FILE_BASE_NAME:"+w.target+">")
	case w.language == "python" && w.proxy && len(w.interfaces) == 1 && !slices.Contains(flags, "-interface"):
		flags = append(flags, "-interface", loadedAs)
	case strings.HasPrefix(w.language, "perl") && w.proxy:
		flags = append(flags, "-shadow")
	}
	if !w.proxy && !slices.Contains(flags, "-noproxy") {
		flags = append(flags, "-noproxy")
	}
	return append(flags, w.List("SWIG_MODULE_"+w.name+"_EXTRA_FLAGS")...)
}

func (w *wrapper) addRule(outfileDir string) {
	cmake, input := w.Get("CMAKE_COMMAND"), w.SourcePath(w.file)
	var before, tracking, depfile []string
	if w.ownOutDir && w.outDir == w.library.outDir && len(w.interfaces) == 1 {
		before = []string{"COMMAND", cmake, "-E", "rm", "-rf", w.outDir}
	}
	if !value.IsOff(cmp.Or(w.property("USE_SWIG_DEPENDENCIES"), w.Get("SWIG_USE_SWIG_DEPENDENCIES"))) {
		file := w.workDir + "/" + path.Base(w.file) + ".d"
		tracking, depfile = []string{"-MF", file, "-MD"}, []string{"DEPFILE", file}
	}
	includes := distinct.Of(value.Split(w.Query("get_directory_property", kit.Answer, "INCLUDE_DIRECTORIES")))
	w.Run("add_custom_command", "OUTPUT", w.source, w.support, before,
		"COMMAND", cmake, "-E", "make_directory", w.workDir, w.outDir, outfileDir,
		"COMMAND", cmake, "-E", "env", "SWIG_LIB="+w.Get("SWIG_DIR"), w.Get("SWIG_EXECUTABLE"),
		w.flags(), tracking, kit.Each("-I", includes), "-o", w.source, input,
		"DEPENDS", input, w.List("SWIG_MODULE_"+w.name+"_EXTRA_DEPS"), value.Split(w.property("DEPENDS")), w.ofTarget("SWIG_DEPENDS"),
		depfile, "COMMENT", "Wrapping "+w.file+" for "+w.language, "COMMAND_EXPAND_LISTS")
}
