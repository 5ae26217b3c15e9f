package ui

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// nvccWarning matches a warning of nvcc itself, one of its front end with the indented
// lines that belong to it, and the remark that follows the first of those.
var nvccWarning = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(nvcc warning *: .*\n|\S.*\(\d+\): warning( #\d+-D)?: .*\n( .*\n)*\n|Remark: The warnings can be suppressed .*\n\n)`)
})

// shownWarnings remembers nvcc's warnings, which it repeats for each architecture and each source.
type shownWarnings struct {
	seen    map[string]bool
	repeats int
}

// withoutRepeats leaves out of a job's output the warnings that have been shown, word for word.
func (w *shownWarnings) withoutRepeats(output string) string {
	if !strings.Contains(output, "warning") {
		return output
	}
	if w.seen == nil {
		w.seen = map[string]bool{}
	}
	return nvccWarning().ReplaceAllStringFunc(output, func(warning string) string {
		if !w.seen[warning] {
			w.seen[strings.Clone(warning)] = true
			return warning
		}
		if !strings.HasPrefix(warning, "Remark") {
			w.repeats++
		}
		return ""
	})
}

func (w *shownWarnings) summary() string {
	if w.repeats == 0 {
		return ""
	}
	return fmt.Sprintf("Repeats of nvcc's warnings that only -v shows: %d.\n", w.repeats)
}
