package pkgconfig

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// parseFile returns the fields of a .pc file, with its variables replaced. variables holds those that are defined beforehand.
// strictness is STRICT, PERMISSIVE or BEST_EFFORT.
func parseFile(text string, variables map[string]string, strictness string) (map[string]string, error) {
	entry, reference := regexp.MustCompile(`^([\w.]+)\s*([:=])\s*(.*)$`), regexp.MustCompile(`\$\{[^}]*\}`)
	fields, own := map[string]string{}, map[string]bool{}
	var problem error
	complain := func(applies bool, format string, args ...any) {
		if applies && problem == nil {
			problem = fmt.Errorf(format, args...)
		}
	}
	strict := strictness == "STRICT"
	text = strings.NewReplacer("\uFEFF", "", "\\\r\n", "", "\\\n", "", `\#`, "\x00").Replace(text)
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(strings.ReplaceAll(line, "\x00", "#"))
		match := entry.FindStringSubmatch(line)
		if match == nil {
			complain(line != "", "%q is neither a variable nor a field", line)
			continue
		}
		name := strings.Replace(match[1], "CFlags", "Cflags", 1)
		content := reference.ReplaceAllStringFunc(match[3], func(used string) string {
			text, defined := variables[used[2:len(used)-1]]
			complain(strict && !defined && match[2] == "=", "%s is not defined", used)
			return text
		})
		complain(strict && own[name+match[2]], "%s is given twice", name)
		own[name+match[2]] = true
		switch {
		case match[2] == "=":
			variables[name] = content
		case name == "Name" || name == "Description" || name == "Version":
			fields[name] = content
		default:
			fields[name] = strings.TrimSpace(fields[name] + " " + content)
		}
	}
	for _, name := range []string{"Name", "Description", "Version"} {
		complain(!own[name+":"], "it has no %s", name)
	}
	if strictness == "BEST_EFFORT" {
		return fields, nil
	}
	return fields, problem
}

// packageNames returns the names in a field such as Requires, without their versions.
func packageNames(field string) []string {
	versions := regexp.MustCompile(`[<>=!]+\s*[^\s,]*|,`)
	return strings.Fields(versions.ReplaceAllString(field, " "))
}

// satisfies reports whether a version meets a requirement such as ">= 1.2". One without an operator asks for that version.
func satisfies(version, requirement string, exact bool) bool {
	requirement = strings.TrimSpace(requirement)
	wanted := strings.TrimLeft(requirement, "<>=!")
	operator := requirement[:len(requirement)-len(wanted)]
	wanted = strings.TrimSpace(wanted)
	if exact || requirement == "" {
		return version == wanted || !exact
	}
	order := compareVersions(version, wanted)
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(cmp.Or(operator, "="), [...]string{"<", "=", ">"}[order+1])
}

// compareVersions orders versions as pkg-config and RPM do: by runs of digits or of letters, with a tilde before all else.
func compareVersions(a, b string) int {
	segment := regexp.MustCompile(`~|[0-9]+|[A-Za-z]+`)
	left, right := append(segment.FindAllString(a, -1), ""), append(segment.FindAllString(b, -1), "")
	rank := func(part string) int {
		switch {
		case part == "~":
			return 0
		case part == "":
			return 1
		case part[0] > '9':
			return 2
		}
		return 3
	}
	return slices.CompareFunc(left, right, func(x, y string) int {
		if rank(x) == 3 && rank(y) == 3 {
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
			return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		}
		return cmp.Or(cmp.Compare(rank(x), rank(y)), strings.Compare(x, y))
	})
}
