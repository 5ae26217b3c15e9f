package observe

import (
	"testing"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/wire"
)

func TestEvidenceCoversOnlyWhatItHasSeenChange(t *testing.T) {
	start := time.Date(2030, time.March, 5, 10, 10, 10, 0, time.Local)
	const day = 24 * time.Hour
	at := func(run, file time.Duration) []Span {
		now, written := start.Add(run), start.Add(file)
		return []Span{Between(now, now), Between(written, written)}
	}
	e := Evidence{}
	e.Weigh(digest.Digest{}, at(0, 0), nil)
	for _, step := range []struct{ run, file, covered, coveredFile, uncovered, uncoveredFile time.Duration }{
		{run: time.Second, uncovered: 5 * time.Second},
		{run: 5 * time.Second, covered: 30 * time.Second, uncovered: time.Minute},
		{run: time.Minute, covered: 9 * time.Minute, uncovered: time.Hour},
		{run: 26 * time.Hour, covered: 2 * day, uncovered: 7 * day},
		{run: 40 * day, covered: 200 * day, uncovered: 365 * day},
		{run: 41 * day, covered: 42 * day, uncovered: 42 * day, uncoveredFile: time.Millisecond},
		{run: 42 * day, file: time.Minute, covered: 43 * day, coveredFile: 2 * time.Minute, uncovered: 43 * day, uncoveredFile: day},
	} {
		agrees := e.Weigh(digest.Digest{}, at(step.run, step.file), nil)
		var stored wire.Encoder
		e.Encode(&stored)
		e = DecodeEvidence(wire.NewDecoder(stored.Data))
		if !agrees || !e.Covers(at(step.covered, step.coveredFile), nil) || e.Covers(at(step.uncovered, step.uncoveredFile), nil) {
			t.Errorf("wrong after %+v", step)
		}
	}
	if e.Weigh(digest.Digest{1}, at(43*day, 0), nil) || e.Weigh(digest.Digest{}, at(44*day, 0), nil) || e.Covers(at(45*day, 0), nil) {
		t.Error("a run that differed was forgotten")
	}
}

func TestEvidenceOfARunDuringWhichTheMinuteTurned(t *testing.T) {
	at := func(from, to int) []Span {
		second := func(n int) time.Time { return time.Date(2030, time.March, 5, 10, 10, n, 0, time.Local) }
		return []Span{Between(second(from), second(to))}
	}
	e := Evidence{}
	e.Weigh(digest.Digest{}, at(59, 61), nil)
	e.Weigh(digest.Digest{}, at(65, 67), nil)
	if !e.Covers(at(70, 70), nil) || e.Covers(at(120, 120), nil) {
		t.Error("it does not cover just the minute of the second run")
	}
}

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
		had := func(r run) ([]Span, Circumstances) {
			now := time.Date(2030, time.March, 5, 10, 10, 10, 0, time.Local).Add(r.after)
			return []Span{Between(now, now)}, CircumstancesOf(r.env, r.folder)
		}
		var e Evidence
		for _, r := range []run{{folder: "/w/gcc/one"}, c.second} {
			span, circumstances := had(r)
			e.Weigh(digest.Digest{}, span, circumstances)
		}
		if covered := e.Covers(had(c.third)); covered != c.covered {
			t.Errorf("%s: covered is %v", name, covered)
		}
	}
}
