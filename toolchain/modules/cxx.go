package modules

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// The preprocessor leaves each of these directives on a line of its own. Header units are no named modules.
var cxxDirective = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(export\s+)?(module|import)(\s+[\pL_][\pL\pN_.\s]*?)?\s*(:[\pL\pN_.\s]+?)?\s*(?:\[\[.*\]\]\s*)?;`)
})

// ScanCXX reads a preprocessed C++ source.
func ScanCXX(text []byte) Unit {
	var unit Unit
	own := "" // the module that the source belongs to
	for len(text) > 0 {
		var line []byte
		line, text = cxxLine(text)
		if !bytes.Contains(line, []byte("module")) && !bytes.Contains(line, []byte("import")) {
			continue
		}
		match := cxxDirective().FindSubmatch(line)
		if match == nil {
			continue
		}
		squeezed := func(part []byte) string { return strings.Join(strings.Fields(string(part)), "") }
		exported, declares, name, partition := match[1] != nil, string(match[2]) == "module", squeezed(match[3]), squeezed(match[4])
		switch {
		case !declares && name != "":
			unit.Uses = append(unit.Uses, name)
		case !declares && partition != "":
			unit.Uses = append(unit.Uses, own+partition)
		case name == "": // the start of the global or the private fragment
		case exported || partition != "":
			own, unit.Provides = name, append(unit.Provides, name+partition)
		default:
			own, unit.Uses = name, append(unit.Uses, name)
		}
	}
	return unit
}

// cxxLine cuts off a line, which goes on for as long as a raw string in it does.
func cxxLine(text []byte) (line, rest []byte) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n':
			return text[:i], text[i+1:]
		case c == '"' && i > 0 && text[i-1] == 'R':
			i += rawStringLength(text[i:])
		case c == '"' || c == '\'':
			i += literalLength(text[i:])
		}
	}
	return text, nil
}

// rawStringLength returns how far the closing quote is from the one that text starts with.
func rawStringLength(text []byte) int {
	const longestStart = 18
	open := bytes.IndexByte(text[:min(len(text), longestStart)], '(')
	if open < 0 {
		return literalLength(text)
	}
	closing := ")" + string(text[1:open]) + `"`
	end := bytes.Index(text, []byte(closing))
	if end < 0 {
		return len(text)
	}
	return end + len(closing) - 1
}

// literalLength does the same for a string or a character. It is 0 for a quote that its line does not close, such as a digit separator.
func literalLength(text []byte) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i
		}
	}
	return 0
}
