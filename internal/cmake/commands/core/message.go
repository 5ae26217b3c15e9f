package core

import (
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// checks holds the texts of the CHECK_START messages that await their result.
type checks struct{ open []string }

func message(call *interp.Call) error {
	if len(call.Args) == 0 {
		return usage(call, "[<mode>] <text>...")
	}
	text := strings.Join(call.Args[1:], "")
	switch mode := call.Args[0]; mode {
	case "FATAL_ERROR":
		return call.Fatalf("%s", problemText(text))
	case "SEND_ERROR":
		call.SendError(call.Errorf("%s", problemText(text)))
	case "WARNING", "AUTHOR_WARNING", "DEPRECATION":
		return warn(call, mode, problemText(text))
	case "NOTICE":
		call.Print(interp.LogNotice, text)
	case "STATUS":
		call.Print(interp.LogStatus, text)
	case "VERBOSE":
		call.Print(interp.LogVerbose, text)
	case "DEBUG":
		call.Print(interp.LogDebug, text)
	case "TRACE":
		call.Print(interp.LogTrace, text)
	case "CHECK_START", "CHECK_PASS", "CHECK_FAIL":
		reportCheck(call, mode, text)
	case "CONFIGURE_LOG":
		call.Print(interp.LogTrace, text) // there is no CMakeConfigureLog.yaml
	default:
		call.Print(interp.LogNotice, mode+text)
	}
	return nil
}

func problemText(text string) string { return strings.Trim(text, "\n") }

func warn(call *interp.Call, mode, text string) error {
	shown := call.LogLevel() >= interp.LogWarning
	if mode == "DEPRECATION" {
		if value.IsOn(call.Get("CMAKE_ERROR_DEPRECATED")) {
			return call.Fatalf("%s", text)
		}
		if wanted := call.Get("CMAKE_WARN_DEPRECATED"); wanted != "" && !value.IsNotFound(wanted) {
			shown = shown && value.IsOn(wanted)
		}
	}
	if shown && mode == "AUTHOR_WARNING" {
		call.AuthorWarnf("%s", text)
	} else if shown {
		call.Warnf("%s", text)
	}
	return nil
}

func reportCheck(call *interp.Call, mode, text string) {
	state := interp.State[checks](call.Interp)
	switch last := len(state.open) - 1; {
	case mode == "CHECK_START":
		state.open = append(state.open, text)
		call.Print(interp.LogStatus, text)
	case last < 0:
		call.AuthorWarnf("message(%s) has no CHECK_START before it", mode)
	default:
		call.Print(interp.LogStatus, state.open[last]+" - "+text)
		state.open = state.open[:last]
	}
}
