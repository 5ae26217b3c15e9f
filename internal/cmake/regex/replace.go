package regex

import (
	"fmt"
	"strings"
)

// Replacer substitutes a replacement, in which \0 to \9 stand for groups, for the matches of a pattern.
type Replacer struct {
	re     *Regexp
	pieces []piece
}

// piece is literal text followed by a group, or by none when group is negative.
type piece struct {
	text  string
	group int
}

// Replacer parses a replacement.
func (re *Regexp) Replacer(replacement string) (*Replacer, error) {
	r := &Replacer{re: re}
	for rest := replacement; rest != ""; rest = rest[1:] {
		text, after, escaped := strings.Cut(rest, `\`)
		switch rest = after; {
		case !escaped:
			r.pieces = append(r.pieces, piece{text, -1})
			return r, nil
		case rest == "":
			return nil, fmt.Errorf("the replacement \"%s\" ends in a backslash", replacement)
		case rest[0] >= '0' && rest[0] <= '9':
			r.pieces = append(r.pieces, piece{text, int(rest[0] - '0')})
		case rest[0] == 'n':
			r.pieces = append(r.pieces, piece{text + "\n", -1})
		case rest[0] == '\\':
			r.pieces = append(r.pieces, piece{text + `\`, -1})
		default:
			return nil, fmt.Errorf("the replacement \"%s\" has the unknown escape \\%s", replacement, rest[:1])
		}
	}
	return r, nil
}

// Each calls visit for every match in turn, with the text since the one before,
// and returns the text after the last. As in CMake, ^ matches again where the
// previous match ended, and an empty match is an error.
func (re *Regexp) Each(subject string, visit func(before string, match Match) error) (after string, err error) {
	for {
		match, err := re.Search(subject)
		if !match.Has(0) {
			return subject, err
		}
		if match.Start() == match.End() {
			return "", fmt.Errorf("the regular expression \"%s\" matched an empty string", re.pattern)
		}
		if err := visit(subject[:match.Start()], match); err != nil {
			return "", err
		}
		subject = subject[match.End():]
	}
}

// Replace returns subject with every match replaced, and the last match. It
// fails rather than make a result of more than limit bytes.
func (r *Replacer) Replace(subject string, limit int) (result string, last Match, err error) {
	var out strings.Builder
	after, err := r.re.Each(subject, func(before string, match Match) error {
		last = match
		out.WriteString(before)
		for _, piece := range r.pieces {
			out.WriteString(piece.text)
			if piece.group >= 0 {
				if !match.Has(piece.group) {
					return fmt.Errorf("the replacement uses \\%d, but no such group of \"%s\" matched", piece.group, r.re.pattern)
				}
				out.WriteString(match.Group(piece.group))
			}
			if out.Len() > limit {
				return fmt.Errorf("the result is larger than the limit of %d MiB", limit>>20)
			}
		}
		return nil
	})
	if out.Len() == 0 {
		return after, last, err
	}
	out.WriteString(after)
	return out.String(), last, err
}
