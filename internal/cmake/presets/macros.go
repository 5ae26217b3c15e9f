package presets

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/cmake/regex"
)

// expander expands the macros of one preset and evaluates its condition. It keeps its first error.
type expander struct {
	file                       *File
	fileDir, preset, generator string
	env                        object
	expanding                  []string // the variables of env being expanded
	err                        error
}

func (x *expander) fail(format string, args ...any) {
	if x.err == nil {
		x.err = fmt.Errorf(format, args...)
	}
}

func (x *expander) expand(text string) string {
	var result strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		result.WriteString(before)
		if !found {
			return result.String()
		}
		namespace, rest, opened := strings.Cut(after, "{")
		if !opened || !slices.Contains([]string{"", "env", "penv", "vendor"}, namespace) {
			result.WriteByte('$')
			text = after
			continue
		}
		name, rest, closed := strings.Cut(rest, "}")
		if !closed {
			x.fail("a macro in %q has no closing brace", text)
		}
		result.WriteString(x.macro(namespace, name))
		text = rest
	}
}

func (x *expander) expandAll(texts []string) (expanded []string) {
	for _, text := range texts {
		expanded = append(expanded, x.expand(text))
	}
	return expanded
}

func (x *expander) macro(namespace, name string) string {
	if own, ok := x.env[name].(string); ok && namespace == "env" {
		return x.variable(name, own)
	}
	if namespace == "env" || namespace == "penv" {
		text, _ := x.file.world.LookupEnv(name)
		return text
	}
	source := x.file.sourceDir
	text, known := map[string]string{
		"sourceDir": source, "sourceParentDir": path.Dir(source), "sourceDirName": path.Base(source),
		"presetName": x.preset, "generator": x.generator, "fileDir": x.fileDir, "dollar": "$",
		"hostSystemName": strings.ToUpper(runtime.GOOS[:1]) + runtime.GOOS[1:], "pathListSep": string(os.PathListSeparator),
	}[name]
	if !known || namespace != "" {
		x.fail("unknown macro $%s{%s}", namespace, name)
	}
	return text
}

func (x *expander) variable(name, text string) string {
	if slices.Contains(x.expanding, name) {
		x.fail("environment variable %s refers to itself; $penv{%s} is the value from outside", name, name)
		return ""
	}
	x.expanding = append(x.expanding, name)
	defer func() { x.expanding = x.expanding[:len(x.expanding)-1] }()
	return x.expand(text)
}

func (x *expander) environment() map[string]*string {
	env := map[string]*string{}
	for name, v := range x.env {
		env[name] = nil
		if text, ok := v.(string); ok {
			env[name] = new(x.variable(name, text))
		}
	}
	return env
}

func (x *expander) holds(condition any) bool {
	fields := asObject(condition)
	if fields == nil {
		return condition != false
	}
	switch kind := fields.text("type"); kind {
	case "const":
		return fields["value"] == true
	case "equals", "notEquals":
		return (x.expand(fields.text("lhs")) == x.expand(fields.text("rhs"))) == (kind == "equals")
	case "inList", "notInList":
		wanted := x.expand(fields.text("string"))
		return slices.ContainsFunc(fields.strings("list"), func(s string) bool { return x.expand(s) == wanted }) == (kind == "inList")
	case "matches", "notMatches":
		pattern, err := regex.Compile(x.expand(fields.text("regex")))
		if err != nil {
			x.fail("%v", err)
			return false
		}
		return pattern.MatchString(x.expand(fields.text("string"))) == (kind == "matches")
	case "anyOf", "allOf":
		parts, _ := fields["conditions"].([]any)
		decisive := kind == "anyOf"
		return slices.ContainsFunc(parts, func(part any) bool { return x.holds(part) == decisive }) == decisive
	case "not":
		return !x.holds(fields["condition"])
	default:
		x.fail("unknown condition type %q", kind)
		return false
	}
}
