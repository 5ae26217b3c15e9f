package interp

import (
	"runtime"
	"runtime/metrics"
)

// DefaultMaxHeap is the memory that one run may keep in use. It stops the runaways that
// no count in limits.go sees: of targets, rules, functions, the environment and held files.
const DefaultMaxHeap = 2 << 30

// The heap is looked at once commands have been given heapInterval bytes, each
// counting as commandWeight more. That is every 256 commands at the least.
const (
	heapInterval  = 16 << 20
	commandWeight = 64 << 10
)

// checkHeap is called before each command, and returns an error if more than Config.MaxHeap is in use.
func (l *limits) checkHeap(args []string) error {
	l.sinceHeapCheck += commandWeight
	for _, arg := range args {
		l.sinceHeapCheck += len(arg)
	}
	if l.sinceHeapCheck < heapInterval {
		return nil
	}
	l.sinceHeapCheck = 0
	// Garbage counts until it is collected. The margin keeps a run just below the limit from collecting at every look.
	limit := l.maxHeap
	if heapSize() <= limit+limit/4 {
		return nil
	}
	runtime.GC()
	if heapSize() <= limit {
		return nil
	}
	return l.stack.Fatalf("running the CMake code takes more than the limit of %d MiB of memory", limit>>20).
		WithHint("look for a loop or a recursion that keeps making targets, rules, properties, functions or files")
}

func heapSize() uint64 {
	sample := [1]metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample[:])
	return sample[0].Value.Uint64()
}
