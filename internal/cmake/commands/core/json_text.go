package core

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"ortbuild/internal/cmake/syntax"
)

// parseJSON reads the first value of text as nil, bool, json.Number, string, []any or map[string]any.
func parseJSON(text string) (any, error) {
	strict, deepest := strictJSON(strings.TrimPrefix(text, "\xEF\xBB\xBF"))
	if deepest > syntax.MaxNesting {
		return nil, fmt.Errorf("the JSON text is nested more than %d deep", syntax.MaxNesting)
	}
	decoder := json.NewDecoder(bytes.NewReader(strict))
	decoder.UseNumber()
	var root any
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("the text is not valid JSON: %w", err)
	}
	return root, nil
}

// strictJSON rewrites what CMake tolerates: comments, a comma before a closing bracket, and control characters in strings.
// It also measures how deep the text nests.
func strictJSON(text string) (out []byte, deepest int) {
	out = make([]byte, 0, len(text))
	quoted, depth := false, 0
	for i := 0; i < len(text); i++ {
		b, rest := text[i], text[i:]
		switch {
		case quoted && b == '\\' && len(rest) > 1:
			out = append(out, rest[:2]...)
			i++
		case quoted && b < ' ':
			out = fmt.Appendf(out, `\u%04x`, b)
		case !quoted && (strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*")):
			_, after, _ := strings.Cut(rest[2:], choose(rest[1] == '/', "\n", "*/"))
			out, i = append(out, ' '), len(text)-len(after)-1
		case !quoted && (b == ']' || b == '}'):
			out = append(bytes.TrimSuffix(bytes.TrimRight(out, " \t\r\n"), []byte(",")), b)
			depth--
		case !quoted && (b == '[' || b == '{'):
			depth++
			out, deepest = append(out, b), max(deepest, depth)
		default:
			out, quoted = append(out, b), quoted != (b == '"')
		}
	}
	return out, deepest
}

func jsonType(node any) string {
	switch node.(type) {
	case bool:
		return "BOOLEAN"
	case json.Number:
		return "NUMBER"
	case string:
		return "STRING"
	case []any:
		return "ARRAY"
	case map[string]any:
		return "OBJECT"
	}
	return "NULL"
}

// jsonText is what GET gives for a value.
func jsonText(node any) string {
	switch node := node.(type) {
	case nil:
		return ""
	case bool:
		return choose(node, "ON", "OFF")
	case string:
		return node
	}
	return formatJSON(node)
}

// formatJSON lays a value out as CMake does, with members sorted by name.
func formatJSON(node any) string {
	var out strings.Builder
	writeJSON(&out, node, "\n", false)
	return out.String()
}

// writeJSON writes a value whose lines start with newline. One of several lines starts a new one if it is a member's.
func writeJSON(out *strings.Builder, node any, newline string, member bool) {
	if line, fits := jsonLine(node); fits {
		out.WriteString(line)
		return
	}
	if member {
		out.WriteString(newline)
	}
	inner := newline + "  "
	if object, ok := node.(map[string]any); ok {
		for i, name := range slices.Sorted(maps.Keys(object)) {
			out.WriteString(choose(i == 0, "{", ",") + inner + quoteJSON(name) + " : ")
			writeJSON(out, object[name], inner, true)
		}
		out.WriteString(newline + "}")
		return
	}
	for i, element := range node.([]any) {
		out.WriteString(choose(i == 0, "[", ",") + inner)
		writeJSON(out, element, inner, false)
	}
	out.WriteString(newline + "]")
}

// jsonLine returns a value that is written on one line: a scalar, an empty container, or a short array of those.
func jsonLine(node any) (string, bool) {
	const margin = 74
	switch node := node.(type) {
	case map[string]any:
		return "{}", len(node) == 0
	case []any:
		if len(node) == 0 || 3*len(node) >= margin {
			return "[]", len(node) == 0
		}
		pieces := make([]string, len(node))
		for i, element := range node {
			if nested, ok := element.([]any); ok && len(nested) > 0 {
				return "", false
			}
			var fits bool
			pieces[i], fits = jsonLine(element)
			if !fits {
				return "", false
			}
		}
		line := "[ " + strings.Join(pieces, ", ") + " ]"
		return line, len(line) < margin
	case string:
		return quoteJSON(node), true
	case json.Number:
		return formatNumber(string(node)), true
	case bool:
		return strconv.FormatBool(node), true
	}
	return "null", true
}

func formatNumber(literal string) string {
	if number, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return strconv.FormatInt(number, 10)
	}
	if _, err := strconv.ParseUint(literal, 10, 64); err == nil {
		return literal
	}
	number, _ := strconv.ParseFloat(literal, 64)
	if math.IsInf(number, 0) {
		return choose(number < 0, "-1e+9999", "1e+9999")
	}
	text := fmt.Sprintf("%.17g", number)
	return text + choose(strings.ContainsAny(text, ".e"), "", ".0")
}

func quoteJSON(text string) string {
	const special, escapes = "\"\\\b\f\n\r\t", `"\bfnrt`
	out := []byte{'"'}
	for _, r := range text {
		switch at := strings.IndexRune(special, r); {
		case at >= 0:
			out = append(out, '\\', escapes[at])
		case r >= ' ' && r < 0x80:
			out = append(out, byte(r))
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
	}
	return string(append(out, '"'))
}
