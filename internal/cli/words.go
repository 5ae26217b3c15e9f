package cli

import (
	"slices"
	"strings"

	"ortbuild/internal/api/request"
)

// wordReader reads the command lines of other programs, which a flag parser would refuse.
type wordReader struct {
	rest  []string
	value string // of the option last read
	err   error
}

func (w *wordReader) more() bool { return len(w.rest) > 0 && w.err == nil }

func (w *wordReader) next() string {
	word := w.rest[0]
	w.rest = w.rest[1:]
	return word
}

// flag consumes the next word if it is one of names.
func (w *wordReader) flag(names ...string) bool {
	if !slices.Contains(names, w.rest[0]) {
		return false
	}
	w.next()
	return true
}

// option consumes one of names with its value: "-X v", "-Xv", "--name v", "--name=v", or "--name v" as one word.
func (w *wordReader) option(names ...string) bool {
	for _, name := range names {
		attached, matches := strings.CutPrefix(w.rest[0], name)
		separated := attached == "" || attached[0] == '=' || attached[0] == ' '
		if !matches || !separated && len(name) > 2 {
			continue
		}
		w.next()
		switch {
		case attached != "" && separated:
			w.value = attached[1:]
		case attached != "":
			w.value = attached
		case len(w.rest) > 0:
			w.value = w.next()
		default:
			w.err = request.Usagef("%s needs a value", name)
		}
		return true
	}
	return false
}

// operands consumes the words up to the next option.
func (w *wordReader) operands() []string {
	var words []string
	for len(w.rest) > 0 && !strings.HasPrefix(w.rest[0], "-") {
		words = append(words, w.next())
	}
	return words
}

// numberFollows reports whether the word after the next is a count, or the empty word that a script leaves for one.
func (w *wordReader) numberFollows() bool {
	return len(w.rest) > 1 && strings.Trim(w.rest[1], "0123456789") == ""
}

// jobs consumes -j or --parallel, whose number may be left out.
func (w *wordReader) jobs(count *int) bool {
	if !w.numberFollows() && w.flag("-j", "--parallel") {
		return true
	}
	if !w.option("-j", "--parallel") {
		return false
	}
	*count, w.err = parseJobs(w.value)
	return true
}
