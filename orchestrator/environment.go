package orchestrator

import (
	"strings"

	"ortbuild/internal/proc"
	"ortbuild/orchestrator/internal/probe"
)

func (w *world) LookupEnv(name string) (string, bool) {
	w.envRead.Store(name, nil)
	return w.Host.LookupEnv(name)
}

// compilerEnv are the variables that decide which tools run and what they make.
const compilerEnv = probe.CompilerEnv + " LD_RUN_PATH SOURCE_DATE_EPOCH LIBPATH EMSDK"

// rememberedEnv returns the part of the starting environment that repeating this build needs.
func (w *world) rememberedEnv() map[string]*string {
	remembered := map[string]*string{}
	for _, name := range strings.Fields(compilerEnv) {
		remembered[name] = nil
	}
	w.envRead.Range(func(name, _ any) bool {
		remembered[proc.EnvKey(name.(string))] = nil
		return true
	})
	for _, entry := range w.startEnv {
		name, text, _ := strings.Cut(entry, "=")
		name = proc.EnvKey(name)
		if _, wanted := remembered[name]; wanted {
			remembered[name] = &text
		}
	}
	return remembered
}
