package observe

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/wire"
)

// Circumstances are what a command can learn besides the time, and what its key leaves out since it seldom
// matters. Runs that agree say nothing of one that they had in common. They are digests, by name, since any may be a secret.
type Circumstances map[string]digest.Digest

// CircumstancesOf returns the variables of the terminal and the login, and the names in the path of a folder.
func CircumstancesOf(env []string, folder string) Circumstances {
	c := Circumstances{}
	for _, entry := range env {
		if name, _, _ := strings.Cut(entry, "="); isOfSession(proc.EnvKey(name)) {
			c[name] = digest.Strings(entry)
		}
	}
	for i, name := range strings.Split(folder, "/") {
		c["/"+strconv.Itoa(i)] = digest.Strings(name)
	}
	return c
}

// irrelevant is the value of a circumstance in which two runs that agreed have differed.
var irrelevant digest.Digest

// unproven returns the names in which other differs, and that have not proved to be irrelevant.
func (c Circumstances) unproven(other Circumstances) []string {
	return slices.DeleteFunc(slices.AppendSeq(slices.Collect(maps.Keys(c)), maps.Keys(other)), func(name string) bool {
		value, had := c[name]
		return had && (value == irrelevant || value == other[name])
	})
}

// learn takes in that a run in other circumstances agreed.
func (c Circumstances) learn(other Circumstances) {
	for _, name := range c.unproven(other) {
		c[name] = irrelevant
	}
}

// covers reports whether a run in other circumstances would agree.
func (c Circumstances) covers(other Circumstances) bool { return len(c.unproven(other)) == 0 }

func (c Circumstances) encode(e *wire.Encoder) {
	e.Len(len(c))
	for name, value := range c {
		e.String(name)
		e.Digest(value)
	}
}

func decodeCircumstances(d *wire.Decoder) Circumstances {
	c := Circumstances{}
	for range d.Len() {
		name := d.String()
		c[name] = d.Digest()
	}
	return c
}
