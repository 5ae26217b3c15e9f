package testrun

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/request"
)

// list prints tests in place of running them.
func (p *printer) list(tests []*test) error {
	switch p.List {
	case "json-v1":
		text, err := json.MarshalIndent(describeAll(tests, p.Env), "", "  ")
		p.printf("%s\n", text)
		return err
	case "labels":
		p.printf("Test project %s\n", p.Dir)
		if labels := slices.Sorted(maps.Keys(index(tests, "LABELS"))); len(labels) > 0 {
			p.printf("All Labels:\n  %s\n", strings.Join(labels, "\n  "))
		} else {
			p.printf("No Labels Exist\n")
		}
	case "human":
		p.printf("Test project %s\n", p.Dir)
		for _, t := range tests {
			p.relay(t, "Test command: "+commandLine(t.command))
			note := ""
			if t.is("DISABLED") {
				note = " (Disabled)"
			}
			p.printf("  Test %*s: %s%s\n", p.numberWidth+1, "#"+strconv.Itoa(t.number), t.name, note)
		}
		p.printf("\nTotal Tests: %d\n", len(tests))
	default:
		return request.Usagef("tests can be shown as human or json-v1, not %s", p.List)
	}
	return p.saveLog()
}

type object = map[string]any

// describeAll returns CTest's "ctestInfo" document, which editors read.
func describeAll(tests []*test, env []string) object {
	files, nodes, described := []string{}, []object{}, []object{}
	for _, t := range tests {
		entry := object{"name": t.name, "properties": describeProperties(t)}
		if program := t.program(env); program != "" {
			entry["command"] = append([]string{program}, t.command[1:]...)
		}
		if origin := t.origin(); origin != nil {
			if !slices.Contains(files, origin.File) {
				files = append(files, origin.File)
			}
			entry["backtrace"] = len(nodes)
			nodes = append(nodes, object{"command": 0, "file": slices.Index(files, origin.File), "line": origin.Line})
		}
		described = append(described, entry)
	}
	return object{
		"kind": "ctestInfo", "version": object{"major": 1, "minor": 0}, "tests": described,
		"backtraceGraph": object{"commands": []string{"add_test"}, "files": files, "nodes": nodes},
	}
}

func describeProperties(t *test) []object {
	var properties []object
	for _, name := range slices.Sorted(maps.Keys(t.properties)) {
		var content any = t.properties[name]
		if isList(name) {
			content = t.list(name)
		}
		switch name {
		case "_BACKTRACE_TRIPLES", "WORKING_DIRECTORY", "TIMEOUT_SIGNAL_NAME", "TIMEOUT_SIGNAL_GRACE_PERIOD":
			continue
		case "TIMEOUT_AFTER_MATCH":
			if words := t.list(name); len(words) > 1 {
				content = object{"timeout": t.numeric(name), "regex": words[1:]}
			}
		case "DISABLED", "RUN_SERIAL", "WILL_FAIL", "PROCESSOR_AFFINITY":
			content = t.is(name)
		case "COST", "PROCESSORS", "SKIP_RETURN_CODE", "TIMEOUT":
			content = t.numeric(name)
		}
		properties = append(properties, object{"name": name, "value": content})
	}
	return append(properties, object{"name": "WORKING_DIRECTORY", "value": t.workingDir()})
}
