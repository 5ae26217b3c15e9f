package testrun

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/api/event"
	"ortbuild/internal/base/proc"
)

// printer writes a run's progress. It is safe for concurrent use.
type printer struct {
	Options
	total                              int
	totalWidth, numberWidth, nameWidth int

	mu   sync.Mutex
	done int
	log  []byte
}

func newPrinter(options Options, tests []*test) *printer {
	const narrowest = 30
	p := &printer{Options: options, total: len(tests), totalWidth: len(strconv.Itoa(len(tests))), nameWidth: narrowest}
	for _, t := range tests {
		p.numberWidth, p.nameWidth = max(p.numberWidth, len(strconv.Itoa(t.number))), max(p.nameWidth, len(t.name))
	}
	return p
}

func (p *printer) printf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.LogFile != "" {
		p.log = append(p.log, text...)
	}
	if !p.Quiet {
		p.Events(event.Message{Level: event.Stdout, Text: text})
	}
}

func (p *printer) saveLog() error {
	if p.LogFile == "" {
		return nil
	}
	return writeReport(p.LogFile, p.log)
}

func (p *printer) started(t *test) {
	p.printf("%*s Start %*d: %s\n", 2*p.totalWidth+1, "", p.numberWidth, t.number, t.name)
}

func commandLine(command []string) string {
	line := command[0]
	for _, word := range command[1:] {
		line += ` "` + word + `"`
	}
	return line
}

func (p *printer) describe(t *test, spec proc.Spec, timeout time.Duration) {
	p.relay(t, "Test command: "+commandLine(spec.Args))
	p.relay(t, "Working Directory: "+spec.Dir)
	for _, change := range slices.Concat(t.list("ENVIRONMENT"), t.list("ENVIRONMENT_MODIFICATION")) {
		p.relay(t, "Environment: "+change)
	}
	if timeout > 0 {
		p.relay(t, fmt.Sprintf("Test timeout computed to be: %g", timeout.Seconds()))
	}
}

func (p *printer) relay(t *test, line string) {
	if p.Verbose {
		p.printf("%d: %s\n", t.number, line)
	}
}

// word names a result in the lists that end a run.
func (r *result) word() string {
	if r.status != crashed {
		return [...]string{passed: "Passed", unaffected: "Unaffected", skipped: "Skipped", disabled: "Disabled", failed: "Failed", timedOut: "Timeout", unstarted: "Not Run"}[r.status]
	}
	switch r.reason {
	case "segmentation fault":
		return "SEGFAULT"
	case "illegal instruction":
		return "ILLEGAL"
	case "interrupt":
		return "INTERRUPT"
	case "floating point exception":
		return "NUMERICAL"
	}
	return "Subprocess " + r.reason
}

// verdict names a result in its progress line.
func (r *result) verdict() string {
	switch {
	case r.status == passed:
		return "   Passed  "
	case r.status == unaffected:
		return "   Unaffected"
	case r.status == failed && r.reason != "":
		return "***Failed  " + r.reason
	case r.status == disabled:
		return "***Not Run (Disabled) "
	case r.word() == "SEGFAULT":
		return "***Exception: SegFault"
	case r.status == crashed:
		return "***Exception: " + r.word()
	}
	return fmt.Sprintf("***%-8s", r.word())
}

// finished reports one run of a test; last says that it will not be repeated.
func (p *printer) finished(t *test, r *result, last bool) {
	progress, before, after := "", "", ""
	if last { // only the scheduler's own goroutine
		p.done++
		progress = fmt.Sprintf("%d/%d", p.done, p.total)
	}
	if r.status == unstarted {
		before = r.output + "\n"
	} else if r.failed() && p.OutputOnFailure && !p.Verbose {
		after = r.output + "\n"
	}
	p.printf("%s%*s Test %*s: %s %s%s%6.2f sec\n%s", before, 2*p.totalWidth+1, progress, p.numberWidth+1, "#"+strconv.Itoa(t.number),
		t.name, strings.Repeat(".", p.nameWidth+3-len(t.name)), r.verdict(), r.elapsed.Seconds(), after)
}

func (p *printer) summarize(tests []*test, elapsed time.Duration) {
	var failures, absences []string
	counted, spared := 0, 0
	for _, t := range tests {
		if t.result == nil {
			continue
		}
		if t.result.status == unaffected {
			spared++
			continue
		}
		line := fmt.Sprintf("\t%3d - %s (%s)\n", t.number, t.name, t.result.word())
		if t.result.failed() {
			failures = append(failures, line)
		} else if t.result.status != passed {
			absences = append(absences, line)
		}
		if t.result.status != disabled {
			counted++
		}
	}
	if spared > 0 {
		p.printf("\n%d of %d tests skipped as unaffected: they passed before with the same programs, files and environment\n", spared, spared+counted)
	}
	if counted == 0 && spared > 0 {
		return
	}
	if counted == 0 {
		p.Events(event.Message{Level: event.Stderr, Text: "No tests were found!!!\n"})
		return
	}
	percent := (200*(counted-len(failures)) + counted) / (2 * counted)
	if len(failures) > 0 {
		percent = min(percent, 99)
	}
	p.printf("\n%d%% tests passed, %d tests failed out of %d\n", percent, len(failures), counted)
	p.summarizeLabels(tests)
	p.printf("\nTotal Test time (real) = %6.2f sec\n", elapsed.Seconds())
	if len(absences) > 0 {
		p.printf("\nThe following tests did not run:\n%s", strings.Join(absences, ""))
	}
	if len(failures) > 0 {
		p.printf("\nThe following tests FAILED:\n%s", strings.Join(failures, ""))
	}
}

func (p *printer) summarizeLabels(tests []*test) {
	seconds, counts, width := map[string]float64{}, map[string]int{}, 0
	for _, t := range tests {
		for _, label := range t.labels() {
			if t.result != nil && !p.NoLabelSummary {
				seconds[label] += t.result.elapsed.Seconds() * max(t.numeric("PROCESSORS"), 1)
				counts[label]++
				width = max(width, len(label))
			}
		}
	}
	for i, label := range slices.Sorted(maps.Keys(counts)) {
		if i == 0 {
			p.printf("\nLabel Time Summary:\n")
		}
		noun := "tests"
		if counts[label] == 1 {
			noun = "test"
		}
		p.printf("%-*s    = %6.2f sec*proc (%d %s)\n", width, label, seconds[label], counts[label], noun)
	}
}
