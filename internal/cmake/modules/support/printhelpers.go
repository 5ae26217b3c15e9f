package support

import (
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

func printHelpersModule(s *kit.Script) {
	s.Function("cmake_print_properties", 0, printProperties)
	s.Function("cmake_print_variables", 0, func(s *kit.Script, args []string) {
		var shown []string
		for _, name := range kit.Expand(args) {
			shown = append(shown, name+`="`+s.Get(name)+`"`)
		}
		s.Status("%s", strings.Join(shown, " ; "))
	})
}

func printProperties(s *kit.Script, args []string) {
	args = kit.Expand(args)
	at := slices.Index(args, "PROPERTIES") // what follows may be named like a keyword, as SOURCES is
	parsed := s.Parse("cmake_print_properties", interp.Keywords{Multi: "TARGETS SOURCES DIRECTORIES TESTS CACHE_ENTRIES"}, args[:max(at, 0)])
	var scopes, items []string
	for keyword, scope := range map[string]string{
		"TARGETS": "TARGET", "SOURCES": "SOURCE", "DIRECTORIES": "DIRECTORY", "TESTS": "TEST", "CACHE_ENTRIES": "CACHE",
	} {
		if parsed.Has(keyword) {
			scopes, items = append(scopes, scope), parsed.Values(keyword)
		}
	}
	if len(scopes) != 1 || at+1 == len(args) {
		s.Failf("cmake_print_properties needs PROPERTIES and one of TARGETS, SOURCES, DIRECTORIES, TESTS and CACHE_ENTRIES")
		return
	}
	scope := scopes[0]
	var text strings.Builder
	for _, item := range items {
		if scope == "TARGET" && !s.HasTarget(item) {
			fmt.Fprintf(&text, "\n No such TARGET %q !\n\n", item)
			continue
		}
		fmt.Fprintf(&text, " Properties for %s %s:\n", scope, item)
		for _, property := range args[at+1:] {
			shown := "<NOTFOUND>"
			if s.Query("get_property", kit.Answer, scope, item, "PROPERTY", property, "SET") == "1" {
				shown = `"` + s.Query("get_property", kit.Answer, scope, item, "PROPERTY", property) + `"`
			}
			fmt.Fprintf(&text, "   %s.%s = %s\n", item, property, shown)
		}
	}
	s.Status("\n%s", text.String())
}
