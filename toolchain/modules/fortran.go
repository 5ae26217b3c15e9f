package modules

import (
	"bytes"
	"iter"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Width is the last column that counts in a source of fixed form, or FreeForm.
type Width int

// FreeForm is the Width of a source whose columns mean nothing.
const FreeForm Width = 0

// WidthOf returns the form in which gfortran reads a file, given its flags.
func WidthOf(file string, flags []string) Width {
	fixed, width := slices.Contains([]string{".f", ".for", ".ftn", ".fpp", ".f77"}, strings.ToLower(path.Ext(file))), 72
	for _, flag := range flags {
		if length, given := strings.CutPrefix(flag, "-ffixed-line-length-"); given {
			width, _ = strconv.Atoi(length)
		} else if flag == "-ffixed-form" || flag == "-ffree-form" {
			fixed = flag == "-ffixed-form"
		}
	}
	switch {
	case !fixed:
		return FreeForm
	case width <= 0:
		return math.MaxInt32
	}
	return Width(width)
}

type fortranPatterns struct{ module, submodule, use, include, includeLine, header *regexp.Regexp }

// A module statement has one name, which tells it from MODULE PROCEDURE and its kin.
var fortran = sync.OnceValue(func() fortranPatterns {
	const name = `([a-z][a-z0-9_$]*)`
	return fortranPatterns{
		module:    regexp.MustCompile(`(?i)^module\s+` + name + `$`),
		submodule: regexp.MustCompile(`(?i)^submodule\s*\(\s*` + name + `\s*(?::\s*` + name + `\s*)?\)\s*` + name + `$`),
		use:       regexp.MustCompile(`(?i)^use(?:\s*,\s*non_intrinsic\s*::\s*|\s*::\s*|\s+)` + name + `\s*(?:,|$)`),
		include:   regexp.MustCompile(`(?i)^include\s*(?:'([^']+)'|"([^"]+)")$`),

		includeLine: regexp.MustCompile(`(?i)^include\s*['"]`),
		header:      regexp.MustCompile(`(?m)^# \d+ "(.+)" 1\b`),
	}
})

// ScanFortran reads a Fortran source, after the preprocessor if it takes that.
func ScanFortran(text []byte, width Width) Unit {
	unit, patterns := Unit{Width: width}, fortran()
	lower := func(part []byte) string { return strings.ToLower(string(part)) }
	for statement := range fortranStatements(bytes.TrimPrefix(text, []byte("\ufeff")), width) {
		if !bytes.ContainsAny(statement[:1], "iImMsSuU") {
			continue
		}
		if match := patterns.use.FindSubmatch(statement); match != nil {
			unit.Uses = append(unit.Uses, lower(match[1]))
		} else if match := patterns.module.FindSubmatch(statement); match != nil {
			unit.Provides = append(unit.Provides, lower(match[1]), lower(match[1])+"@")
		} else if match := patterns.submodule.FindSubmatch(statement); match != nil {
			unit.Uses, unit.Provides = append(unit.Uses, lower(match[1])+"@"+lower(match[2])), append(unit.Provides, lower(match[1])+"@"+lower(match[3]))
		} else if match := patterns.include.FindSubmatch(statement); match != nil {
			unit.Includes = append(unit.Includes, string(match[1])+string(match[2]))
		}
	}
	return unit
}

// Headers returns the files that the preprocessor entered, as its result names them.
func Headers(preprocessed []byte) (files []string) {
	unescape := strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace
	for _, match := range fortran().header.FindAllSubmatch(preprocessed, -1) {
		files = append(files, unescape(string(match[1])))
	}
	return files
}

// InOrder returns sources with each Fortran module before its users, and otherwise as they were.
// It is for a build that has no scans, and so takes no account of the preprocessor.
func InOrder(sources []string, text func(source string) []byte) []string {
	units, providers := map[string]Unit{}, map[string]string{}
	for _, source := range sources {
		units[source] = ScanFortran(text(source), WidthOf(source, nil))
		for _, name := range units[source].Provides {
			providers[name] = source
		}
	}
	var ordered []string
	var place func(source string)
	place = func(source string) {
		unit, waiting := units[source]
		if !waiting {
			return
		}
		delete(units, source)
		for _, name := range unit.Uses {
			place(providers[name])
		}
		ordered = append(ordered, source)
	}
	for _, source := range sources {
		place(source)
	}
	return ordered
}

// fortranStatements yields the statements without comments, each in one piece, in a buffer that the next one reuses.
func fortranStatements(text []byte, width Width) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var statement []byte
		var quote byte
		going, continued := true, false
		end := func() {
			if trimmed := bytes.TrimSpace(statement); len(trimmed) > 0 && going {
				going = yield(trimmed)
			}
			statement, quote = statement[:0], 0
		}
		for line := range bytes.Lines(text) {
			code, continues := codeOf(bytes.TrimRight(line, "\r\n"), width)
			if len(code) == 0 {
				continue
			}
			if !continues && !continued {
				end()
			}
		characters:
			for _, c := range code {
				switch {
				case c == quote:
					quote = 0
				case quote != 0:
				case c == '\'' || c == '"':
					quote = c
				case c == '!':
					break characters
				case c == ';':
					end()
					continue
				}
				statement = append(statement, c)
			}
			if width == FreeForm {
				statement, continued = bytes.CutSuffix(bytes.TrimRight(statement, " \t"), []byte("&"))
			}
		}
		end()
	}
}

// codeOf returns the part of a line that may be code, and whether a mark in it continues the statement before.
// What only OpenMP compiles counts as code.
func codeOf(line []byte, width Width) (code []byte, continues bool) {
	blank := bytes.TrimLeft(line, " \t")
	conditional := len(line) > 2 && bytes.ContainsAny(line[:1], "cC*!") && line[1] == '$' && (line[2] == ' ' || line[2] == '\t')
	const field = 6 // the label and the continuation mark
	switch {
	case len(blank) == 0 || line[0] == '#':
		return nil, false
	case width != FreeForm && len(line)-len(blank) < field-1 && fortran().includeLine.Match(blank): // it is no statement, and may start in any column
		return blank, false
	case width == FreeForm && bytes.HasPrefix(blank, []byte("!$ ")):
		return blank[2:], false
	case width == FreeForm && blank[0] == '&':
		return blank[1:], true
	case width == FreeForm && blank[0] != '!':
		return line, false
	case width == FreeForm, !conditional && (bytes.ContainsAny(line[:1], "cCdD*") || blank[0] == '!' && len(line)-len(blank) != field-1):
		return nil, false
	}
	if tab := bytes.IndexByte(line[:min(len(line), field)], '\t'); tab >= 0 {
		code = line[tab+1:]
		if len(code) > 0 && code[0] >= '1' && code[0] <= '9' {
			return code[1:], true
		}
		return code, false
	}
	if len(line) <= field {
		return nil, false
	}
	return line[field:min(len(line), max(int(width), field))], line[field-1] != ' ' && line[field-1] != '0'
}
