package genex

import (
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/value"
)

// Split returns the non-empty elements of a list, keeping each expression in one piece.
func Split(list string) []string {
	if !Has(list) {
		return value.Split(list)
	}
	nodes, _ := parse(list)
	var elements []string
	current := ""
	for _, n := range nodes {
		if n.expr {
			current += n.text
			continue
		}
		pieces := value.SplitAll(n.text)
		for i, piece := range pieces {
			current += piece
			if i < len(pieces)-1 && current != "" {
				elements, current = append(elements, current), ""
			}
		}
	}
	if current != "" {
		elements = append(elements, current)
	}
	return elements
}

// IsOpen reports whether text ends inside an expression, as an argument does that was cut at a semicolon.
func IsOpen(text string) bool { return Has(text) && unclosedOpenings(text) != nil }

// Strip removes every expression from a list, and the elements left empty.
// From a "$<" that is never closed, the rest stays as it is.
func Strip(list string) string {
	var out strings.Builder
	depth, kept := 0, 0 // kept is where the text starts that is neither written nor dropped yet
	for i := range len(list) {
		switch {
		case opensAt(list, i):
			depth++
			if depth == 1 {
				out.WriteString(list[kept:i])
				kept = i
			}
		case list[i] == '>' && depth > 0:
			depth--
			if depth == 0 {
				kept = i + 1
			}
		}
	}
	return dropEmpty(out.String() + list[kept:])
}

// Side is the tree that exported usage requirements are meant for.
type Side string

// The two sides.
const (
	BuildSide   Side = "BUILD_INTERFACE"
	InstallSide Side = "INSTALL_INTERFACE"
)

// KeepSide unwraps the expressions of one side and removes those of the other.
// If prefix is not empty, it is put before the relative paths of the side kept.
func KeepSide(list string, side Side, prefix string) string {
	return dropEmpty(Rewrite(list, func(name, content string) (string, bool) {
		switch name {
		case string(side):
			content = KeepSide(content, side, "")
			if prefix == "" {
				return content, true
			}
			paths := Split(content)
			for i, path := range paths {
				if !IsAnchored(path) {
					paths[i] = prefix + path
				}
			}
			return value.Join(paths), true
		case string(BuildSide), string(InstallSide), "BUILD_LOCAL_INTERFACE":
			return "", true
		}
		return "", false
	}))
}

// Rewrite offers each expression to replace, outermost first, with its name and
// its arguments as written. Where replace declines, it goes on inside the expression.
func Rewrite(text string, replace func(name, content string) (string, bool)) string {
	if !Has(text) {
		return text
	}
	nodes, tooDeep := parse(text)
	if tooDeep {
		return text
	}
	var out strings.Builder
	rewrite(&out, nodes, replace)
	return out.String()
}

func rewrite(out *strings.Builder, nodes sequence, replace func(name, content string) (string, bool)) {
	for _, n := range nodes {
		if !n.expr {
			out.WriteString(n.text)
			continue
		}
		name, _ := n.name.literal()
		if text, ok := replace(name, n.content()); ok {
			out.WriteString(text)
			continue
		}
		out.WriteString("$<")
		rewrite(out, n.name, replace)
		separator := byte(':')
		for _, arg := range n.args {
			out.WriteByte(separator)
			rewrite(out, arg, replace)
			separator = ','
		}
		out.WriteByte('>')
	}
}

// dropEmpty removes the semicolons that delimit nothing, and leaves escapes as they are.
func dropEmpty(list string) string {
	return strings.Join(strings.FieldsFunc(list, func(r rune) bool { return r == ';' }), ";")
}

// IsAnchored reports whether a path is absolute or starts with an expression, so that no folder is to be put before it.
func IsAnchored(path string) bool { return cmpath.IsFull(path) || strings.HasPrefix(path, "$<") }
