package testrun

import (
	"bytes"

	"ortbuild/internal/base/bounded"
	"ortbuild/internal/cmake/regex"
)

const (
	// keptOutput is how much of each end of a test's output is kept for logs and reports.
	keptOutput = 4 << 20
	// longestLine is where a line that does not end is passed on all the same.
	longestLine = 1 << 20
)

// capture takes a test's output, as whole lines with plain endings. It looks for
// expressions in all of it, keeps its two ends, and tells of each line as it comes.
type capture struct {
	line     func(string)
	searches map[*regex.Regexp]*regex.Stream
	kept     bounded.Ends
	partial  []byte // the line that has not ended
}

func newCapture(sought []*regex.Regexp) *capture {
	c := &capture{searches: map[*regex.Regexp]*regex.Stream{}, kept: bounded.Ends{Size: keptOutput}}
	for _, re := range sought {
		c.searches[re] = re.Stream()
	}
	return c
}

func (c *capture) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		if len(c.partial) > longestLine && piece[0] != '\n' {
			c.pass()
		}
		c.partial = append(c.partial, piece...)
		if line, ok := bytes.CutSuffix(c.partial, []byte("\n")); ok {
			c.partial = append(bytes.TrimSuffix(line, []byte("\r")), '\n')
			c.pass()
		}
	}
	return len(data), nil
}

func (c *capture) pass() {
	c.line(string(bytes.TrimRight(c.partial, "\r\n")))
	_, _ = c.kept.Write(c.partial)
	for _, search := range c.searches {
		_, _ = search.Write(c.partial)
	}
	c.partial = c.partial[:0]
}

// finish ends the output, and returns what was kept of it.
func (c *capture) finish() string {
	if len(c.partial) > 0 {
		_, _ = c.Write([]byte("\n"))
	}
	return c.kept.String()
}

// matches reports whether the finished output held one of the sought expressions.
func (c *capture) matches(re *regex.Regexp) bool { return c.searches[re].Matched() }
