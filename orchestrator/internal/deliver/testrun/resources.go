package testrun

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/textfile"
)

// resources are what a resource spec file offers, by type. Without such a file, RESOURCE_GROUPS means nothing.
type resources map[string][]*resource

type resource struct {
	id          string
	slots, used int
}

func loadResources(file string) (resources, error) {
	var spec struct {
		Version struct{ Major, Minor int }
		Local   []map[string][]struct {
			ID    string
			Slots *int
		}
	}
	data, err := os.ReadFile(file)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &spec)
	}
	if err != nil {
		return nil, diag.Errorf(diag.At(file, 0), "cannot read the resource spec file: %w", err)
	}
	if spec.Version.Major != 1 || spec.Version.Minor != 0 || len(spec.Local) > 1 {
		return nil, diag.Errorf(diag.At(file, 0), `a resource spec file must have version 1.0 and one object in "local"`)
	}
	offered := resources{}
	for _, machine := range spec.Local {
		for kind, listed := range machine {
			for _, one := range listed {
				offered[kind] = append(offered[kind], &resource{id: one.ID, slots: *cmp.Or(one.Slots, new(1))})
			}
		}
	}
	return offered, nil
}

// demand is a number of slots that one of a test's groups needs of a single resource.
type demand struct {
	group int
	kind  string
	slots int
	from  *resource // once it is met
}

// demandsOf reads RESOURCE_GROUPS, each element of which is [COUNT,]TYPE:SLOTS,...
func demandsOf(t *test) (demands []*demand, groups int, err error) {
	const mostGroups = 1 << 16
	for _, element := range t.list("RESOURCE_GROUPS") {
		fields := strings.FieldsFunc(element, func(r rune) bool { return r == ',' })
		first, _, _ := strings.Cut(element, ",")
		count, err := strconv.Atoi(first)
		if err != nil {
			count = 1
		} else {
			fields = fields[1:]
		}
		if count < 0 || count > mostGroups {
			return nil, 0, fmt.Errorf("RESOURCE_GROUPS: %d is not a number of groups", count)
		}
		for range count {
			for _, field := range fields {
				kind, text, _ := strings.Cut(field, ":")
				slots, err := strconv.Atoi(text)
				if err != nil || slots < 0 {
					return nil, 0, fmt.Errorf("RESOURCE_GROUPS: %q is not TYPE:SLOTS", field)
				}
				demands = append(demands, &demand{group: groups, kind: kind, slots: slots})
			}
			groups++
		}
	}
	return demands, groups, nil
}

// take meets all the demands from what is free, or none. It starts at the emptiest resource, which spreads tests over them.
func (r resources) take(demands []*demand) bool {
	byKind := map[string][]*demand{}
	for _, d := range demands {
		byKind[d.kind] = append(byKind[d.kind], d)
	}
	for kind, wanted := range byKind {
		slices.SortStableFunc(wanted, func(a, b *demand) int { return b.slots - a.slots })
		spare := 0
		for _, one := range r[kind] {
			spare += one.free()
		}
		for _, d := range wanted {
			spare -= d.slots
		}
		offered := slices.SortedStableFunc(slices.Values(r[kind]), func(a, b *resource) int { return b.free() - a.free() })
		if spare < 0 || !place(wanted, offered) {
			giveBack(demands)
			return false
		}
	}
	return true
}

func (r *resource) free() int { return r.slots - r.used }

// place backtracks, and tries only one of the resources that have equally much free.
func place(demands []*demand, offered []*resource) bool {
	if len(demands) == 0 {
		return true
	}
	d, tried := demands[0], map[int]bool{}
	for _, one := range offered {
		if one.free() < d.slots || tried[one.free()] {
			continue
		}
		tried[one.free()] = true
		d.from, one.used = one, one.used+d.slots
		if place(demands[1:], offered) {
			return true
		}
		giveBack(demands[:1])
	}
	return false
}

func giveBack(demands []*demand) {
	for _, d := range demands {
		if d.from != nil {
			d.from.used -= d.slots
			d.from = nil
		}
	}
}

// grant is what a test was given for its run.
type grant struct {
	demands []*demand
	env     []string
	refusal *result // of a test that can never have what it needs
}

// reserve returns nil if the test must wait for others to end. idle says that none is running.
func (r resources) reserve(t *test, idle bool) *grant {
	if r == nil {
		return &grant{}
	}
	demands, groups, err := demandsOf(t)
	switch {
	case err != nil:
		return &grant{refusal: notRun("Failed to start", err.Error())}
	case r.take(demands):
		return &grant{demands: demands, env: describeGroups(demands, groups)}
	case idle:
		return &grant{refusal: notRun("Insufficient resources", "The resource spec file offers less than RESOURCE_GROUPS "+t.properties["RESOURCE_GROUPS"])}
	}
	return nil
}

// describeGroups returns the variables that tell a test what it has.
func describeGroups(demands []*demand, groups int) []string {
	shares := make([]map[string][]string, groups)
	for _, d := range demands {
		if shares[d.group] == nil {
			shares[d.group] = map[string][]string{}
		}
		shares[d.group][d.kind] = append(shares[d.group][d.kind], fmt.Sprintf("id:%s,slots:%d", d.from.id, d.slots))
	}
	env := []string{fmt.Sprint("CTEST_RESOURCE_GROUP_COUNT=", groups)}
	for group, byKind := range shares {
		name, kinds := fmt.Sprint("CTEST_RESOURCE_GROUP_", group), slices.Sorted(maps.Keys(byKind))
		env = append(env, name+"="+strings.Join(kinds, ","))
		for _, kind := range kinds {
			env = append(env, name+"_"+strings.ToUpper(kind)+"="+strings.Join(byKind[kind], ";"))
		}
	}
	return env
}
