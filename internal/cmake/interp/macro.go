package interp

import (
	"strconv"
	"strings"

	"ortbuild/internal/cmake/value"
)

// macroCall is one call of a macro. Its parameters are no variables: they are
// replaced in the text of each argument, which is then read afresh. That is done
// as each statement runs, so a body is never copied.
type macroCall struct {
	params []string
	args   []string
	// outer is the call during which this macro was defined. Its replacements come first.
	outer *macroCall
}

// substituteMacro replaces the references to a macro's parameters in raw. Each
// parameter in turn sees what those before it put in.
func (e *expander) substituteMacro(call *macroCall, raw string) (string, error) {
	if !strings.Contains(raw, "${") {
		return raw, nil
	}
	var err error
	if call.outer != nil {
		raw, err = e.substituteMacro(call.outer, raw)
	}
	replace := func(name string, text func() string) {
		if err != nil || !hasReference(raw, name) {
			return
		}
		reference, replacement := "${"+name+"}", text()
		if raw == reference {
			raw = replacement
		} else if err = e.limits.CheckSize(strings.Count(raw, reference) * len(replacement)); err == nil {
			raw = strings.ReplaceAll(raw, reference, replacement)
		}
	}
	for i, name := range call.params {
		replace(name, func() string { return call.args[i] })
	}
	if strings.Contains(raw, "${ARG") {
		replace("ARGC", func() string { return strconv.Itoa(len(call.args)) })
		replace("ARGN", func() string { return value.Join(call.args[len(call.params):]) })
		replace("ARGV", func() string { return value.Join(call.args) })
		for i := 0; i < len(call.args) && strings.Contains(raw, "${ARGV"); i++ {
			replace(argvName(i), func() string { return call.args[i] })
		}
	}
	return raw, err
}

// hasReference reports whether text holds ${name}.
func hasReference(text, name string) bool {
	for {
		_, rest, found := strings.Cut(text, "${")
		if !found {
			return false
		}
		if len(rest) > len(name) && rest[len(name)] == '}' && rest[:len(name)] == name {
			return true
		}
		text = rest
	}
}

// argvName returns ARGV0, ARGV1 and so on.
func argvName(index int) string {
	const first = "ARGV0ARGV1ARGV2ARGV3ARGV4ARGV5ARGV6ARGV7ARGV8ARGV9"
	if index < 10 {
		return first[5*index : 5*index+5]
	}
	return "ARGV" + strconv.Itoa(index)
}
