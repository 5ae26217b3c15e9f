package testrun

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/textfile"
	"ortbuild/internal/cmake/regex"
)

// filter holds a request's ways of choosing tests, ready to apply.
type filter struct {
	include, exclude, labels, excludeLabels, noSetup, noCleanup []*regex.Regexp

	numbers             func(int) bool  // nil when not given
	names, excludeNames map[string]bool // likewise
	err                 error
}

func (f *filter) compile(patterns ...string) []*regex.Regexp {
	var compiled []*regex.Regexp
	for _, pattern := range patterns {
		if re, err := regex.Compile(pattern); err != nil {
			f.err = request.Usagef("%q is not a regular expression: %v", pattern, err)
		} else if pattern != "" {
			compiled = append(compiled, re)
		}
	}
	return compiled
}

func (f *filter) readNames(file string) map[string]bool {
	if file == "" {
		return nil
	}
	data, err := os.ReadFile(file)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	f.err = cmp.Or(f.err, err)
	names := map[string]bool{}
	for line := range strings.Lines(string(data)) {
		names[strings.TrimRight(line, "\r\n")] = true
	}
	return names
}

// parseNumbers reads START,END,STRIDE,N,N..., of which any may be empty.
func (f *filter) parseNumbers(text string) func(int) bool {
	if text == "" {
		return nil
	}
	fields := []int{1, -1, 1}
	for i, field := range strings.Split(text, ",") {
		number, err := strconv.Atoi(field)
		switch {
		case field == "":
		case err != nil || number < 0:
			f.err = request.Usagef("-I takes START,END,STRIDE and test numbers, not %q", text)
		case i < 3:
			fields[i] = number
		default:
			fields = append(fields, number)
		}
	}
	start, end, stride := fields[0], fields[1], max(fields[2], 1)
	return func(n int) bool {
		return n >= start && (end < 0 || n <= end) && (n-start)%stride == 0 || slices.Contains(fields[3:], n)
	}
}

// allMatch reports whether every pattern matches one of texts.
func allMatch(patterns []*regex.Regexp, texts ...string) bool {
	return !slices.ContainsFunc(patterns, func(re *regex.Regexp) bool { return !slices.ContainsFunc(texts, re.MatchString) })
}

func anyMatches(patterns []*regex.Regexp, text string) bool {
	return slices.ContainsFunc(patterns, func(re *regex.Regexp) bool { return re.MatchString(text) })
}

func (f *filter) accepts(t *test) bool {
	return allMatch(f.include, t.name) && !anyMatches(f.exclude, t.name) &&
		allMatch(f.labels, t.labels()...) && (len(f.excludeLabels) == 0 || !allMatch(f.excludeLabels, t.labels()...)) &&
		(f.names == nil || f.names[t.name]) && !f.excludeNames[t.name]
}

// choose returns the tests to run, in the order declared, with their fixtures added and their order among them settled.
func choose(all []*test, wanted request.Tests, past *history) ([]*test, error) {
	f := &filter{}
	f.include, f.exclude = f.compile(wanted.Include), f.compile(wanted.Exclude)
	f.labels, f.excludeLabels = f.compile(wanted.Labels...), f.compile(wanted.ExcludeLabels...)
	f.noSetup, f.noCleanup = f.compile(wanted.NoSetup...), f.compile(wanted.NoCleanup...)
	f.names, f.excludeNames = f.readNames(wanted.NamesFile), f.readNames(wanted.ExcludeNamesFile)
	f.numbers = f.parseNumbers(wanted.Numbers)
	if f.err != nil {
		return nil, f.err
	}
	var chosen []*test
	accepted := 0
	for _, t := range all {
		take := f.accepts(t)
		switch {
		case wanted.RerunFailed && len(past.failed) > 0:
			take = take && past.failed[t.name]
		case f.numbers == nil:
		case wanted.Union:
			take = take || f.numbers(t.number)
		case take: // the numbers count the tests that the expressions leave
			accepted++
			take = f.numbers(accepted)
		}
		if take {
			chosen = append(chosen, t)
		}
	}
	for _, t := range chosen {
		t.command = slices.Concat(t.command, wanted.Args)
	}
	chosen = f.addFixtures(chosen, all)
	link(chosen)
	return chosen, findCycle(chosen)
}

// index groups tests by each element of a property.
func index(tests []*test, property string) map[string][]*test {
	groups := map[string][]*test{}
	for _, t := range tests {
		for _, key := range t.list(property) {
			groups[key] = append(groups[key], t)
		}
	}
	return groups
}

func (f *filter) addFixtures(chosen, all []*test) []*test {
	setups, cleanups := index(all, "FIXTURES_SETUP"), index(all, "FIXTURES_CLEANUP")
	taken := map[*test]bool{}
	for _, t := range chosen {
		taken[t] = true
	}
	add := func(tests []*test, unwanted bool) {
		for _, t := range tests {
			if !unwanted && !taken[t] {
				chosen, taken[t] = append(chosen, t), true
			}
		}
	}
	for i := 0; i < len(chosen); i++ { // those added may require more
		for _, fixture := range chosen[i].list("FIXTURES_REQUIRED") {
			add(setups[fixture], anyMatches(f.noSetup, fixture) || chosen[i].is("DISABLED"))
			add(cleanups[fixture], anyMatches(f.noCleanup, fixture) || chosen[i].is("DISABLED"))
		}
	}
	slices.SortFunc(chosen, func(a, b *test) int { return a.number - b.number })
	return chosen
}

// link says which tests wait for which. Tests that were not chosen hold nobody up.
func link(tests []*test) {
	setups, users := index(tests, "FIXTURES_SETUP"), index(tests, "FIXTURES_REQUIRED")
	byName := map[string][]*test{}
	for _, t := range tests {
		byName[t.name] = append(byName[t.name], t)
	}
	for _, t := range tests {
		for _, name := range t.list("DEPENDS") {
			t.after = append(t.after, byName[name]...)
		}
		for _, fixture := range t.list("FIXTURES_REQUIRED") {
			t.setups = append(t.setups, setups[fixture]...)
		}
		for _, fixture := range t.list("FIXTURES_CLEANUP") {
			others := slices.DeleteFunc(slices.Concat(setups[fixture], users[fixture]), func(other *test) bool { return other == t })
			t.after = append(t.after, others...)
		}
		t.after = append(t.after, t.setups...)
	}
}

func findCycle(tests []*test) error {
	cleared := map[*test]bool{}
	var trail []string
	var visit func(t *test) error
	visit = func(t *test) error {
		if done, seen := cleared[t]; done {
			return nil
		} else if seen {
			cycle := append(trail[slices.Index(trail, t.name):], t.name)
			return diag.Errorf(t.origin(), "tests wait for each other: %s", strings.Join(cycle, " -> ")).
				WithHint("check their DEPENDS and FIXTURES_ properties")
		}
		cleared[t], trail = false, append(trail, t.name)
		for _, other := range t.after {
			if err := visit(other); err != nil {
				return err
			}
		}
		cleared[t], trail = true, trail[:len(trail)-1]
		return nil
	}
	for _, t := range tests {
		if err := visit(t); err != nil {
			return err
		}
	}
	return nil
}

// origin returns the add_test of the project's own files, or nil.
func (t *test) origin() *diag.Origin {
	triples := t.list("_BACKTRACE_TRIPLES")
	if len(triples) < 2 {
		return nil
	}
	line, _ := strconv.Atoi(triples[1])
	return diag.At(triples[0], line)
}
