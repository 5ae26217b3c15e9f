package support

import (
	"cmp"
	"slices"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/modules/kit"
)

// lastPrefix remembers the prefix that the default library folder was chosen for.
const lastPrefix = "_GNUInstallDirs_LAST_CMAKE_INSTALL_PREFIX"

func installDirsModule(s *kit.Script) {
	prefix := s.Get("CMAKE_INSTALL_PREFIX")
	libraries := defaultLibraryDir(s, prefix)
	if before, known := s.Lookup(lastPrefix); known && before != prefix {
		if entry := s.Project.Cache["CMAKE_INSTALL_LIBDIR"]; entry != nil && entry.Value == defaultLibraryDir(s, before) {
			entry.Value = libraries
		}
	}
	s.SetCache(lastPrefix, prefix, "INTERNAL", "The install prefix of the last run", true)

	// A folder with a base follows that base unless it is set, so its cache entry stays empty.
	dirs := []struct{ name, base, path, help string }{
		{"BINDIR", "", "bin", "Programs"},
		{"SBINDIR", "", "sbin", "Programs for administrators"},
		{"LIBEXECDIR", "", "libexec", "Programs that other programs run"},
		{"SYSCONFDIR", "", "etc", "Configuration of one machine"},
		{"SHAREDSTATEDIR", "", "com", "Changing data that machines share"},
		{"LOCALSTATEDIR", "", "var", "Changing data of one machine"},
		{"LIBDIR", "", libraries, "Libraries"},
		{"INCLUDEDIR", "", "include", "Headers"},
		{"OLDINCLUDEDIR", "", "/usr/include", "Headers for compilers other than GCC"},
		{"DATAROOTDIR", "", "share", "Root of the read-only data"},
		{"DATADIR", "DATAROOTDIR", "", "Read-only data"},
		{"INFODIR", "DATAROOTDIR", "/info", "Info pages"},
		{"LOCALEDIR", "DATAROOTDIR", "/locale", "Translations"},
		{"MANDIR", "DATAROOTDIR", "/man", "Manual pages"},
		{"DOCDIR", "DATAROOTDIR", "/doc/" + s.Get("PROJECT_NAME"), "Documentation"},
		{"RUNSTATEDIR", "LOCALSTATEDIR", "/run", "Data of running programs"},
	}
	for _, dir := range dirs {
		variable := "CMAKE_INSTALL_" + dir.name
		switch entry := s.Project.Cache[variable]; {
		case dir.base != "" && !s.Truthy(variable):
			s.SetCache(variable, "", "PATH", dir.help, false)
			s.Set(variable, s.Get("CMAKE_INSTALL_"+dir.base)+dir.path)
		case !s.Defined(variable):
			s.SetCache(variable, dir.path, "PATH", dir.help, false)
		case entry.HasValue() && entry.Type == "UNINITIALIZED":
			entry.Type, entry.Help = "PATH", dir.help // not through set(CACHE), which would make it absolute
		}
		s.Advance(variable)
	}
	for _, dir := range dirs {
		absoluteInstallDir(s, []string{"CMAKE_INSTALL_FULL_" + dir.name, "CMAKE_INSTALL_" + dir.name, dir.name})
	}
	s.Function("GNUInstallDirs_get_absolute_install_dir", 2, absoluteInstallDir)
}

func defaultLibraryDir(s *kit.Script, prefix string) string {
	system := s.Get("CMAKE_SYSTEM_NAME")
	if system != "Linux" && system != "GNU" && !strings.HasPrefix(system, "kFreeBSD") || s.Truthy("CMAKE_CROSSCOMPILING") {
		return "lib"
	}
	if conda := s.Env("CONDA_PREFIX"); conda != "" && conda == prefix || s.Env("CONDA_BUILD") != "" && s.Env("PREFIX") == prefix {
		return "lib"
	}
	switch arch := s.Get("CMAKE_LIBRARY_ARCHITECTURE"); {
	case s.Exists("/etc/debian_version"):
		if arch != "" && strings.TrimSuffix(prefix, "/") == "/usr" {
			return "lib/" + arch
		}
	case s.Exists("/etc/alpine-release"), s.Exists("/etc/arch-release"):
	case s.Get("CMAKE_SIZEOF_VOID_P") == "8":
		return "lib64"
	}
	return "lib"
}

func absoluteInstallDir(s *kit.Script, args []string) {
	result, variable, kind := args[0], args[1], s.Get("dir")
	if len(args) > 2 {
		kind = cmp.Or(args[2], kind)
	}
	dir, prefix := s.Get(variable), s.Get("CMAKE_INSTALL_PREFIX")
	machineWide := slices.Contains([]string{"SYSCONFDIR", "LOCALSTATEDIR", "RUNSTATEDIR"}, kind)
	switch {
	case paths.IsAbs(dir):
	case prefix == "/":
		if !machineWide && !strings.HasPrefix(dir, "usr/") {
			dir = "usr/" + dir
			s.Set(variable, dir)
		}
		dir = "/" + dir
	case machineWide && strings.TrimSuffix(prefix, "/") == "/usr":
		dir = "/" + dir
	case machineWide && strings.HasPrefix(prefix, "/opt/") && !strings.HasPrefix(prefix, "/opt/homebrew/"):
		dir = "/" + dir + prefix
	default:
		dir = prefix + "/" + dir
	}
	s.Set(result, dir)
}
