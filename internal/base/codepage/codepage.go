// Package codepage converts between UTF-8 and the code pages in which Windows' programs
// print, and read and write text files. On other systems it changes nothing.
package codepage

import "unicode/utf8"

// Page is one of the code pages that a Windows machine is set up with.
type Page int

// The pages.
const (
	ANSI    Page = iota // of file names in programs that do not use Unicode, such as older builds of GCC
	OEM                 // of a new console
	Console             // of this process's console, in which cl prints
)

// Repair decodes text unless it is UTF-8 already, as that of newer tools is.
func (p Page) Repair(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return p.Decode(text)
}
