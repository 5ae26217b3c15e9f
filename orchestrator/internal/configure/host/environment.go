package host

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

// variables maps each variable's key to its NAME=VALUE.
type variables map[string]string

func newVariables(pairs []string) variables {
	env := make(variables, len(pairs))
	for _, pair := range pairs {
		// Windows has names that begin with "=".
		if at := strings.IndexByte(pair[min(1, len(pair)):], '='); at >= 0 {
			env[proc.EnvKey(pair[:at+1])] = pair
		}
	}
	return env
}

// with returns every variable as NAME=VALUE, sorted, after those of overrides have been set.
func (v variables) with(overrides []string) []string {
	all := maps.Clone(v)
	maps.Copy(all, newVariables(overrides))
	return slices.Sorted(maps.Values(all))
}

// Environment is one configuration's own copy of the environment.
type Environment struct {
	*common
	inputs    *inputs
	variables variables
	// assigned holds the variables that configuring set or unset. What it reads of them is no input.
	assigned map[string]bool
}

// LookupEnv returns a variable of the configuration's environment.
func (e *Environment) LookupEnv(name string) (string, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := proc.EnvKey(name)
	if !e.assigned[key] {
		e.inputs.noteSetting(observe.ExactVariable, key)
	}
	pair, ok := e.variables[key]
	if !ok {
		return "", false
	}
	return pair[len(name)+1:], true
}

// Setenv sets a variable for this configuration and its processes.
func (e *Environment) Setenv(name, value string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.assigned[proc.EnvKey(name)] = true
	e.variables[proc.EnvKey(name)] = name + "=" + value
}

// Unsetenv removes a variable for this configuration and its processes.
func (e *Environment) Unsetenv(name string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.assigned[proc.EnvKey(name)] = true
	delete(e.variables, proc.EnvKey(name))
}

// Environ returns every variable as NAME=VALUE, sorted. It records nothing.
func (e *Environment) Environ() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Sorted(maps.Values(e.variables))
}
