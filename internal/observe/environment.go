package observe

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
)

// surroundings answers the subjects that are not about files.
func (v *View) surroundings(s *Subject) State {
	var text string
	switch s.Aspect {
	case Variable:
		text = proc.Getenv(v.options.Env, s.Name)
	case Variables:
		text = strings.Join(v.variableNames(s.Name), "=")
	case Machine:
		text = machineID()
	}
	if text == "" {
		return State{}
	}
	return State{Regular, digest.Strings(s.Name, text)}
}

// machineID changes whenever the processor may have.
func machineID() string {
	if boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id"); err == nil {
		return string(boot)
	}
	name, _ := os.Hostname()
	return "host " + name
}

// sessionVariables say where a command was typed and how it is being run, and not what it is to
// make. A name that ends in "*" stands for all that start so. They are no input of any command.
const sessionVariables = `_ PWD OLDPWD SHLVL PS1 PROMPT_COMMAND TERM TERM_* TERMINFO* COLORTERM COLUMNS LINES LS_COLORS NO_COLOR CLICOLOR*
	DISPLAY WAYLAND_DISPLAY WINDOWID XAUTHORITY XDG_SESSION_* DBUS_* SSH_* GPG_TTY TMUX* STY VSCODE_* SUDO_*
	MAKEFLAGS MFLAGS MAKELEVEL MAKE_TERM* ORTBUILD_*`

func isOfSession(name string) bool {
	for pattern := range strings.FieldsSeq(sessionVariables) {
		if prefix, open := strings.CutSuffix(pattern, "*"); name == pattern || open && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// WithoutSession returns the variables, each NAME=VALUE, that may be an input of a command.
func WithoutSession(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return isOfSession(proc.EnvKey(name))
	})
}

func (v *View) variableNames(prefix string) (names []string) {
	for _, entry := range v.options.Env {
		name, _, _ := strings.Cut(entry, "=")
		name = proc.EnvKey(name)
		if strings.HasPrefix(name, prefix) && !isOfSession(name) && proc.Getenv(v.options.Env, name) != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Environment returns the facts of a program that may read any variable whose name starts with prefix:
// the value of each, and that there is no other. No tracer sees which of them it does read.
func (v *View) Environment(prefix string) []*Fact {
	facts := []*Fact{v.Observe(v.Subject(Variables, prefix))}
	for _, name := range v.variableNames(prefix) {
		facts = append(facts, v.Observe(v.Subject(Variable, name)))
	}
	return facts
}

// ChangedVariables returns the names in which two results of Environment differ.
func ChangedVariables(was, now []*Fact) (names []string) {
	for _, f := range slices.Concat(was, now) {
		if f.Subject.Aspect == Variable && (!slices.Contains(was, f) || !slices.Contains(now, f)) && !slices.Contains(names, f.Subject.Name) {
			names = append(names, f.Subject.Name)
		}
	}
	return names
}

// Mentions reports whether a program, a script or a command line has a variable's name in it.
// Unless it puts names together as it runs, it cannot ask for one that it has not.
func Mentions(text []byte, name string) bool {
	isWord := func(i int) bool {
		if i < 0 || i >= len(text) {
			return false
		}
		c := text[i]
		return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
	}
	for start := 0; ; start++ {
		at := bytes.Index(text[start:], []byte(name))
		if at < 0 {
			return false
		}
		start += at
		// A linker stores a string that ends another as a part of that one.
		end := start + len(name)
		endsString := len(name) >= 4 && end < len(text) && text[end] == 0
		if !isWord(end) && (!isWord(start-1) || endsString) {
			return true
		}
	}
}
