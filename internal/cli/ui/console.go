// Package ui turns events into what people and programs read: a progress bar
// on a terminal, plain lines elsewhere, tables, reports and traces.
package ui

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
)

// Style says how a Console writes.
type Style struct {
	Width   int  // of the terminal; 0 gives plain lines and no bar
	Color   bool // keep and add colours
	Verbose bool // show commands and ortbuild's minor decisions
	// GitHub also writes errors and warnings as workflow annotations, with paths relative to Workspace.
	GitHub    bool
	Workspace string
}

// Console shows events as they come. Each job's output stays together, and the
// first failure is held back until Close so that it is the last thing on screen.
type Console struct {
	mu       sync.Mutex
	out, err io.Writer
	style    Style
	bar      *statusBar // nil without a terminal

	progress     progress
	drawn        time.Time
	redraw       *time.Timer // nil unless the bar is due to be drawn again
	downloading  map[string]bool
	firstFailure *event.ActionFinished
	warnings     shownWarnings
	held         strings.Builder // see hold
}

// NewConsole returns a console that writes progress to out and problems to err.
func NewConsole(out, err io.Writer, style Style) *Console {
	c := &Console{out: out, err: err, style: style, downloading: map[string]bool{}}
	if style.Width > 0 {
		c.bar = newStatusBar(err, style.Width)
	}
	return c
}

// Show is the console's event.Sink.
func (c *Console) Show(e event.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch e := e.(type) {
	case event.Message:
		c.showMessage(e)
	case event.Diagnostic:
		c.showDiagnostic(e.Diagnostic)
	case event.Download:
		c.showDownload(e)
	case event.ActionsPlanned:
		c.progress.plan(e, time.Now())
	case event.ActionStarted:
		c.progress.begin(e.Action, time.Now())
		c.showProgress()
	case event.ActionFinished:
		c.showFinished(e)
	}
}

// Close removes the bar and shows the first failure.
func (c *Console) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.release()
	c.bar.clear()
	c.progress = progress{}
	if c.firstFailure != nil {
		c.showFailure(*c.firstFailure)
		c.firstFailure = nil
	}
}

// ShowError shows the error that ends a run.
func (c *Console) ShowError(err error) {
	c.Close()
	if list, ok := errors.AsType[diag.List](err); ok {
		for _, one := range list {
			c.ShowError(one)
		}
		return
	}
	if problem, ok := errors.AsType[*diag.Diagnostic](err); ok {
		c.Show(event.Diagnostic{Diagnostic: problem})
		return
	}
	c.Show(event.Message{Level: event.Notice, Text: "ortbuild: " + c.paint(red, "error:") + " " + err.Error()})
}

// hold keeps a line for a moment, to write it with the next. Thousands of results come from the store in a second.
func (c *Console) hold(line string) {
	const moment = 50 * time.Millisecond
	if c.held.Len() == 0 {
		time.AfterFunc(moment, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.release()
		})
	}
	c.held.WriteString(line)
}

func (c *Console) release() {
	if text := c.held.String(); text != "" {
		c.held.Reset()
		c.write(c.out, text)
	}
}

func (c *Console) write(to io.Writer, text string) {
	c.release()
	c.bar.clear()
	_, _ = io.WriteString(to, c.Inert(text)) // a closed terminal must not fail the build
}

func (c *Console) showMessage(m event.Message) {
	switch m.Level {
	case event.Status:
		c.write(c.out, "-- "+m.Text+"\n")
	case event.Notice:
		c.write(c.err, m.Text+"\n")
	case event.Stdout:
		c.write(c.out, m.Text)
	case event.Stderr:
		c.write(c.err, m.Text)
	case event.Info, event.Verbose:
		if m.Level == event.Info || c.style.Verbose {
			c.write(c.err, c.paint(cyan, "ortbuild:")+" "+m.Text+"\n")
		}
	}
}

