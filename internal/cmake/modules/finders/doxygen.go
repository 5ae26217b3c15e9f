package finders

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/syntax"
)

func findDoxygen(s *kit.Script) {
	components := s.List("Doxygen_FIND_COMPONENTS")
	if len(components) == 0 && !s.Truthy("DOXYGEN_SKIP_DOT") {
		components = []string{"dot"}
	}
	components = distinct.Of(slices.Insert(components, 0, "doxygen"))
	s.SetList("Doxygen_FIND_COMPONENTS", components)
	s.SetBool("Doxygen_FIND_REQUIRED_doxygen", true)
	for _, tool := range components {
		variable := "DOXYGEN_" + strings.ToUpper(tool) + "_EXECUTABLE"
		if tool == "doxygen" {
			variable = "DOXYGEN_EXECUTABLE"
		}
		program := s.FindProgram(variable, tool)
		s.SetBool("Doxygen_"+tool+"_FOUND", program != "")
		s.ImportProgram("Doxygen::"+tool, program)
	}
	if doxygen := s.Found("DOXYGEN_EXECUTABLE"); doxygen != "" {
		s.Set("DOXYGEN_VERSION", kit.Capture(s.Describe(doxygen, "--version").Stdout, `^(\S*)`))
		writeDoxyfileTemplate(s, doxygen)
	}
	found := s.Conclude(kit.Verdict{
		Name: "Doxygen", Required: []string{"DOXYGEN_EXECUTABLE"}, Version: s.Get("DOXYGEN_VERSION"), Components: true,
		Hint: "install doxygen, or put it on PATH",
	})
	// These are YES or NO so that they can stand in a Doxyfile.
	s.Set("DOXYGEN_FOUND", yesNo(found))
	s.Set("DOXYGEN_DOT_FOUND", yesNo(s.Truthy("Doxygen_dot_FOUND")))
	s.Set("DOXYGEN", s.Get("DOXYGEN_EXECUTABLE"))
	s.Set("DOT", s.Get("DOXYGEN_DOT_EXECUTABLE"))
	if dot := s.Found("DOXYGEN_DOT_EXECUTABLE"); dot != "" {
		s.Set("DOXYGEN_DOT_PATH", path.Dir(dot))
	}
	s.Function("doxygen_add_docs", 1, doxygenAddDocs)
}

// writeDoxyfileTemplate leaves two files that the manual does not name and projects use nonetheless:
// a Doxyfile for configure_file, and a script that gives each of its variables Doxygen's default.
func writeDoxyfileTemplate(s *kit.Script, doxygen string) {
	var template, defaults strings.Builder
	word := regexp.MustCompile(`"[^"]*"|\S+`)
	joinLines := strings.NewReplacer("\\\r\n", " ", "\\\n", " ")
	for line := range strings.Lines(joinLines.Replace(s.Describe(doxygen, "-s", "-g", "-").Stdout)) {
		tag, text, isSetting := strings.Cut(line, "=")
		if tag = strings.TrimSpace(tag); !isSetting || strings.HasPrefix(tag, "#") {
			continue
		}
		fmt.Fprintf(&template, "%s = @DOXYGEN_%[1]s@\n", tag)
		if words := word.FindAllString(text, -1); len(words) > 0 {
			for i := range words {
				words[i] = strings.Trim(words[i], `"`)
			}
			fmt.Fprintf(&defaults, "if(NOT DEFINED DOXYGEN_%s)\n  set(DOXYGEN_%[1]s %s)\nendif()\n", tag, syntax.Quote(words...))
		}
	}
	s.Write(s.Project.BinaryDir+"/CMakeDoxyfile.in", template.String())
	s.Write(s.Project.BinaryDir+"/CMakeDoxygenDefaults.cmake", defaults.String())
}

func yesNo(on bool) string {
	if on {
		return "YES"
	}
	return "NO"
}

