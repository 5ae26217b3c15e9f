package interp

import (
	"slices"
	"strings"
)

// Keywords describes a command's keyword arguments. Each field is a list of
// keywords divided by spaces.
type Keywords struct {
	Flags  string // take no value
	Single string // take one value
	Multi  string // take the values up to the next keyword
}

// Parsed is the result of Keywords.Parse.
type Parsed struct {
	Rest   []string // arguments that belong to no keyword
	groups map[string][][]string
}

// Parse sorts arguments by keyword.
func (k Keywords) Parse(args []string) Parsed {
	flags, single, multi := strings.Fields(k.Flags), strings.Fields(k.Single), strings.Fields(k.Multi)
	parsed := Parsed{groups: map[string][][]string{}}
	open := ""
	for _, arg := range args {
		switch {
		case slices.Contains(flags, arg):
			parsed.groups[arg], open = append(parsed.groups[arg], nil), ""
		case slices.Contains(single, arg) || slices.Contains(multi, arg):
			parsed.groups[arg], open = append(parsed.groups[arg], nil), arg
		case open == "":
			parsed.Rest = append(parsed.Rest, arg)
		default:
			groups := parsed.groups[open]
			groups[len(groups)-1] = append(groups[len(groups)-1], arg)
			if slices.Contains(single, open) {
				open = ""
			}
		}
	}
	return parsed
}

// Has reports whether a keyword was given, with or without values.
func (p Parsed) Has(keyword string) bool { return p.groups[keyword] != nil }

// Value returns the last value given for a keyword, or "".
func (p Parsed) Value(keyword string) string {
	values := p.Values(keyword)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// Values returns the values of every occurrence of a keyword.
func (p Parsed) Values(keyword string) []string { return slices.Concat(p.groups[keyword]...) }

// Groups returns the values of each occurrence of a keyword, such as COMMAND, apart.
func (p Parsed) Groups(keyword string) [][]string { return p.groups[keyword] }
