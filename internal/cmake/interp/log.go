package interp

import (
	"strings"

	"ortbuild/internal/api/event"
	"ortbuild/internal/cmake/value"
)

// LogLevel is the importance of a message; the most important is the lowest.
type LogLevel int

// The levels of CMAKE_MESSAGE_LOG_LEVEL.
const (
	LogError LogLevel = iota
	LogWarning
	LogNotice
	LogStatus
	LogVerbose
	LogDebug
	LogTrace
)

func (l LogLevel) String() string {
	return [...]string{"ERROR", "WARNING", "NOTICE", "STATUS", "VERBOSE", "DEBUG", "TRACE"}[l]
}

// LogLevel returns the least important level that is shown.
func (in *Interp) LogLevel() LogLevel {
	if name, ok := in.peek("CMAKE_MESSAGE_LOG_LEVEL"); ok {
		for level := LogError; level <= LogTrace; level++ {
			if strings.EqualFold(name, level.String()) {
				return level
			}
		}
	}
	return LogStatus
}

// Print shows text as message() does at a level from LogNotice on, with the project's indent and context.
func (in *Interp) Print(level LogLevel, text string) {
	if level > in.LogLevel() {
		return
	}
	indent, _ := in.peek("CMAKE_MESSAGE_INDENT")
	prefix := strings.Join(value.Split(indent), "")
	if show, _ := in.peek("CMAKE_MESSAGE_CONTEXT_SHOW"); value.IsOn(show) {
		if context := in.List("CMAKE_MESSAGE_CONTEXT"); len(context) > 0 {
			prefix = "[" + strings.Join(context, ".") + "] " + prefix
		}
	}
	if prefix != "" {
		text = prefix + strings.ReplaceAll(text, "\n", "\n"+prefix)
	}
	if level == LogNotice {
		in.Emit(event.Message{Level: event.Notice, Text: text})
	} else {
		in.Emit(event.Message{Level: event.Status, Text: text})
	}
}
