package engine

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/store"
)

const (
	stepKeyVersion  = "ortbuild step 1"
	stepHistoryKind = "step history 1"
)

// restoreOrRun waits for any other action that has the same step in hand, so that it runs once.
func (s *stepRun) restoreOrRun() (actor.StepResult, error) {
	x, key := s.main.execution, actor.Key(digest.Strings(stepKeyVersion), s.Parts)
	done, busy := x.Pool.claim(key)
	for ; busy != nil; done, busy = x.Pool.claim(key) {
		select {
		case <-busy:
		case <-x.ctx.Done():
			return actor.StepResult{}, errStopped
		}
	}
	defer done()
	s.noteKey(key)

	stored := s.lookUp(key)
	if stored != nil && !x.VerifyHits {
		if printed, ok := s.restore(stored); ok {
			s.report.Outcome = event.Cached
			return actor.StepResult{Printed: printed}, nil
		}
	}
	result, err := s.run()
	if err != nil || result.Failed || len(s.Parts) == 0 {
		return result, err
	}
	if s.report.Outcome == event.Ran {
		s.noteHistory()
	}
	made := s.capture(result.Printed)
	if made == nil {
		return result, nil
	}
	x.cache.failed(x.Store.PutResult(key, made))
	s.publish(key, made)
	if stored != nil && x.VerifyHits && !slices.Equal(stored.Files, made.Files) {
		return result, fmt.Errorf("what %s made differs from the cached copy: either the tool is not repeatable, or it reads something that the key misses", s.Kind)
	}
	return result, nil
}

func (s *stepRun) lookUp(key digest.Digest) *store.Result {
	x := s.main.execution
	if result, ok := x.Store.GetResult(key); ok && x.cache.hasBlobs(result) {
		s.publish(key, result) // a warm machine fills a new server
		return result
	}
	if x.RemoteCache == nil {
		return nil
	}
	result, ok := x.RemoteCache.Fetch(x.ctx, key)
	if !ok {
		return nil
	}
	x.cache.failed(x.Store.PutResult(key, result))
	return result
}

func (s *stepRun) publish(key digest.Digest, result *store.Result) {
	if remote := s.main.execution.RemoteCache; remote != nil && remote.Uploading() {
		remote.Publish(key, result)
	}
}

// restore writes a result's files. After any trouble the step runs, and so writes them again or says why it cannot.
func (s *stepRun) restore(result *store.Result) (printed string, ok bool) {
	text, ok := s.Form.Place(actor.Printout, []byte(result.Output))
	if !ok || len(result.Files) != len(s.Outputs) {
		return "", false
	}
	for i, file := range result.Files {
		data, err := s.main.execution.Store.Get(file.Digest)
		if err != nil || file.Name != strconv.Itoa(i) {
			return "", false
		}
		placed, ok := s.Form.Place(i, data)
		if !ok || actor.WriteOutput(s.Outputs[i], placed) != nil {
			return "", false
		}
	}
	return string(text), true
}

// capture stores the files that the step made, and returns its result; nil if there is none to keep.
func (s *stepRun) capture(printed string) *store.Result {
	x := s.main.execution
	text, ok := s.Form.Portable(actor.Printout, []byte(printed))
	if !ok {
		return nil
	}
	result := &store.Result{Output: string(text)}
	for i, name := range s.Outputs {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil
		}
		portable, ok := s.Form.Portable(i, data)
		if !ok {
			return nil
		}
		blob, err := x.Store.Put(portable)
		if err != nil {
			x.cache.failed(err)
			return nil
		}
		result.Files = append(result.Files, store.File{Name: strconv.Itoa(i), Blob: blob})
	}
	return result
}

// stepListKey is where the store lists the keys of an action's steps, so that they are exported with it.
func stepListKey(d *description) digest.Digest {
	return digest.Strings(stepKeyVersion, string(d.base[:]))
}

func (s *stepRun) noteKey(key digest.Digest) {
	group := &s.main.steps
	group.mu.Lock()
	defer group.mu.Unlock()
	group.keys = append(group.keys, key)
}

// listSteps follows the last step.
func (m *mainRun) listSteps() {
	x := m.execution
	if len(m.steps.keys) == 0 {
		return
	}
	var list wire.Encoder
	for _, key := range m.steps.keys {
		list.Digest(key)
	}
	blob, err := x.Store.Put(list.Data)
	if err == nil {
		err = x.Store.PutResult(stepListKey(m.description), &store.Result{Files: []store.File{{Name: "steps", Blob: blob}}})
	}
	x.cache.failed(err)
}

// usedSteps returns the keys of an action's steps, and that of their list.
func (c *cache) usedSteps(d *description) []digest.Digest {
	list, ok := c.Store.GetResult(stepListKey(d))
	if !ok || len(list.Files) != 1 {
		return nil
	}
	keys := []digest.Digest{stepListKey(d)}
	data, _ := c.Store.Get(list.Files[0].Digest) // a list that is gone is an empty one
	for in := wire.NewDecoder(data); in.More(); {
		keys = append(keys, in.Digest())
	}
	return keys
}

func (s *stepRun) historyKey() digest.Digest {
	x := s.main.execution
	ofAction := x.cache.historyKey(x.job)
	return digest.Strings(string(ofAction[:]), s.Kind, s.Variant)
}

func (s *stepRun) noteHistory() {
	var e wire.Encoder
	e.Int(int64(s.report.Duration))
	e.Int(s.report.PeakMemory)
	x := s.main.execution
	x.cache.failed(x.Store.PutRecord(stepHistoryKind, s.historyKey(), e.Data))
}

// ticket asks for what the step of this name took last time, in any build folder, else for what its like have taken.
func (s *stepRun) ticket() ticket {
	x := s.main.execution
	var duration, measured int64
	if len(s.Parts) > 0 && x.Store != nil {
		data, _ := x.Store.GetRecord(stepHistoryKind, s.historyKey()) // without one, both are 0
		in := wire.NewDecoder(data)
		duration, measured = in.Int(), in.Int()
	}
	return ticket{
		priority: begun + x.ticket.priority + time.Duration(duration),
		memory:   x.expectedMemory(s.familyPeak(), measured, s.Memory),
	}
}

func (s *stepRun) familyPeak() *atomic.Int64 {
	x := s.main.execution
	return x.peakOf(family{x.job.Target, action.Kind("step " + s.Kind), x.job.Tool})
}
