// Package regex implements CMake's dialect of regular expressions.
//
// Patterns and subjects are bytes, not characters. The operators are
// ^ $ . [ ] * + ? | and ( ); a backslash makes the next byte literal, except
// inside brackets, where it is itself. The leftmost match wins, and among those
// the one that greedy repetition and the first alternative reach.
//
// Matching takes time proportional to pattern size times subject size, and no
// recursion. A Regexp is safe for concurrent use.
package regex

// MaxGroups is the number of parenthesised groups whose text a match keeps.
const MaxGroups = 9

// Regexp is a compiled pattern.
type Regexp struct {
	pattern  string
	program  []instruction
	groups   int
	choices  int     // how many instructions can be backtracked into
	anchored bool    // only the start of the subject can match
	first    byteSet // the bytes that a match can start with
	nullable bool    // a match may be empty, so first says nothing
}

// String returns the pattern.
func (re *Regexp) String() string { return re.pattern }

// MatchString reports whether subject contains a match.
func (re *Regexp) MatchString(subject string) bool {
	_, found := re.Find(subject)
	return found
}

// FindStringSubmatch returns the first match followed by its groups, or nil.
// A group that took no part is "".
func (re *Regexp) FindStringSubmatch(subject string) []string {
	match, found := re.Find(subject)
	if !found {
		return nil
	}
	groups := make([]string, re.groups+1)
	for i := range groups {
		groups[i] = match.Group(i)
	}
	return groups
}

// Match is one occurrence of a pattern. The zero value has only empty groups.
type Match struct {
	subject string
	bounds  [2 * (MaxGroups + 1)]int32 // offsets plus one; zero for a group that took no part
}

// Start returns the offset of the match in the subject.
func (m *Match) Start() int { return int(m.bounds[0] - 1) }

// End returns the offset just after the match.
func (m *Match) End() int { return int(m.bounds[1] - 1) }

// Has reports whether a group took part in the match. Group 0 is the whole.
func (m *Match) Has(group int) bool { return m.bounds[2*group+1] != 0 }

// Group returns the text of a group, or "" if it took no part.
func (m *Match) Group(group int) string {
	if !m.Has(group) {
		return ""
	}
	return m.subject[m.bounds[2*group]-1 : m.bounds[2*group+1]-1]
}
