package host

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
)

// environment maps each variable's key to its NAME=VALUE.
type environment map[string]string

func newEnvironment(pairs []string) environment {
	env := make(environment, len(pairs))
	for _, pair := range pairs {
		// Windows has names that begin with "=".
		if at := strings.IndexByte(pair[min(1, len(pair)):], '='); at >= 0 {
			env[proc.EnvKey(pair[:at+1])] = pair
		}
	}
	return env
}

func (e environment) lookup(name string) (string, bool) {
	pair, ok := e[proc.EnvKey(name)]
	if !ok {
		return "", false
	}
	return pair[len(name)+1:], true
}

func (e environment) pairs() []string { return slices.Sorted(maps.Values(e)) }

// fingerprint stands for a variable's value in the record, which must hold no secrets.
func (e environment) fingerprint(name string) string {
	text, ok := e.lookup(name)
	if !ok {
		return absent
	}
	return short(digest.Strings(name, text))
}

// LookupEnv returns a variable of the configuration's environment.
func (h *Host) LookupEnv(name string) (string, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.noteEnv(name)
	return h.env.lookup(name)
}

// Setenv sets a variable for this configuration and its processes.
func (h *Host) Setenv(name, value string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ledger.assigned[proc.EnvKey(name)] = true
	h.env[proc.EnvKey(name)] = name + "=" + value
}

// Unsetenv removes a variable for this configuration and its processes.
func (h *Host) Unsetenv(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ledger.assigned[proc.EnvKey(name)] = true
	delete(h.env, proc.EnvKey(name))
}

// Environ returns every variable as NAME=VALUE, sorted. It records nothing.
func (h *Host) Environ() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.env.pairs()
}

// noteEnv records a variable, unless its value is configuring's own.
func (h *Host) noteEnv(name string) {
	key := factKey{variableFact, name}
	if !h.options.Dry && !h.ledger.assigned[proc.EnvKey(name)] && h.ledger.facts[key] == nil {
		h.ledger.facts[key] = &fact{factKey: key, value: h.env.fingerprint(name)}
	}
}
