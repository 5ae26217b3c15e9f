// Package externaldata holds the module ExternalData. A source tree stands in for a
// large file with a content link, such as image.png.sha256, which holds the file's
// hash. The build then fetches the file by that hash.
package externaldata

import (
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/syntax"
	"ortbuild/internal/cmake/value"
)

// The script of each fetch includes this module and calls this command.
const (
	fetchModule  = "OrtbuildExternalDataFetch"
	fetchCommand = "ortbuild_fetch_external_data"
)

// Register adds this package's part to a library.
func Register(lib *interp.Library) {
	lib.Modules["ExternalData"] = kit.Module(func(s *kit.Script) {
		s.Function("ExternalData_Expand_Arguments", 2, func(s *kit.Script, args []string) {
			s.Set(args[1], value.Join(expand(s, args[0], args[2:])))
		})
		s.Function("ExternalData_Add_Test", 1, func(s *kit.Script, args []string) {
			s.Run("add_test", kit.Expand(expand(s, args[0], args[1:])))
		})
		s.Function("ExternalData_Add_Target", 1, addTarget)
	})
	lib.Modules[fetchModule] = kit.Module(func(s *kit.Script) { s.Function(fetchCommand, 3, fetch) })
}

// need is one file that a target puts in the build folder.
type need struct {
	output string
	// source is the file's path in the source tree, where there is either the file itself or its content links.
	source string
	// algorithms names those of its content links.
	algorithms []string
}

// needs holds what each target must make, by the target's name.
type needs map[string][]need

func record(s *kit.Script, target string, files []need) {
	all := interp.MapState[needs](s.Interp)
	all[target] = append(all[target], files...)
}

// ruled holds a directory's folder and a file for each rule so far. Targets there that need one file share its rule.
type ruled map[[2]string]bool

// linkExtension returns the extension of an algorithm's content links.
func linkExtension(algorithm string) string {
	return "." + strings.ReplaceAll(strings.ToLower(algorithm), "_", "-")
}

func addTarget(s *kit.Script, args []string) {
	target := args[0]
	if parsed := (interp.Keywords{Single: "SHOW_PROGRESS"}).Parse(args[1:]); len(parsed.Rest) > 0 {
		s.AuthorWarnf("ExternalData_Add_Target ignores %s", strings.Join(parsed.Rest, " "))
	}
	if !s.Truthy("ExternalData_URL_TEMPLATES") && !s.Truthy("ExternalData_OBJECT_STORES") {
		s.Failf("ExternalData needs ExternalData_URL_TEMPLATES or ExternalData_OBJECT_STORES")
	}
	checkTemplates(s)
	script := s.BinaryPath("CMakeFiles/" + target + "-fetch.cmake")
	s.Write(script, fetchScript(s))
	var outputs []string
	rules := interp.MapState[ruled](s.Interp)
	for _, file := range interp.MapState[needs](s.Interp)[target] {
		outputs = append(outputs, file.output)
		rule := [2]string{s.BinaryPath("."), file.output}
		if rules[rule] {
			continue
		}
		rules[rule] = true
		inputs := []string{file.source}
		if len(file.algorithms) > 0 {
			inputs = nil
			for _, algorithm := range file.algorithms {
				inputs = append(inputs, file.source+linkExtension(algorithm))
			}
		}
		s.Run("add_custom_command", "OUTPUT", file.output, "DEPENDS", inputs, script, "VERBATIM",
			"COMMAND", s.Get("CMAKE_COMMAND"), "-Doutput="+file.output, "-Dsource="+file.source,
			"-Dalgorithms="+strings.Join(file.algorithms, ","), "-P", script)
	}
	s.Run("add_custom_target", target, "ALL", "DEPENDS", outputs)
}

// fetchScript returns the code that makes one file, with the module's settings as they are now.
func fetchScript(s *kit.Script) string {
	var code strings.Builder
	if !s.Truthy("ExternalData_OBJECT_STORES") {
		fmt.Fprintf(&code, "set(ExternalData_OBJECT_STORES %s)\n", syntax.Quote(s.Project.BinaryDir+"/ExternalData/Objects"))
	}
	names := slices.Concat(s.VariableNames(), s.Project.Cache.Names())
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if strings.HasPrefix(name, "ExternalData_") && s.Get(name) != "" {
			fmt.Fprintf(&code, "set(%s %s)\n", syntax.Quote(name), syntax.Quote(s.Get(name)))
		}
	}
	fmt.Fprintf(&code, "include(%s)\n%s(\"${output}\" \"${source}\" \"${algorithms}\")\n", fetchModule, fetchCommand)
	return code.String()
}
