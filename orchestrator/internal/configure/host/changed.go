package host

import (
	"slices"
	"strings"
	"sync/atomic"

	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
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
// The variables named by assumed count as unchanged, whatever env holds.
func Check(encoded []byte, env []string, assumed ...string) (reason string, refreshed []byte) {
	r, ok := decodeRecord(encoded)
	if !ok {
		return "there is no usable record of the last configure", nil
	}
	if r.void != "" {
		return r.void, nil
	}
	c := checker{record: r, env: newEnvironment(env), assumed: assumed}
	reasons := make([]string, len(r.facts)+len(r.surveys))
	parallel.Batches(len(reasons), func(start, end int) bool {
		var folders folderStamps
		for i := start; i < end; i++ {
			if i < len(r.facts) {
				reasons[i] = c.checkFact(i, &folders)
			} else {
				reasons[i] = c.checkSurvey(i-len(r.facts), &folders)
			}
			if reasons[i] != "" {
				return false
			}
		}
		return true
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
	assumed   []string
	shared    Shared
	refreshed atomic.Bool
}

func (c *checker) checkFact(i int, folders *folderStamps) string {
	old := c.facts[i]
	stamped := old.stamp != stamp{}
	var now *fact
	switch old.kind {
	case variableFact:
		if c.env.fingerprint(old.name) != old.value && !slices.Contains(c.assumed, proc.EnvKey(old.name)) {
			return "the environment variable " + old.name + " changed"
		}
		return ""
	case gitAnswerFact:
		if askGit(old.name) != old.value {
			return "git tells of other changes in " + strings.Split(old.name, "\x00")[0]
		}
		return ""
	case hiddenAbsenceFact:
		if found := findHidden(old.name, old.value); found != "" {
			return found + " appeared"
		}
		return ""
	case rosterFact:
		now = &fact{factKey: old.factKey, value: old.value, stamp: folders.of(old.name)}
		if stamped && now.stamp == old.stamp {
			return ""
		}
		if missing := missingFromRoster(old, &c.shared); missing != "" {
			return missing + " is gone"
		}
	case modeFact, ownModeFact:
		folder := folders.of(parent(old.name))
		if stamped && folder == old.stamp {
			return ""
		}
		now = askMode(old.factKey, folder)
	default:
		if info, err := quickio.Stat(old.name); err == nil && stamped && info.Stamp == old.stamp {
			return ""
		} else if err == nil && old.value == unhashed {
			return old.name + " changed"
		}
		now = ask(old.factKey, 0)
	}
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

func (c *checker) checkSurvey(i int, folders *folderStamps) string {
	old := c.surveys[i]
	if old.undisturbed(folders) {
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
