package finders

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

// findPartOfLibc finds a library that some C libraries include.
func findPartOfLibc(s *kit.Script, name, header, files, call string) {
	builtIn := name + "_IS_BUILT_IN"
	if !s.Defined(name+"_INCLUDE_DIR") && !s.Defined(name+"_LIBRARY") {
		links(s, builtIn, "#include <"+header+">\nint main(void) { return "+call+" == 0; }\n")
	}
	target := kit.Imported{Name: name + "::" + name}
	verdict := kit.Verdict{Name: name, Required: []string{builtIn}}
	if !s.Truthy(builtIn) {
		target.Includes, target.Links = s.FindPath(name+"_INCLUDE_DIR", header), s.FindLibrary(name+"_LIBRARY", files, "NAMES_PER_DIR")
		verdict.Required = []string{name + "_LIBRARY", name + "_INCLUDE_DIR"}
	}
	if s.Conclude(verdict) {
		s.Set(name+"_INCLUDE_DIRS", target.Includes)
		s.Set(name+"_LIBRARIES", target.Links)
		s.Import(target)
	}
}

func findIconv(s *kit.Script) {
	findPartOfLibc(s, "Iconv", "iconv.h", "iconv libiconv", `iconv_open("", "")`)
}

func findIntl(s *kit.Script) { findPartOfLibc(s, "Intl", "libintl.h", "intl libintl", `gettext("")`) }

func findBacktrace(s *kit.Script) {
	s.SetCache("Backtrace_HEADER", "execinfo.h", "STRING", "The header that declares backtrace(3)", false)
	include := s.FindPath("Backtrace_INCLUDE_DIR", s.Get("Backtrace_HEADER"))
	required := []string{"Backtrace_INCLUDE_DIR"}
	if hasFunction(s, "Backtrace_IS_BUILT_IN", "backtrace") {
		s.SetCache("Backtrace_LIBRARY", "", "FILEPATH", "The library of backtrace(3); empty when that is the C library", false)
	} else {
		s.FindLibrary("Backtrace_LIBRARY", "execinfo")
		required = append(required, "Backtrace_LIBRARY")
	}
	s.Set("Backtrace_INCLUDE_DIRS", s.Get("Backtrace_INCLUDE_DIR"))
	s.Set("Backtrace_LIBRARIES", s.Get("Backtrace_LIBRARY"))
	if s.Conclude(kit.Verdict{Name: "Backtrace", Required: required}) {
		s.Import(kit.Imported{Name: "Backtrace::Backtrace", Includes: include, Links: s.Get("Backtrace_LIBRARY")})
	}
}

func findCurses(s *kit.Script) {
	wide := ""
	if s.Truthy("CURSES_NEED_WIDE") {
		wide = "w"
	}
	plain, ncurses := s.FindLibrary("CURSES_CURSES_LIBRARY", "curses"), s.FindLibrary("CURSES_NCURSES_LIBRARY", "ncurses"+wide)
	s.Set("CURSES_LIBRARY", s.Get("CURSES_CURSES_LIBRARY"))
	headers, extra := "curses.h", ""
	if ncurses != "" && (plain == "" || wide != "" || s.Truthy("CURSES_NEED_NCURSES")) {
		s.Set("CURSES_LIBRARY", ncurses)
		headers = "ncurses" + wide + "/ncurses.h ncurses" + wide + "/curses.h ncurses.h curses.h"
		if !hasFunction(s, "CURSES_NCURSES_HAS_CBREAK", "cbreak", ncurses) {
			extra = s.FindLibrary("CURSES_EXTRA_LIBRARY", "tinfo"+wide+" tinfo", "HINTS", path.Dir(ncurses))
		}
	}
	include := s.FindPath("CURSES_INCLUDE_PATH", headers)
	for _, header := range []string{"curses.h", "ncurses.h", "ncurses/ncurses.h", "ncurses/curses.h"} {
		variable := "CURSES_HAVE_" + strings.ToUpper(strings.NewReplacer("/", "_", ".", "_").Replace(header))
		s.Set(variable, variable+"-NOTFOUND")
		if file := include + "/" + strings.Replace(header, "ncurses/", "ncurses"+wide+"/", 1); s.Exists(file) {
			s.Set(variable, file)
		}
	}
	s.SetList("CURSES_LIBRARIES", s.Get("CURSES_LIBRARY"), extra, s.FindLibrary("CURSES_FORM_LIBRARY", "form"+wide))
	flags := pkgConfigHints(s, "NCURSES", "ncurses"+wide).others
	s.SetList("CURSES_CFLAGS", slices.DeleteFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-Wl,") }))
	s.Set("CURSES_INCLUDE_DIRS", s.Get("CURSES_INCLUDE_PATH"))
	s.Set("CURSES_INCLUDE_DIR", s.Get("CURSES_INCLUDE_PATH"))
	s.Conclude(kit.Verdict{Name: "Curses", Required: []string{"CURSES_LIBRARY", "CURSES_INCLUDE_PATH"}})
}
