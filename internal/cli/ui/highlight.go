package ui

import (
	"regexp"
	"strings"
	"sync"
)

// The lines of a compiler's messages: one that gives a place and a severity, as GCC, Clang, nvcc and cl spell them, and the marks under a quoted line.
var (
	messageLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(\S.*?:) ((?:fatal |catastrophic )?error|warning|note|remark)( #?[A-Z]*\d+(?:-D)?)?:`)
	})
	markLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^( *\|? *)([~ ]*\^[~ ]*)$`) })
)

// highlight colours a compiler's messages. Compilers write to a pipe, and asking them for colour would
// put that into their keys and, under link-time optimisation, into their objects.
func (c *Console) highlight(output string) string {
	if strings.Contains(output, "\x1b[") { // the project has asked the compiler itself
		return output
	}
	output = messageLine().ReplaceAllStringFunc(output, func(line string) string {
		parts, colour := messageLine().FindStringSubmatch(line), cyan
		if strings.HasSuffix(parts[2], "error") {
			colour = red
		} else if parts[2] == "warning" {
			colour = yellow
		}
		return c.paint(bold, parts[1]) + " " + c.paint(colour, parts[2]+parts[3]+":")
	})
	return markLine().ReplaceAllString(output, "${1}"+c.paint(green, "${2}"))
}
