package ui

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/report"
	"ortbuild/internal/base/diag"
)

// compilerMessage matches "file:12:3: error: text" and the "file(12): error C1: text" of cl and nvcc.
var compilerMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(.+?)(?::(\d+)(?::\d+)?|\((\d+)(?:,\d+)?\) ?): (?:fatal )?(error|warning)[^:\n]*: ?(.*?)\r?$`)
})

// annotate writes a workflow command that GitHub shows beside the line.
func (c *Console) annotate(severity string, at diag.Pos, message string) {
	if !c.style.GitHub {
		return
	}
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	place := ""
	if at.Line > 0 {
		file := strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(Relative(c.style.Workspace, at.File)))
		place = fmt.Sprintf(" file=%s,line=%d", file, at.Line)
	}
	c.bar.clear()
	fmt.Fprintf(c.err, "::%s%s::%s\n", severity, place, data.Replace(message))
}

func (c *Console) annotateDiagnostic(d *diag.Diagnostic) {
	var at diag.Pos
	if d.Origin != nil {
		at = d.Origin.Pos
	}
	if d.Severity != diag.Note {
		c.annotate(d.Severity.String(), at, d.Message)
	}
}

// annotateFailure annotates a failed job's errors or, if it names no lines, the job.
func (c *Console) annotateFailure(f event.ActionFinished) {
	if !c.style.GitHub {
		return
	}
	const most = 10 // GitHub shows no more of each kind for one step
	counts := map[string]int{}
	for _, m := range compilerMessage().FindAllStringSubmatch(stripColour(f.Output), -1) {
		counts[m[4]]++
		if counts[m[4]] > most {
			continue
		}
		line, _ := strconv.Atoi(m[2] + m[3])
		file := m[1]
		if !filepath.IsAbs(file) {
			file = filepath.Join(f.Action.Dir, file)
		}
		c.annotate(m[4], diag.Pos{File: file, Line: line}, m[5])
	}
	if counts["error"] == 0 {
		c.annotate("error", diag.Pos{}, f.Action.Description+" failed\n"+stripColour(f.Output))
	}
}

// AnnotateCauses annotates what a matrix check found.
func (c *Console) AnnotateCauses(causes []report.Cause) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cause := range causes {
		message := cause.Message
		for _, trigger := range cause.Triggers {
			message += "\ncaused by: " + triggerLine(trigger)
		}
		c.annotate("error", diag.Pos{File: cause.File, Line: cause.Line}, message)
	}
}

// Inert returns text that a GitHub runner will show and not obey, should a line of it look like a workflow command.
func (c *Console) Inert(text string) string {
	if !c.style.GitHub || !workflowCommand().MatchString(text) {
		return text
	}
	token := rand.Text()
	return "::stop-commands::" + token + "\n" + strings.TrimSuffix(text, "\n") + "\n::" + token + "::\n"
}

var workflowCommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(^|\r)\s*::|##\[`) })
