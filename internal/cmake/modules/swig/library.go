package swig

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// library is one call of swig_add_library.
type library struct {
	*kit.Script
	name, target string
	language     string // lower case
	proxy        bool   // whether SWIG also writes code in that language
	// workDir is the target's own folder, outDir gets the code in the other language, and outfileDir the C or C++.
	workDir, outDir, outfileDir string
	ownOutDir                   bool // nothing else writes to outDir
	interfaces                  []string
}

func addLibrary(s *kit.Script, args []string) {
	parsed := s.Parse("swig_add_library", interp.Keywords{
		Flags: "NO_PROXY", Single: "TYPE LANGUAGE OUTPUT_DIR OUTFILE_DIR", Multi: "SOURCES",
	}, args[1:])
	l := newLibrary(s, args[0], parsed)
	kind := cmp.Or(parsed.Value("TYPE"), "MODULE")
	extensions := s.List("SWIG_SOURCE_FILE_EXTENSIONS")
	if len(extensions) == 0 {
		extensions = []string{".i"}
	}
	var others []string
	for _, source := range parsed.Values("SOURCES") {
		if slices.ContainsFunc(extensions, func(extension string) bool { return strings.HasSuffix(source, extension) }) {
			l.interfaces = append(l.interfaces, source)
		} else {
			others = append(others, source)
		}
	}
	switch {
	case l.language == "":
		s.Failf("swig_add_library needs a LANGUAGE")
	case len(l.interfaces) == 0:
		s.Failf("swig_add_library needs an interface file (%s) among its SOURCES", strings.Join(extensions, " "))
	case !slices.Contains([]string{"SHARED", "MODULE", "STATIC", "USE_BUILD_SHARED_LIBS"}, kind):
		s.Failf("the TYPE of a SWIG library is SHARED, MODULE, STATIC or USE_BUILD_SHARED_LIBS, not %s", kind)
	case s.Get("SWIG_EXECUTABLE") == "":
		s.Failf("swig_add_library needs find_package(SWIG) first")
	}
	if s.Failed() {
		return
	}
	var generated, support, folders []string
	for _, file := range l.interfaces {
		w := l.wrap(file)
		generated, support, folders = slices.Concat(generated, []string{w.source}, w.support), append(support, w.support...), append(folders, w.outDir)
		s.Set("swig_generated_file_fullname", w.source) // undocumented, but projects give the wrapper its flags by it
	}
	s.Run("add_library", l.target, kit.Expand([]string{strings.TrimSuffix(kind, "USE_BUILD_SHARED_LIBS")}), generated, others)
	if kind == "MODULE" {
		s.SetProperties(l.target, "NO_SONAME", "ON")
	}
	s.SetProperties(l.target, "SWIG_SUPPORT_FILES", value.Join(support), "SWIG_SUPPORT_FILES_DIRECTORY", value.Join(distinct.Of(folders)))
	l.nameFile()
	if l.language == "php" { // its wrapper includes a header that SWIG writes there
		s.Run("set_property", "TARGET", l.target, "PROPERTY", "INCLUDE_DIRECTORIES", s.BinaryPath(l.outDir),
			value.Split(s.Query("get_directory_property", kit.Answer, "INCLUDE_DIRECTORIES")))
	}
	s.Set("SWIG_MODULE_"+l.name+"_REAL_NAME", l.target)
	s.Set("SWIG_MODULE_"+l.name+"_LANGUAGE", strings.ToUpper(l.language))
}

func newLibrary(s *kit.Script, name string, parsed interp.Parsed) *library {
	l := &library{Script: s, name: name, target: name, language: strings.ToLower(parsed.Value("LANGUAGE"))}
	l.proxy = !parsed.Has("NO_PROXY") && !slices.Contains(s.List("CMAKE_SWIG_FLAGS"), "-noproxy")
	// Python imports the library as _name. Before policy CMP0078 that was also the target's name.
	if l.language == "python" && l.proxy && !s.Policies().IsNew(78) && s.Get("UseSWIG_TARGET_NAME_PREFERENCE") != "STANDARD" {
		l.target = "_" + name
	}
	l.workDir = s.BinaryPath("CMakeFiles/" + l.target + ".dir")
	l.outDir = cmp.Or(parsed.Value("OUTPUT_DIR"), s.Get("CMAKE_SWIG_OUTDIR"))
	l.outfileDir = cmp.Or(parsed.Value("OUTFILE_DIR"), s.Get("SWIG_OUTFILE_DIR"), l.outDir, l.workDir)
	switch {
	case l.outDir != "":
	case s.Get("UseSWIG_MODULE_VERSION") == "2":
		l.outDir, l.ownOutDir = l.workDir+"/"+l.language+".files", true
	default:
		l.outDir = s.Dir().BinaryDir
	}
	return l
}

// nameFile gives the library the prefix and suffix under which its language loads it.
func (l *library) nameFile() {
	prefix, suffix, usualPrefix := "", "", false
	apple, windows := l.Truthy("APPLE"), l.Truthy("WIN32") && !l.Truthy("CYGWIN")
	switch l.language {
	case "python":
		if l.proxy && l.target == l.name {
			prefix = "_"
		}
		if windows {
			suffix = ".pyd"
		}
	case "java":
		usualPrefix = !windows
		if apple {
			suffix = ".jnilib"
		}
	case "csharp":
		usualPrefix = l.Policies().IsNew(122)
		if apple && usualPrefix {
			suffix = ".dylib"
		}
	case "fortran":
		usualPrefix = true
	case "octave":
		suffix = ".oct"
	case "ruby":
		if apple {
			suffix = ".bundle"
		}
	case "perl", "perl5":
		if apple {
			suffix = ".dylib"
		}
	}
	if !usualPrefix {
		l.Run("set_target_properties", l.target, "PROPERTIES", "PREFIX", prefix)
	}
	l.SetProperties(l.target, "SUFFIX", suffix)
}
