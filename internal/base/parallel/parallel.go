// Package parallel runs work side by side and waits for it. A panic in the work
// is raised again in the caller, so whatever recovers the caller's panics covers it.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"

	"ortbuild/internal/base/diag"
)

// For calls work for 0 to count-1, at most limit at a time, until a call
// returns false. Every call before that one is still made.
func For(count, limit int, work func(i int) bool) {
	var (
		next     atomic.Int64
		stop     atomic.Bool
		panicked atomic.Pointer[diag.Diagnostic]
		others   sync.WaitGroup
	)
	drain := func() {
		defer diag.RecoverTo(func(problem *diag.Diagnostic) {
			panicked.CompareAndSwap(nil, problem)
			stop.Store(true)
		})
		for !stop.Load() {
			if i := int(next.Add(1)) - 1; i >= count || !work(i) {
				stop.Store(true)
			}
		}
	}
	for range min(count, limit) - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
	if problem := panicked.Load(); problem != nil {
		panic(problem)
	}
}

// Batches is For, on all processors, for items too cheap to hand out singly: work gets those from start to end-1.
func Batches(count int, work func(start, end int) bool) {
	const size = 128
	For((count+size-1)/size, runtime.GOMAXPROCS(0), func(i int) bool { return work(i*size, min((i+1)*size, count)) })
}

// Do runs all the steps at once.
func Do(steps ...func()) {
	For(len(steps), len(steps), func(i int) bool {
		steps[i]()
		return true
	})
}
