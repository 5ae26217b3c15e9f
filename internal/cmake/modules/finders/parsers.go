package finders

import (
	"cmp"
	"path"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

func findBison(s *kit.Script) {
	program{
		name: "BISON", variable: "BISON_EXECUTABLE", files: "bison win-bison win_bison",
		versionVariable: "BISON_VERSION", versionFlag: "--version", versionPattern: `([0-9]+\.[0-9.]+)`,
	}.find(s)
	if s.Truthy("BISON_EXECUTABLE") {
		s.Function("bison_target", 3, bisonTarget)
	}
}

// generatorDir is where bison and flex run: the source folder, until a policy moved it to the binary folder.
func generatorDir(s *kit.Script, policyIsNew bool) string {
	if policyIsNew {
		return s.BinaryPath(".")
	}
	return s.SourcePath(".")
}

func bisonTarget(s *kit.Script, args []string) {
	prefix, input, source := "BISON_"+args[0]+"_", args[1], args[2]
	parsed := s.Parse("bison_target", interp.Keywords{Single: "COMPILE_FLAGS DEFINES_FILE REPORT_FILE", Multi: "VERBOSE"}, args[3:])
	extension := path.Ext(source)
	stem := strings.TrimSuffix(source, extension)
	header := cmp.Or(parsed.Value("DEFINES_FILE"), stem+strings.ReplaceAll(extension, "c", "h"))
	flags, outputs := strings.Fields(parsed.Value("COMPILE_FLAGS")), []string{source, header}
	if parsed.Has("DEFINES_FILE") {
		flags = append(flags, "--defines="+header)
	} else {
		flags = append(flags, "-d")
	}
	if parsed.Has("VERBOSE") || parsed.Has("REPORT_FILE") {
		report := cmp.Or(parsed.Value("REPORT_FILE"), parsed.Value("VERBOSE"), stem+".output")
		flags, outputs = append(flags, "--verbose", "--report-file="+report), append(outputs, report)
	}
	s.Run("add_custom_command", "OUTPUT", outputs, "COMMAND", s.Get("BISON_EXECUTABLE"), flags, "-o", source, s.SourcePath(input),
		"DEPENDS", s.SourcePath(input), "WORKING_DIRECTORY", generatorDir(s, s.Policies().IsNew(88)), "VERBATIM",
		"COMMENT", "Generating the parser "+args[0])
	s.SetBool(prefix+"DEFINED", true)
	s.Set(prefix+"INPUT", input)
	s.Set(prefix+"OUTPUT_SOURCE", source)
	s.Set(prefix+"OUTPUT_HEADER", header)
	s.SetList(prefix+"OUTPUTS", outputs)
	s.SetList(prefix+"COMPILE_FLAGS", flags)
}

func findFlex(s *kit.Script) {
	s.FindLibrary("FL_LIBRARY", "fl")
	s.FindPath("FLEX_INCLUDE_DIR", "FlexLexer.h")
	s.Set("FLEX_LIBRARIES", s.Get("FL_LIBRARY"))
	s.Set("FLEX_INCLUDE_DIRS", s.Get("FLEX_INCLUDE_DIR"))
	program{
		name: "FLEX", variable: "FLEX_EXECUTABLE", files: "flex win-flex win_flex",
		versionVariable: "FLEX_VERSION", versionFlag: "--version", versionPattern: `([0-9]+\.[0-9.]+)`,
	}.find(s)
	if !s.Truthy("FLEX_EXECUTABLE") {
		return
	}
	s.Function("flex_target", 3, flexTarget)
	s.Function("add_flex_bison_dependency", 2, func(s *kit.Script, args []string) {
		scanner, header := s.List("FLEX_"+args[0]+"_OUTPUTS"), s.Get("BISON_"+args[1]+"_OUTPUT_HEADER")
		if len(scanner) == 0 || header == "" {
			s.Failf("add_flex_bison_dependency needs the flex target %s and the bison target %s", args[0], args[1])
		}
		s.Run("set_source_files_properties", scanner, "PROPERTIES", "OBJECT_DEPENDS", header)
	})
}

func flexTarget(s *kit.Script, args []string) {
	prefix, input := "FLEX_"+args[0]+"_", args[1]
	parsed := s.Parse("flex_target", interp.Keywords{Single: "COMPILE_FLAGS DEFINES_FILE"}, args[3:])
	folder := generatorDir(s, s.Policies().IsNew(98))
	place := func(file string) string {
		if paths.IsAbs(file) || !s.Policies().IsNew(98) {
			return file
		}
		return path.Join(folder, file)
	}
	flags, outputs, header := strings.Fields(parsed.Value("COMPILE_FLAGS")), []string{place(args[2])}, ""
	if parsed.Has("DEFINES_FILE") {
		header = place(parsed.Value("DEFINES_FILE"))
		flags, outputs = append(flags, "--header-file="+header), append(outputs, header)
	}
	s.Run("add_custom_command", "OUTPUT", outputs, "COMMAND", s.Get("FLEX_EXECUTABLE"), flags, "-o"+outputs[0], s.SourcePath(input),
		"DEPENDS", s.SourcePath(input), "WORKING_DIRECTORY", folder, "VERBATIM", "COMMENT", "Generating the scanner "+args[0])
	s.SetBool(prefix+"DEFINED", true)
	s.Set(prefix+"INPUT", input)
	s.Set(prefix+"OUTPUT_HEADER", header)
	s.SetList(prefix+"OUTPUTS", outputs)
	s.SetList(prefix+"COMPILE_FLAGS", flags)
}
