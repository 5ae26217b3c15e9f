package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/cmake/interp"
)

// searchLog is where one search looked, for --debug-find and CMAKE_FIND_DEBUG_MODE. A nil one keeps nothing.
type searchLog struct{ lines []string }

// newSearchLog returns nil unless the search is to be told of. named says that a flag names this very one.
func newSearchLog(call *interp.Call, named bool) *searchLog {
	if named || call.DebuggedFinds().All || interp.State[searchState](call.Interp).debugged > 0 || call.Truthy("CMAKE_FIND_DEBUG_MODE") {
		return &searchLog{}
	}
	return nil
}

func (l *searchLog) add(label string, items ...string) {
	if l == nil {
		return
	}
	for _, item := range items {
		if line := "  " + label + " " + item + "\n"; !slices.Contains(l.lines, line) {
			l.lines = append(l.lines, line)
		}
	}
}

// existing returns the folders that exist, and notes the rest.
func (l *searchLog) existing(in *interp.Interp, folders []string) []string {
	return slices.DeleteFunc(folders, func(folder string) bool {
		absent := !isDir(in, folder)
		if absent {
			l.add("there is no folder", folder)
		}
		return absent
	})
}

func (l *searchLog) show(call *interp.Call, found string) {
	if l != nil {
		call.Emit(event.Message{Level: event.Notice, Text: fmt.Sprintf("%s: %s(%s)\n%s  found %s",
			call.Origin(), call.Name, strings.Join(call.Args, " "), strings.Join(l.lines, ""), cmp.Or(found, "nothing"))})
	}
}
