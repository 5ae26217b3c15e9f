package parallel

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"ortbuild/internal/base/diag"
)

func TestBatchesCoverEveryItemOnce(t *testing.T) {
	for _, count := range []int{0, 1, 128, 129, 1000} {
		visits := make([]int, count)
		Batches(count, func(start, end int) bool {
			for i := start; i < end; i++ {
				visits[i]++
			}
			return true
		})
		if !slices.Equal(visits, slices.Repeat([]int{1}, count)) {
			t.Errorf("%d items were visited %v times", count, visits)
		}
	}
}

func TestForStopsAfterARefusal(t *testing.T) {
	calls := 0
	For(10, 1, func(i int) bool {
		calls++
		return i < 3
	})
	if calls != 4 {
		t.Errorf("%d calls were made", calls)
	}
}

func failTogether(started *sync.WaitGroup) {
	started.Done()
	started.Wait()
	panic("out of luck")
}

func TestAPanicReachesTheCallerWithItsStack(t *testing.T) {
	var started sync.WaitGroup
	started.Add(2)
	step := func() { failTogether(&started) }
	err := func() (err error) {
		defer diag.Recover(&err)
		Do(step, step)
		return nil
	}()
	if err == nil || diag.From(err).Message != "internal error: out of luck" || !strings.Contains(err.Error(), "failTogether") {
		t.Errorf("got %v", err)
	}
}
