package support

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

// detectedCompiler is a compiler that a detection header can describe. Its strings are preprocessor expressions.
type detectedCompiler struct {
	id, is string
	// complete holds from the first release that has every feature of C11 and C++14 on.
	complete            string
	major, minor, patch string
}

// detectedCompilers lists those that pass themselves off as another before that one.
func detectedCompilers() []detectedCompiler {
	return []detectedCompiler{
		{"Intel", "defined(__INTEL_COMPILER)", "__INTEL_COMPILER >= 1700", "(__INTEL_COMPILER / 100)", "(__INTEL_COMPILER / 10 % 10)", "__INTEL_COMPILER_UPDATE"},
		{"SunPro", "defined(__SUNPRO_CC)", "__SUNPRO_CC >= 0x5150", "(__SUNPRO_CC >> 12)", "((__SUNPRO_CC >> 8 & 15) * 10 + (__SUNPRO_CC >> 4 & 15))", "(__SUNPRO_CC & 15)"},
		{"AppleClang", "defined(__clang__) && defined(__apple_build_version__)", "__clang_major__ >= 8", "__clang_major__", "__clang_minor__", "__clang_patchlevel__"},
		{"Clang", "defined(__clang__)", "__clang_major__ * 100 + __clang_minor__ >= 304", "__clang_major__", "__clang_minor__", "__clang_patchlevel__"},
		{"GNU", "defined(__GNUC__)", "__GNUC__ >= 5", "__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"},
		{"MSVC", "defined(_MSC_VER)", "_MSC_VER >= 1911", "(_MSC_VER / 100)", "(_MSC_VER % 100)", "(_MSC_FULL_VER % 100000)"},
	}
}

// featureTest returns the preprocessor's test for a feature, given a complete compiler, or "" if there is no such feature.
func featureTest(feature string) string {
	for _, standard := range []struct{ name, prefix, test string }{
		{"C90", "c_", "1"},
		{"C99", "c_", "defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L"},
		{"C11", "c_", "defined(__STDC_VERSION__) && __STDC_VERSION__ >= 201112L"},
		{"CXX98", "cxx_", "1"},
		{"CXX11", "cxx_", "__cplusplus >= 201103L || defined(_MSVC_LANG)"},
		{"CXX14", "cxx_", "__cplusplus >= 201402L || defined(_MSVC_LANG)"},
	} {
		if slices.Contains(kit.Each(standard.prefix, toolchain.NamedFeatures(standard.name)), feature) {
			return standard.test
		}
	}
	return ""
}

// featureMacros returns the macros of a feature, without their prefix, as they are with it and without it.
func featureMacros(feature string) [][3]string {
	return map[string][][3]string{
		"c_restrict":            {{"RESTRICT", "restrict", ""}},
		"cxx_constexpr":         {{"CONSTEXPR", "constexpr", ""}},
		"cxx_deleted_functions": {{"DELETED_FUNCTION", "= delete", ""}},
		"cxx_extern_templates":  {{"EXTERN_TEMPLATE", "extern", ""}},
		"cxx_final":             {{"FINAL", "final", ""}},
		"cxx_noexcept":          {{"NOEXCEPT", "noexcept", ""}, {"NOEXCEPT_EXPR(X)", "noexcept(X)", ""}},
		"cxx_override":          {{"OVERRIDE", "override", ""}},
		"cxx_nullptr":           {{"NULLPTR", "nullptr", "{prefix}_OLD_NULLPTR"}},
		"cxx_alignas":           {{"ALIGNAS(X)", "alignas(X)", "__attribute__((__aligned__(X)))"}},
		"cxx_alignof":           {{"ALIGNOF(X)", "alignof(X)", "__alignof__(X)"}},
		"cxx_thread_local":      {{"THREAD_LOCAL", "thread_local", "__thread"}},
		"cxx_static_assert": {
			{"STATIC_ASSERT(X)", "static_assert(X, #X)", "extern char {prefix}_assertion[(X) ? 1 : -1]"},
			{"STATIC_ASSERT_MSG(X, MSG)", "static_assert(X, MSG)", "extern char {prefix}_assertion[(X) ? 1 : -1]"},
		},
		"cxx_attribute_deprecated": {
			{"DEPRECATED", "[[deprecated]]", "__attribute__((__deprecated__))"},
			{"DEPRECATED_MSG(MSG)", "[[deprecated(MSG)]]", "__attribute__((__deprecated__(MSG)))"},
		},
	}[feature]
}

