package languages

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/vars"
)

// scope shows an interpreter to the toolchain and platforms packages.
type scope struct{ *interp.Interp }

var _ vars.Scope = scope{}

func (s scope) Declare(name, text, entryType, help string) {
	s.SetCache(name, text, entryType, help, false)
	if entryType != "INTERNAL" {
		s.Project.Cache[name].Props.Set("ADVANCED", "1", nil)
	}
}

func (s scope) SetGlobalProperty(name, text string) { s.Project.Props.Set(name, text, s.Origin()) }

func (s scope) PolicyIsNew(number uint8) bool { return s.Policies().IsNew(model.Policy(number)) }

func (s scope) Getenv(name string) string {
	text, _ := s.Host.LookupEnv(name)
	return text
}

func (s scope) RealPath(path string) string { return s.Host.RealPath(path) }

func (s scope) FindProgram(names []string, hints ...string) string {
	folders := slices.Concat(hints, filepath.SplitList(s.Getenv("PATH")))
	if runtime.GOOS != "windows" {
		folders = append(folders, "/usr/local/bin", "/usr/bin", "/bin")
	}
	for _, name := range names {
		if strings.Contains(name, "/") {
			if found := s.program(cmpath.Collapse(name, s.Host.WorkDir())); found != "" {
				return found
			}
			continue
		}
		for _, folder := range folders {
			if found := s.program(cmpath.Collapse(cmpath.Generic(folder)+"/"+name, s.Host.WorkDir())); found != "" {
				return found
			}
		}
	}
	return ""
}

// program returns the file that runs under a path, which on Windows may lack its extension.
func (s scope) program(path string) string {
	suffixes := []string{""}
	if runtime.GOOS == "windows" {
		suffixes = []string{".exe", ""}
	}
	for _, suffix := range suffixes {
		info, exists := s.Host.Stat(path + suffix)
		if exists && !info.Mode.IsDir() && (runtime.GOOS == "windows" || info.Mode&0o111 != 0) {
			return path + suffix
		}
	}
	return ""
}

// recorder is a scope that also notes what is set through it.
type recorder struct {
	scope
	saved saved
}

func (r recorder) Set(name, text string) {
	r.scope.Set(name, text)
	r.saved[name] = text
}

// saved holds variables that were costly to find out, for other directories and for try_compile.
type saved map[string]string

func (s saved) restore(in *interp.Interp) {
	for name, text := range s {
		in.Set(name, text)
	}
}

// keep saves those of the named variables that are defined.
func (s saved) keep(in *interp.Interp, names ...string) {
	for _, name := range names {
		if text, defined := in.Lookup(name); defined {
			s[name] = text
		}
	}
}
