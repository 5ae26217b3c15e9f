package finders

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

func findLua(s *kit.Script) {
	var folders, files []string
	for series := range strings.FieldsSeq("5.4 5.3 5.2 5.1 5.0") {
		if wanted := majorMinor(s.Get("Lua_FIND_VERSION")); wanted != "" && (series < wanted || series > wanted && s.Truthy("Lua_FIND_VERSION_EXACT")) {
			continue
		}
		folders = append(folders, luaNames(series)...)
	}
	include := s.FindPath("LUA_INCLUDE_DIR", "lua.h", "HINTS", "ENV", "LUA_DIR", "PATH_SUFFIXES", folders, "lua", "include")
	version := headerVersion(s, include, "lua.h", "LUA_VERSION_MAJOR LUA_VERSION_MINOR LUA_VERSION_RELEASE")
	if version == "" {
		version = kit.Capture(s.Read(include+"/lua.h"), `LUA_RELEASE\s+"Lua ([0-9.]+)`)
	}
	if version != "" {
		s.Set("LUA_VERSION_STRING", version)
		s.SetVersionParts("LUA_VERSION", version)
		files = luaNames(majorMinor(version))
	}
	if file := s.FindLibrary("LUA_LIBRARY", strings.Join(append(files, "lua"), " "), "NAMES_PER_DIR", "HINTS", "ENV", "LUA_DIR", "PATH_SUFFIXES", "lib"); file != "" {
		s.Set("LUA_LIBRARIES", file)
		if s.Truthy("UNIX") && !s.Truthy("APPLE") {
			s.SetList("LUA_LIBRARIES", file, s.FindLibrary("LUA_MATH_LIBRARY", "m"))
		}
	}
	s.Conclude(kit.Verdict{Name: "Lua", Required: []string{"LUA_LIBRARIES", "LUA_INCLUDE_DIR"}, Version: version})
}

// luaNames returns the ways in which systems name one series' folder and library.
func luaNames(series string) []string {
	return []string{"lua" + strings.ReplaceAll(series, ".", ""), "lua" + series, "lua-" + series}
}
