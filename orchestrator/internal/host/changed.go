package host

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Changed says why configuring again might give another result than the run
// that left record, or returns "" if it would not. env is the present environment.
func Changed(record []byte, env []string) (reason string) {
	reason, _ = Check(record, env)
	return reason
}

// Check is Changed that also returns a record to keep in place of the old one,
// or nil. Files that were new or have been touched must be read to be checked;
// the refreshed record has their present stamps, and so is quicker to check.
func Check(encoded []byte, env []string) (reason string, refreshed []byte) {
	r, ok := decodeRecord(encoded)
	if !ok {
		return "there is no usable record of the last configure", nil
	}
	if r.void != "" {
		return r.void, nil
	}
	c := checker{record: r, env: newEnvironment(env)}
	reasons := make([]string, len(r.facts)+len(r.surveys))
	inParallel(len(reasons), func(i int) bool {
		if i < len(r.facts) {
			reasons[i] = c.checkFact(i)
		} else {
			reasons[i] = c.checkSurvey(i - len(r.facts))
		}
		return reasons[i] == ""
	})
	if i := slices.IndexFunc(reasons, func(reason string) bool { return reason != "" }); i >= 0 {
		return reasons[i], nil
	}
	if c.refreshed.Load() {
		return "", r.encode()
	}
	return "", nil
}

type checker struct {
	*record
	env       environment
	shared    Shared
	refreshed atomic.Bool
}

func (c *checker) checkFact(i int) string {
	old := c.facts[i]
	if old.kind == variableFact {
		if c.env.fingerprint(old.name) != old.value {
			return "the environment variable " + old.name + " changed"
		}
		return ""
	}
	if old.stamp != (stamp{}) {
		if info, err := os.Stat(old.name); err == nil && stampOf(info) == old.stamp {
			return ""
		} else if err == nil && old.value == unhashed {
			return old.name + " changed"
		}
	}
	now := ask(old.factKey, 0)
	switch {
	case now.value == old.value:
		if now.stamp != old.stamp {
			c.facts[i] = now
			c.refreshed.Store(true)
		}
		return ""
	case old.value == absent:
		return old.name + " appeared"
	case now.value == absent:
		return old.name + " is gone"
	}
	return old.name + " changed"
}

func (c *checker) checkSurvey(i int) string {
	old := c.surveys[i]
	if old.undisturbed() {
		return ""
	}
	now, _ := survey(old.search, old.skip, &c.shared)
	if now.result != old.result {
		return "other files now match " + old.String()
	}
	if !slices.Equal(now.folders, old.folders) {
		c.surveys[i] = now
		c.refreshed.Store(true)
	}
	return ""
}

// inParallel calls work for 0 to count-1 until a call returns false. Every
// index below that of the failed call is still done.
func inParallel(count int, work func(i int) bool) {
	const batch, maxWorkers = 32, 8
	var next atomic.Int64
	var stop atomic.Bool
	worker := func() {
		for !stop.Load() {
			start := int(next.Add(batch)) - batch
			if start >= count {
				return
			}
			for i := start; i < min(start+batch, count); i++ {
				if !work(i) {
					stop.Store(true)
					return
				}
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers, count/batch+1) - 1 {
		helpers.Go(worker)
	}
	worker()
	helpers.Wait()
}
