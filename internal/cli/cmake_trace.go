package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/api/request"
	"ortbuild/internal/cmake/interp"
	"ortbuild/orchestrator"
)

// traceOptions are CMake's --trace flags. Each of them switches tracing on.
type traceOptions struct {
	on, expand, json bool
	sources          []string // the ends of the paths of the files to trace; none means all
	file             string   // "" is standard error
}

// read consumes the next word if it is about tracing.
func (o *traceOptions) read(words *wordReader) bool {
	switch {
	case words.flag("--trace"):
	case words.flag("--trace-expand"):
		o.expand = true
	case words.option("--trace-source"):
		o.sources = append(o.sources, words.value)
	case words.option("--trace-redirect"):
		o.file = words.value
	case words.option("--trace-format"):
		o.json = words.value == "json-v1"
		if !o.json && words.value != "human" {
			words.err = request.Unknown("trace format", words.value, []string{"human", "json-v1"})
		}
	default:
		return false
	}
	o.on = true
	return true
}

// around runs work with the session's commands traced as the options ask.
func (o *traceOptions) around(session *orchestrator.Session, stderr io.Writer, work func() error) (err error) {
	if !o.on {
		return work()
	}
	out := stderr
	if o.file != "" {
		file, createErr := os.Create(o.file)
		if createErr != nil {
			return fmt.Errorf("cannot write the trace: %w", createErr)
		}
		buffered := bufio.NewWriter(file)
		defer func() { err = cmp.Or(err, buffered.Flush(), file.Close()) }()
		out = buffered
	}
	if o.json {
		fmt.Fprintln(out, `{"version":{"major":1,"minor":2}}`)
	}
	session.Trace(&interp.Tracer{Expand: o.expand, Report: func(call interp.TracedCall) { o.write(out, call) }})
	return work()
}

func (o *traceOptions) write(out io.Writer, call interp.TracedCall) {
	isChosen := func(source string) bool { return call.File == source || strings.HasSuffix(call.File, "/"+source) }
	switch {
	case len(o.sources) > 0 && !slices.ContainsFunc(o.sources, isChosen):
	case o.json:
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(map[string]any{ // a file's error shows when it is flushed
			"file": call.File, "line": call.Line, "cmd": call.Name, "args": append([]string{}, call.Args...),
			"frame": call.Depth, "global_frame": call.GlobalDepth, "time": float64(time.Now().UnixMicro()) / 1e6,
		})
	default:
		fmt.Fprintf(out, "%s(%d):  %s(%s)\n", call.File, call.Line, call.Name, strings.Join(append(slices.Clip(call.Args), ""), " "))
	}
}
