package syntax

import "strings"

// Quote spells words as quoted arguments, divided by spaces, that are read back exactly.
func Quote(words ...string) string {
	var code strings.Builder
	for i, word := range words {
		if i > 0 {
			code.WriteByte(' ')
		}
		code.WriteByte('"')
		for _, c := range []byte(word) {
			switch c {
			case '\\', '"', '$', '@':
				code.Write([]byte{'\\', c})
			case '\r':
				code.WriteString(`\r`)
			default:
				code.WriteByte(c)
			}
		}
		code.WriteByte('"')
	}
	return code.String()
}
