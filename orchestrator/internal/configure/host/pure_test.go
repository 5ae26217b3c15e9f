package host

import (
	"testing"
	"time"

	"ortbuild/internal/observe"
)

func TestRunsThatAgreeRuleOutOnlyWhatDifferedBetweenThem(t *testing.T) {
	type run struct {
		after  time.Duration
		folder string
		env    []string
	}
	const soon = 5 * time.Second
	for name, c := range map[string]struct {
		second, third run
		covered       bool
	}{
		"another neighbour":     {run{soon, "/w/gcc/two", nil}, run{2 * soon, "/w/gcc/three", nil}, true},
		"another parent":        {run{soon, "/w/gcc/two", nil}, run{2 * soon, "/w/clang/two", nil}, false},
		"another name":          {run{soon, "/w/clang/one", nil}, run{2 * soon, "/w/icc/two", nil}, false},
		"runs side by side":     {run{0, "/w/gcc/two", nil}, run{soon, "/w/gcc/three", nil}, false},
		"another minute":        {run{soon, "/w/gcc/two", nil}, run{time.Minute, "/w/gcc/three", nil}, false},
		"a third minute":        {run{time.Minute, "/w/gcc/two", nil}, run{2 * time.Minute, "/w/gcc/three", nil}, true},
		"another hour":          {run{time.Minute, "/w/gcc/two", nil}, run{time.Hour, "/w/gcc/three", nil}, false},
		"a terminal's variable": {run{soon, "/w/gcc/two", nil}, run{2 * soon, "/w/gcc/two", []string{"COLUMNS=40"}}, false},
		"a third value of it":   {run{soon, "/w/gcc/two", []string{"COLUMNS=9"}}, run{2 * soon, "/w/gcc/two", []string{"COLUMNS=40"}}, true},
	} {
		had := func(r run) (observe.Span, observe.Circumstances) {
			now := time.Date(2030, time.March, 5, 10, 10, 10, 0, time.Local).Add(r.after)
			return observe.Between(now, now), observe.CircumstancesOf(r.env, r.folder)
		}
		var e evidence
		for _, r := range []run{{folder: "/w/gcc/one"}, c.second} {
			span, circumstances := had(r)
			e.weigh(result{{}}, span, circumstances)
		}
		if covered := e.covers(had(c.third)); covered != c.covered {
			t.Errorf("%s: covered is %v", name, covered)
		}
	}
}
