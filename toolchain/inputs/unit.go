package inputs

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/observe"
)

// unit is the words of a translation unit: its definitions on the command line, and then the files that it read.
// It answers whether a macro can be expanded at all. A no is final; a yes is for the preprocessor to confirm.
type unit struct {
	*dictionary
	files []unitFile
}

type unitFile struct {
	*words
	name string
	// roots are those that its path gives away, unless mapped says that __FILE__ leaves them out.
	roots  actor.Pins
	mapped bool
}

// wordSet is a set of the words that a dictionary had at some time.
type wordSet []bool

func (s wordSet) has(w word) bool { return int(w) < len(s) && s[w] }

func (s wordSet) add(words []word) {
	for _, w := range words {
		s[w] = true
	}
}

// unitOf returns nil if one of the files has changed.
func (c *call) unitOf(files []*observe.Fact) *unit {
	u := &unit{dictionary: &c.dictionary, files: []unitFile{{words: c.definedWords(c.needs.Definitions)}}}
	for _, f := range files {
		file := unitFile{words: c.wordsOf(f), name: f.Subject.Name, roots: c.Roots.Holding(f.Subject.Name) | c.spelledFrom[f.Subject]}
		if file.words == nil {
			return nil
		}
		file.mapped = slices.ContainsFunc(c.needs.MacroMaps, func(from string) bool { return strings.HasPrefix(file.name, from) })
		u.files = append(u.files, file)
	}
	return u
}

// definedWords takes the values of -D.
func (t *tools) definedWords(definitions []string) *words {
	var text []byte
	for _, definition := range definitions {
		text = append(text, "#define "+strings.Replace(definition, "=", " ", 1)+"\n"...)
	}
	return t.dictionary.read(text)
}

// reach is the macros whose expansion may lead to some others, those included.
type reach struct {
	set   wordSet
	names []string
}

// reaching follows definitions backwards from some names. It passes over those of the files for which skip holds.
func (u *unit) reaching(skip func(*unitFile) bool, names ...string) reach {
	u.mu.Lock()
	defer u.mu.Unlock()
	r := reach{make(wordSet, len(u.entries)), names}
	grew := false
	for _, name := range names {
		if w, known := u.numbers[name]; known {
			r.set[w], grew = true, true
		}
	}
	for grew {
		grew = false
		for i := range u.files {
			if skip != nil && skip(&u.files[i]) {
				continue
			}
			for _, m := range u.files[i].macros {
				if !r.set[m.name] && slices.ContainsFunc(m.body, r.set.has) {
					r.set[m.name], r.names, grew = true, append(slices.Clip(r.names), u.entries[m.name].text), true
				}
			}
		}
	}
	return r
}

func (f *unitFile) uses(r reach) bool { return slices.ContainsFunc(f.code, r.set.has) }

// pasting returns a function that reports whether "##" could join a name from the unit's words, of which at most mostPieces are those that count.
func (u *unit) pasting(counts func(piece string) bool) func(name string) bool {
	var heads, tails wordSet
	in := func(set wordSet, text string) bool {
		w, known := u.numbers[text]
		return known && set.has(w) || isNumber(text)
	}
	spend := func(left int, piece string) int {
		if counts(piece) {
			return left - 1
		}
		return left
	}
	var spells func(text string, left int, starts bool) bool
	spells = func(text string, left int, starts bool) bool {
		for cut := 1; cut < len(text) && left >= 0; cut++ {
			first, rest := text[:cut], text[cut:]
			if !in(heads, first) || !starts && !in(tails, first) {
				continue
			}
			if after := spend(left, first); in(tails, rest) && spend(after, rest) >= 0 || spells(rest, after, false) {
				return true
			}
		}
		return false
	}
	return func(name string) bool {
		u.mu.Lock()
		defer u.mu.Unlock()
		if heads == nil {
			heads, tails = make(wordSet, len(u.entries)), make(wordSet, len(u.entries))
			for _, file := range u.files {
				heads.add(file.heads)
				tails.add(file.tails)
			}
		}
		return spells(name, mostPieces, true)
	}
}

// isNumber reports whether a piece may be in no file and yet be pasted, as the value of __LINE__ or __GNUC__ is.
func isNumber(piece string) bool {
	digits := strings.TrimRight(piece, "UL")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// mostPieces bounds the pasting that is taken to hide a name. Any at all could be spelt from the single letters that templates use.
const mostPieces = 3

// mentioning returns a function that reports whether a macro of some name could make a difference to the unit.
func (u *unit) mentioning() func(name string) bool {
	if slices.ContainsFunc(u.files, func(f unitFile) bool { return f.obscure }) {
		return func(string) bool { return true }
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	all := make(wordSet, len(u.entries))
	for i, file := range u.files {
		all.add(file.code)
		all.add(file.quoted)
		for _, m := range file.macros {
			all.add(m.body)
			all[m.name] = all[m.name] || i > 0
		}
	}
	pasted := u.pasting(func(piece string) bool { return len(piece) == 1 && piece[0] > '9' && piece != "_" })
	return func(name string) bool {
		u.mu.Lock()
		w, known := u.numbers[name]
		u.mu.Unlock()
		return known && all.has(w) || pasted(name)
	}
}

// mayExpand reports whether any file may expand one of some macros.
func (u *unit) mayExpand(pasted func(string) bool, names ...string) bool {
	r := u.reaching(nil, names...)
	return slices.ContainsFunc(u.files, func(f unitFile) bool { return f.uses(r) }) || slices.ContainsFunc(r.names, pasted)
}

// pathsInReach returns the roots whose paths the code may come to hold.
func (u *unit) pathsInReach(pasted func(string) bool, needs *Needs) (roots actor.Pins) {
	// The text of the system's assert stays whole, so a search of the object finds it; but device code is compressed.
	asserts := needs.DeviceCode && (!needs.NoAsserts || slices.ContainsFunc(u.files, func(f unitFile) bool { return f.reenablesAsserts }))
	r := u.reaching(func(f *unitFile) bool { return !asserts && f.roots == 0 && path.Base(f.name) == "assert.h" }, "__FILE__")
	var all, unmapped actor.Pins
	for _, f := range u.files {
		all |= f.roots
		if f.mapped {
			continue
		}
		unmapped |= f.roots
		if f.roots&^roots != 0 && f.uses(r) {
			roots |= f.roots
		}
	}
	if roots != unmapped && (slices.ContainsFunc(r.names, pasted) || u.mayExpand(pasted, "__BASE_FILE__")) {
		roots = unmapped
	}
	if !needs.DeviceCode { // for which the maps reach only the preprocessor
		all = unmapped
	}
	if roots != all && u.mayExpand(pasted, locationBuiltins...) {
		return all
	}
	return roots
}

// locationBuiltins give the path of any file, such as a caller's, but not to the preprocessor.
var locationBuiltins = []string{"__builtin_FILE", "__builtin_source_location"}

// computesProbe reports whether the unit may test for a header whose name a macro gives.
func (u *unit) computesProbe() bool {
	probers := u.reaching(func(*unitFile) bool { return true }, "__has_include", "__has_include_next").set
	for grew := slices.Contains(probers, true); grew; {
		grew = false
		for _, file := range u.files {
			for _, call := range file.calls {
				switch {
				case !probers[call.callee]:
				case call.wrapper == noWord:
					return true
				case !probers[call.wrapper]:
					probers[call.wrapper], grew = true, true
				}
			}
		}
	}
	return false
}
