package nvcc

import (
	"bytes"
	"iter"
	"os"
	"strconv"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/distinct"
)

// marker is a line of preprocessed text that says where the next one comes from: # 12 "a.h" 1 3.
type marker struct {
	line, next int // where it and the next line start
	start, end int // of the name, without its quotes
}

// markersOf yields those that name a file.
func markersOf(text []byte) iter.Seq[marker] {
	return func(yield func(marker) bool) {
		at := 0
		for line := range bytes.Lines(text) {
			m := marker{line: at, next: at + len(line)}
			at = m.next
			if !bytes.HasPrefix(line, []byte("# ")) && !bytes.HasPrefix(line, []byte("#line ")) {
				continue
			}
			_, number, _ := bytes.Cut(line, []byte(" "))
			rest := bytes.TrimLeft(number, "0123456789")
			m.start, m.end = m.next-len(rest)+len(` "`), m.line+bytes.LastIndexByte(line, '"')
			if len(rest) < len(number) && bytes.HasPrefix(rest, []byte(` "`)) && m.start <= m.end && !yield(m) {
				return
			}
		}
	}
}

// renamed returns a text with other names in its markers.
func renamed(text []byte, rename func(string) string) []byte {
	result, done := make([]byte, 0, len(text)), 0
	for m := range markersOf(text) {
		result = append(append(result, text[done:m.start]...), rename(string(text[m.start:m.end]))...)
		done = m.end
	}
	return append(result, text[done:]...)
}

// withoutWorkingFolder drops the second line if that is the marker which GCC adds under -g.
func withoutWorkingFolder(text []byte) []byte {
	first := bytes.IndexByte(text, '\n') + 1
	for m := range markersOf(text[first:]) {
		if m.line == 0 && bytes.HasSuffix(text[first:first+m.next], []byte("//\"\n")) {
			return append(text[:first:first], text[first+m.next:]...)
		}
		break
	}
	return text
}

// usesMarkers reports whether the names in a text's markers can reach its code:
// by a builtin function, or because a raw string holds what only looks like a marker.
func usesMarkers(text []byte) bool {
	if bytes.Contains(text, []byte("__builtin_FILE")) || bytes.Contains(text, []byte("__builtin_source_location")) {
		return true
	}
	const longestDelimiter = 16
	for rest, found := text, true; found; {
		_, rest, found = bytes.Cut(rest, []byte(`R"`))
		delimiter, _, opens := bytes.Cut(rest[:min(len(rest), longestDelimiter+1)], []byte("("))
		if !opens || bytes.ContainsAny(delimiter, " )\\\t\n") {
			continue
		}
		content, _, closes := bytes.Cut(rest, []byte(")"+string(delimiter)+`"`))
		for range markersOf(content) {
			if closes {
				return true
			}
			break
		}
	}
	return false
}

// hasRelativeMarker reports whether a marker names a file from the working folder.
func hasRelativeMarker(text []byte) bool {
	for m := range markersOf(text) {
		if text[m.start] != '/' && text[m.start] != '<' {
			return true
		}
	}
	return false
}

// filesRead returns the source of a preprocessed text, and the headers that were entered.
// The names that #line directives give are not among them.
func filesRead(text []byte) (files []string) {
	for m := range markersOf(text) {
		if (m.line == 0 || bytes.HasPrefix(text[m.end:], []byte(`" 1`))) && text[m.start] != '<' {
			files = append(files, unescape(string(text[m.start:m.end])))
		}
	}
	return files
}

// unescape undoes the escapes of a C string.
func unescape(name string) string {
	var plain []byte
	for {
		before, _, found := strings.Cut(name, `\`)
		plain, name = append(plain, before...), name[len(before):]
		value, _, rest, err := strconv.UnquoteChar(name, '"')
		if !found || err != nil {
			return string(plain) + name
		}
		plain, name = append(plain, byte(value)), rest
	}
}

// writeDepfile lists what the preprocessors read, as nvcc does itself between two steps.
func (l *listing) writeDepfile(preprocessors []*task) error {
	var files []string
	for _, t := range preprocessors {
		text, err := os.ReadFile(l.absolute(t.output))
		if err != nil {
			return err
		}
		files = append(files, filesRead(text)...)
	}
	escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$")
	rule := []byte(escape.Replace(l.Outputs[0]) + " :")
	for _, file := range distinct.InPlace(files) {
		rule = append(append(rule, " \\\n    "...), escape.Replace(file)...)
	}
	return actor.WriteOutput(l.Depfile, append(rule, '\n'))
}
