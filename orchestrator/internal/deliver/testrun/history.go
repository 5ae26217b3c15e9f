package testrun

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/filetree"
)

// The files under Testing/Temporary. Their forms are CTest's.
const (
	costFile   = "CTestCostData.txt"   // NAME RUNS SECONDS
	failedFile = "LastTestsFailed.log" // NUMBER:NAME
	logFile    = "LastTest.log"
)

// history is what earlier runs in a folder found.
type history struct {
	dir    string
	costs  map[string]cost
	failed map[string]bool
}

type cost struct {
	runs    int
	seconds float64 // their mean
}

// loadHistory passes over what it cannot read: the history only changes the order.
func loadHistory(buildDir string) *history {
	h := &history{dir: buildDir + "/Testing/Temporary/", costs: map[string]cost{}, failed: map[string]bool{}}
	data, _ := os.ReadFile(h.dir + costFile)
	for line := range strings.Lines(string(data)) {
		if words := strings.Split(strings.TrimSpace(line), " "); len(words) >= 3 {
			runs, _ := strconv.Atoi(words[len(words)-2])
			seconds, _ := strconv.ParseFloat(words[len(words)-1], 64)
			h.costs[strings.Join(words[:len(words)-2], " ")] = cost{max(runs, 0), seconds}
		}
	}
	data, _ = os.ReadFile(h.dir + failedFile)
	for line := range strings.Lines(string(data)) {
		if _, name, ok := strings.Cut(strings.TrimRight(line, "\r\n"), ":"); ok {
			h.failed[name] = true
		}
	}
	return h
}

// priority puts what failed last time first, and then the longest.
func (h *history) priority(t *test) float64 {
	switch {
	case h.failed[t.name]:
		return math.Inf(1)
	case t.numeric("COST") != 0:
		return t.numeric("COST")
	}
	return h.costs[t.name].seconds
}

func (h *history) save(tests []*test) error {
	if len(tests) == 0 {
		return nil
	}
	var costs, failures, log []byte
	for _, t := range tests {
		if t.result == nil {
			continue
		}
		if t.result.status == passed {
			old := h.costs[t.name]
			h.costs[t.name] = cost{old.runs + 1, (old.seconds*float64(old.runs) + t.result.elapsed.Seconds()) / float64(old.runs+1)}
		} else if t.result.failed() {
			failures = fmt.Appendf(failures, "%d:%s\n", t.number, t.name)
		}
		log = fmt.Appendf(log, "Test #%d: %s\nCommand: %s\nDirectory: %s\nOutput:\n%s\n<end of output>\nTest time = %.2f sec\nTest %s.\n\n",
			t.number, t.name, commandLine(t.command), t.workingDir(), t.result.output, t.result.elapsed.Seconds(), t.result.word())
	}
	for _, name := range slices.Sorted(maps.Keys(h.costs)) {
		costs = fmt.Appendf(costs, "%s %d %g\n", name, h.costs[name].runs, h.costs[name].seconds)
	}
	err := errors.Join(filetree.Replace(h.dir+costFile, append(costs, "---\n"...)), filetree.Replace(h.dir+logFile, log))
	if len(failures) == 0 { // as under CTest, the last failures can still be run again
		return err
	}
	return errors.Join(err, filetree.Replace(h.dir+failedFile, failures))
}