// detectionHeader is one call of write_compiler_detection_header.
type detectionHeader struct {
	interp.Parsed
	prefix   string
	features []string // with the bare ones
}

func detectionModule(s *kit.Script) {
	s.Function("write_compiler_detection_header", 4, writeDetectionHeader)
}

func writeDetectionHeader(s *kit.Script, args []string) {
	h := detectionHeader{Parsed: interp.Keywords{
		Flags:  "ALLOW_UNKNOWN_COMPILERS ALLOW_UNKNOWN_COMPILER_VERSIONS",
		Single: "FILE PREFIX OUTPUT_FILES_VAR OUTPUT_DIR VERSION PROLOG EPILOG", Multi: "COMPILERS FEATURES BARE_FEATURES",
	}.Parse(args)}
	h.prefix = h.Value("PREFIX")
	h.features = distinct.Of(kit.Expand(slices.Concat(h.Values("FEATURES"), h.Values("BARE_FEATURES"))))
	if err := h.check(s); err != nil {
		s.Failf("write_compiler_detection_header: %w", err)
		return
	}
	h.features = slices.DeleteFunc(h.features, func(feature string) bool { return strings.Contains(feature, "_std_") })
	file := s.BinaryPath(h.Value("FILE"))
	var text strings.Builder
	fmt.Fprintf(&text, "/* Generated: the features of the compiler in use. */\n#ifndef %[1]s_COMPILER_DETECTION_H\n#define %[1]s_COMPILER_DETECTION_H\n%[2]s\n",
		strings.ToUpper(h.prefix), h.Value("PROLOG"))
	fmt.Fprintf(&text, "#ifdef __GNUC__\n#define %[1]s_OLD_NULLPTR __null\n#else\n#define %[1]s_OLD_NULLPTR 0\n#endif\n", h.prefix)
	text.WriteString(h.identities())
	var parts []string
	for _, compiler := range detectedCompilers() {
		if !slices.Contains(kit.Expand(h.Values("COMPILERS")), compiler.id) {
			continue
		}
		part := h.describe(compiler)
		if h.Has("OUTPUT_DIR") {
			name := path.Join(h.partsDir(s), h.prefix+"_COMPILER_INFO_"+compiler.id+".h")
			parts = append(parts, path.Join(path.Dir(file), name))
			s.Write(parts[len(parts)-1], part)
			part = "#include \"" + name + "\"\n"
		}
		fmt.Fprintf(&text, "#if %s_COMPILER_IS_%s\n%s#endif\n", h.prefix, compiler.id, part)
	}
	text.WriteString(h.refusal())
	for _, feature := range h.features {
		text.WriteString(h.define(feature))
	}
	s.Write(file, text.String()+h.Value("EPILOG")+"\n#endif\n")
	if h.Has("OUTPUT_FILES_VAR") {
		s.SetList(h.Value("OUTPUT_FILES_VAR"), parts)
	}
}

// partsDir returns the way from the folder of FILE to OUTPUT_DIR.
func (h detectionHeader) partsDir(s *kit.Script) string {
	return kit.Relative(path.Dir(s.BinaryPath(h.Value("FILE"))), s.BinaryPath(h.Value("OUTPUT_DIR")))
}

