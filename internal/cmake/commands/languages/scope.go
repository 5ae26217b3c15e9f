package languages

import (
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/vars"
)

// scope shows an interpreter to the toolchain and platforms packages.
type scope struct {
	*interp.Interp
	interp.Searcher
}

func scopeOf(in *interp.Interp) scope { return scope{in, interp.Searcher{Machine: in.Host}} }

func (s scope) Exists(path string) bool { return s.Interp.Exists(path) }

var _ vars.Scope = scope{}

func (s scope) Declare(name, text, entryType, help string) {
	s.SetCache(name, text, entryType, help, false)
	if entryType != "INTERNAL" {
		s.Project.Cache[name].Props.Set("ADVANCED", "1", nil)
	}
}

func (s scope) SetGlobalProperty(name, text string) { s.Project.Props.Set(name, text, s.Origin()) }

func (s scope) PolicyIsNew(number uint8) bool { return s.Policies().IsNew(model.Policy(number)) }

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