func doxygenAddDocs(s *kit.Script, args []string) {
	target := args[0]
	parsed := interp.Keywords{Flags: "ALL USE_STAMP_FILE", Single: "WORKING_DIRECTORY COMMENT CONFIG_FILE"}.Parse(kit.Expand(args[1:]))
	if !s.HasTarget("Doxygen::doxygen") {
		s.Failf("doxygen_add_docs needs Doxygen, which was not found")
	}
	config := s.BinaryPath("Doxyfile." + target)
	if parsed.Has("CONFIG_FILE") {
		config = s.SourcePath(parsed.Value("CONFIG_FILE"))
	} else {
		s.Write(config, doxyfile(s, parsed.Rest))
	}
	steps := kit.Words("COMMAND", s.Get("CMAKE_COMMAND"), "-E", "make_directory", s.BinaryPath(s.Get("DOXYGEN_OUTPUT_DIRECTORY")),
		"COMMAND", s.Get("DOXYGEN_EXECUTABLE"), config)
	settings := kit.Words("WORKING_DIRECTORY", s.SourcePath(parsed.Value("WORKING_DIRECTORY")), "VERBATIM",
		"COMMENT", cmp.Or(parsed.Value("COMMENT"), "Generate API documentation for "+target), "DEPENDS", config)
	head := []string{target}
	if parsed.Has("ALL") {
		head = append(head, "ALL")
	}
	if !parsed.Has("USE_STAMP_FILE") {
		s.Run("add_custom_target", head, steps, settings)
		return
	}
	stamp := s.BinaryPath(target + ".stamp")
	s.Run("add_custom_command", "OUTPUT", stamp, steps, "COMMAND", s.Get("CMAKE_COMMAND"), "-E", "touch", stamp, settings, parsed.Rest)
	s.Run("add_custom_target", head, "DEPENDS", stamp)
}

// doxyfile returns a configuration made of the documented defaults and every DOXYGEN_<tag> variable.
func doxyfile(s *kit.Script, inputs []string) string {
	var text strings.Builder
	s.Scoped(func() {
		for tag, fallback := range map[string]string{
			"HAVE_DOT": yesNo(s.HasTarget("Doxygen::dot")), "DOT_MULTI_TARGETS": "YES", "GENERATE_LATEX": "NO", "RECURSIVE": "YES",
			"PROJECT_NAME": s.Get("PROJECT_NAME"), "PROJECT_NUMBER": s.Get("PROJECT_VERSION"), "PROJECT_BRIEF": s.Get("PROJECT_DESCRIPTION"),
		} {
			if !s.Defined("DOXYGEN_" + tag) {
				s.Set("DOXYGEN_"+tag, fallback)
			}
		}
		s.SetList("DOXYGEN_INPUT", inputs)
		s.Set("DOXYGEN_OUTPUT_DIRECTORY", s.BinaryPath(s.Get("DOXYGEN_OUTPUT_DIRECTORY")))
		s.SetList("DOXYGEN_EXCLUDE_PATTERNS", s.Get("DOXYGEN_EXCLUDE_PATTERNS"),
			"*/.git/*;*/.svn/*;*/.hg/*;*/CMakeFiles/*;*/_CPack_Packages/*;DartConfiguration.tcl;CMakeLists.txt;CMakeCache.txt")
		for _, name := range distinct.Of(append(s.VariableNames(), s.Project.Cache.Names()...)) {
			tag, isTag := strings.CutPrefix(name, "DOXYGEN_")
			if !isTag || strings.HasSuffix(tag, "EXECUTABLE") || strings.HasSuffix(tag, "FOUND") ||
				slices.Contains([]string{"VERSION", "VERBATIM_VARS", "SKIP_DOT"}, tag) {
				continue
			}
			text.WriteString(tag + " =")
			for _, word := range s.List(name) {
				if strings.Contains(word, " ") && !slices.Contains(s.List("DOXYGEN_VERBATIM_VARS"), name) {
					word = `"` + word + `"`
				}
				text.WriteString(" " + word)
			}
			text.WriteString("\n")
		}
	})
	return text.String()
}