func (c *Console) showDiagnostic(d *diag.Diagnostic) {
	label := d.Severity.String() + ":"
	colour := [...]string{diag.Error: red, diag.Warning: yellow, diag.Note: cyan}[d.Severity]
	text := strings.Replace(d.Error(), label, c.paint(colour, label), 1)
	if d.Origin == nil {
		text = "ortbuild: " + text
	}
	c.write(c.err, text+"\n")
	c.annotateDiagnostic(d)
}

func (c *Console) showDownload(d event.Download) {
	switch {
	case d.Failed: // whoever needed it says why
	case d.Finished && d.Done > 0:
		c.write(c.out, fmt.Sprintf("Fetched %s (%s)\n", d.Name, humanize.Bytes(uint64(d.Done))))
	case d.Finished:
		c.write(c.out, fmt.Sprintf("Fetched %s\n", d.Name))
	case c.bar != nil:
		c.bar.showDownload(d)
	case !c.downloading[d.URL]:
		c.downloading[d.URL] = true
		c.write(c.out, fmt.Sprintf("Fetching %s from %s\n", d.Name, d.URL))
	}
}

func (c *Console) showFinished(f event.ActionFinished) {
	c.progress.end(f)
	if f.Outcome == event.UpToDate || f.Action.Kind == action.Phony {
		return
	}
	line := fmt.Sprintf("[%d/%d] %s%s\n", c.progress.finished, c.progress.planned, f.Action.Description, outcomeNote(f.Outcome))
	switch {
	case f.Outcome == event.Failed && c.firstFailure == nil:
		c.firstFailure = &f
		c.write(c.out, line)
	case f.Outcome == event.Failed:
		c.release()
		c.showFailure(f)
	case c.style.Verbose:
		c.write(c.out, line+commandLines(f.Action)+stepLines(f.Steps)+c.jobOutput(f.Output))
	default:
		output := c.warnings.withoutRepeats(f.Output)
		if c.bar == nil && output == "" && f.Outcome == event.Cached && c.progress.finished < c.progress.planned {
			c.hold(line)
		} else if c.bar == nil || output != "" {
			c.write(c.out, line+c.jobOutput(output))
		}
	}
	c.showProgress()
}

// showProgress draws the bar, and has it drawn again shortly for as long as anything runs.
func (c *Console) showProgress() {
	const (
		soonest = 50 * time.Millisecond // the estimate is not free, and a store serves thousands of actions in a second
		latest  = 250 * time.Millisecond
	)
	p, now := &c.progress, time.Now()
	if c.bar == nil || p.planned == 0 || p.hasConsoleJob() {
		c.bar.clear()
		return
	}
	if now.Sub(c.drawn) >= soonest {
		c.bar.draw(int64(p.finished), int64(p.planned), p.line(now))
		c.drawn = now
	}
	if c.redraw == nil && len(p.running) > 0 {
		c.redraw = time.AfterFunc(latest, c.tick)
	}
}

func (c *Console) tick() {
	defer diag.RecoverTo(func(*diag.Diagnostic) {}) // a fault of the display must not end the build
	c.mu.Lock()
	defer c.mu.Unlock()
	c.redraw = nil
	if len(c.progress.running) > 0 {
		c.showProgress()
	}
}

func outcomeNote(outcome event.Outcome) string {
	switch outcome {
	case event.Cached:
		return " (cached)"
	case event.Remote:
		return " (remote)"
	case event.Failed:
		return " (failed)"
	default:
		return ""
	}
}

func (c *Console) showFailure(f event.ActionFinished) {
	header := fmt.Sprintf("\n%s %s (target %s", c.paint(red, "FAILED:"), f.Action.Description, f.Action.Target)
	if tool := f.Action.Tool; tool != nil {
		header += ", " + tool.ID + " " + tool.Version
	}
	c.annotateFailure(f)
	text := header + ")\n" + c.jobOutput(f.Output) + commandLines(f.Action)
	if f.Err != nil {
		text += f.Err.Error() + "\n"
	}
	c.write(c.err, text)
}

// jobOutput returns what a job printed, ending in a newline and coloured only if the console is.
func (c *Console) jobOutput(output string) string {
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	if c.style.Color {
		return c.highlight(output)
	}
	return stripColour(output)
}