func (h detectionHeader) check(s *kit.Script) error {
	switch version := cmp.Or(h.Value("VERSION"), s.Get("CMAKE_MINIMUM_REQUIRED_VERSION")); {
	case h.Value("FILE") == "" || h.prefix == "":
		return errors.New("it needs a FILE and a PREFIX")
	case len(h.Rest) > 0:
		return fmt.Errorf("unknown argument %s", h.Rest[0])
	case value.CIdentifier(h.prefix) != h.prefix:
		return fmt.Errorf("the PREFIX %s is not a C identifier", h.prefix)
	case len(h.Values("COMPILERS")) == 0 || len(h.features) == 0:
		return errors.New("it needs COMPILERS and FEATURES")
	case value.CompareVersions(version, "3.1") < 0:
		return fmt.Errorf("the VERSION, or else the project's minimum one, must be 3.1 or later, not %q", version)
	case h.Has("OUTPUT_DIR") != h.Has("OUTPUT_FILES_VAR"):
		return errors.New("OUTPUT_DIR and OUTPUT_FILES_VAR go together")
	case h.Has("OUTPUT_DIR") && !filepath.IsLocal(h.partsDir(s)):
		return errors.New("OUTPUT_DIR must lie within the folder of FILE")
	}
	for _, id := range kit.Expand(h.Values("COMPILERS")) {
		if !slices.ContainsFunc(detectedCompilers(), func(known detectedCompiler) bool { return known.id == id }) {
			return fmt.Errorf("the compiler %s cannot be detected", id)
		}
	}
	for _, feature := range h.features {
		if featureTest(feature) == "" && !strings.Contains(feature, "_std_") {
			return fmt.Errorf("there is no compile feature %s", feature)
		}
	}
	return nil
}

// identities defines each <PREFIX>_COMPILER_IS_<id>, of which at most one is 1.
func (h detectionHeader) identities() string {
	var text strings.Builder
	earlier := ""
	for _, compiler := range detectedCompilers() {
		macro := h.prefix + "_COMPILER_IS_" + compiler.id
		fmt.Fprintf(&text, "#if (%s)%s\n#define %s 1\n#else\n#define %[3]s 0\n#endif\n", compiler.is, earlier, macro)
		earlier += " && !" + macro
	}
	return text.String()
}

func (h detectionHeader) describe(c detectedCompiler) string {
	return fmt.Sprintf("#define %[1]s_VERSION_MAJOR %[2]s\n#define %[1]s_VERSION_MINOR %[3]s\n#define %[1]s_VERSION_PATCH %[4]s\n"+
		"#if %[5]s\n#define %[1]s_VERSION_KNOWN\n#endif\n", h.prefix+"_COMPILER", c.major, c.minor, c.patch, c.complete)
}

func (h detectionHeader) refusal() string {
	text := ""
	if !h.Has("ALLOW_UNKNOWN_COMPILERS") {
		text += "#ifndef {}_MAJOR\n#error This compiler is not supported\n#endif\n"
	}
	if !h.Has("ALLOW_UNKNOWN_COMPILER_VERSIONS") {
		text += "#if defined({}_MAJOR) && !defined({}_KNOWN)\n#error This version of the compiler is not supported\n#endif\n"
	}
	return strings.ReplaceAll(text, "{}", h.prefix+"_COMPILER_VERSION")
}

// define gives a feature its macros, in the language that it belongs to.
func (h detectionHeader) define(feature string) string {
	language, macro := "#ifndef __cplusplus", h.prefix+"_COMPILER_"+strings.ToUpper(feature)
	if strings.HasPrefix(feature, "cxx_") {
		language = "#ifdef __cplusplus"
	}
	with, without := "#define "+macro+" 1\n", "#define "+macro+" 0\n"
	for _, row := range featureMacros(feature) {
		// A project may define one itself, as to be spared its own deprecation warnings.
		name, _, _ := strings.Cut(row[0], "(")
		const unlessDefined = "#ifndef %[1]s_%[2]s\n#define %[1]s_%[3]s %[4]s\n#endif\n"
		with += fmt.Sprintf(unlessDefined, h.prefix, name, row[0], row[1])
		fallback := strings.ReplaceAll(row[2], "{prefix}", h.prefix)
		without += fmt.Sprintf(unlessDefined, h.prefix, name, row[0], fallback)
		if slices.Contains(kit.Expand(h.Values("BARE_FEATURES")), feature) && name == strings.ToUpper(row[1]) {
			bare := "#define " + row[1] + " " + fallback + "\n"
			without += bare
			// As under CMake, a feature that is only among the bare ones counts as missing everywhere.
			if !slices.Contains(kit.Expand(h.Values("FEATURES")), feature) {
				with += bare
			}
		}
	}
	return fmt.Sprintf("%s\n#if defined(%s_COMPILER_VERSION_KNOWN) && (%s)\n%s#else\n%s#endif\n#endif\n", language, h.prefix, featureTest(feature), with, without)
}
