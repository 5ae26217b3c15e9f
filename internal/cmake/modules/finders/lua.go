package finders

import (
	"cmp"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

func findLua(s *kit.Script) {
	var folders, files []string
	known, wanted := strings.Fields("5.4 5.3 5.2 5.1 5.0"), majorMinor(s.Get("Lua_FIND_VERSION"))
	if wanted > known[0] {
		known = []string{wanted}
	}
	for _, series := range known {
		if wanted != "" && (series < wanted || series > wanted && s.Truthy("Lua_FIND_VERSION_EXACT")) {
			continue
		}
		folders = append(folders, luaNames(series)...)
	}
	folders = append(folders, "lua")
	if suitable, _ := s.CheckVersion("Lua", luaVersion(s, s.Found("LUA_INCLUDE_DIR")), true); !suitable {
		s.Unset("LUA_INCLUDE_DIR")
		s.UnsetCache("LUA_INCLUDE_DIR")
	}
	include := s.FindPath("LUA_INCLUDE_DIR", "lua.h", "HINTS", "ENV", "LUA_DIR", "PATH_SUFFIXES", folders, kit.Each("include/", folders), "include")
	version := luaVersion(s, include)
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

func luaVersion(s *kit.Script, include string) string {
	return cmp.Or(headerVersion(s, include, "lua.h", "LUA_VERSION_MAJOR LUA_VERSION_MINOR LUA_VERSION_RELEASE"),
		kit.Capture(s.Read(include+"/lua.h"), `LUA_RELEASE\s+"Lua ([0-9.]+)`))
}

// luaNames returns the ways in which systems name one series' folder and library.
func luaNames(series string) []string {
	return []string{"lua" + strings.ReplaceAll(series, ".", ""), "lua" + series, "lua-" + series}
}
