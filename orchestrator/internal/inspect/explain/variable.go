// Package explain tells why a configuration is as it is, from the origins that its values carry.
package explain

import (
	"cmp"
	"fmt"
	"strings"

	"ortbuild/internal/api/report"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/orchestrator/internal/configure/options"
)

// step describes something that origin did, with the calls and conditions that led to it.
func step(origin *diag.Origin, text string) report.Step {
	if origin == nil {
		return report.Step{Text: text}
	}
	s := report.Step{At: origin.String(), Text: text}
	for o := origin.Parent; o != nil; o = o.Parent {
		via := report.Step{At: o.String(), Text: "in " + o.Command + "()"}
		if o.Condition != "" {
			via.Text = "under " + strings.Join(strings.Fields(o.Condition), " ")
		}
		s.Via = append(s.Via, via)
	}
	return s
}

func quoted(value string) string { return cmp.Or(value, `""`) }

// Variable tells each assignment to a variable, in order.
func Variable(name string, history *options.History) []report.Topic {
	v := history.Variable(name)
	if v == nil || v.Requested == nil && len(v.Assignments) == 0 {
		return nil
	}
	final, origin := v.Final()
	topic := report.Topic{Summary: fmt.Sprintf("%s is %s.", name, quoted(final))}
	if origin == nil && final == "" {
		topic.Summary = name + " is not set."
	}
	if asked := v.Requested; asked != nil {
		topic.Steps = append(topic.Steps, step(asked.Origin, "asks for "+quoted(asked.Value)))
		if !options.SameValue(asked.Value, final) {
			topic.Summary = fmt.Sprintf("%s is %s: the project overrode your %s.", name, quoted(final), quoted(asked.Value))
		}
	}
	for _, a := range v.Assignments {
		topic.Steps = append(topic.Steps, step(a.Origin, describe(a)))
	}
	if because := requestsBehind(origin, history); because != "" {
		topic.Steps = append(topic.Steps, report.Step{Text: because})
	}
	return []report.Topic{topic}
}

func describe(a interp.Assignment) string {
	switch {
	case a.Unset:
		return "unsets it"
	case a.Ignored:
		return fmt.Sprintf("gives the default %s, which leaves the present value alone", quoted(a.Value))
	case a.Option:
		return "declares it with the default " + quoted(a.Value)
	case a.Cache:
		return "forces it to " + quoted(a.Value)
	default:
		return "sets it to " + quoted(a.Value)
	}
}

// requestsBehind names the user's own values that the conditions above origin test.
func requestsBehind(origin *diag.Origin, history *options.History) string {
	var causes []string
	for _, branch := range origin.Conditions() {
		for _, word := range conditionWords(branch.Condition) {
			v := history.Variable(word)
			if v == nil || v.Requested == nil {
				continue
			}
			causes = append(causes, fmt.Sprintf("%s=%s (from %s)", word, v.Requested.Value, v.Requested.Origin.Pos))
		}
	}
	if len(causes) == 0 {
		return ""
	}
	return "Those conditions test " + strings.Join(distinct.InPlace(causes), " and ") + "."
}

// conditionWords returns all in a condition that may be a variable's name.
func conditionWords(condition string) []string {
	return strings.FieldsFunc(condition, func(r rune) bool { return strings.ContainsRune(" \t\r\n()${}\"", r) })
}
