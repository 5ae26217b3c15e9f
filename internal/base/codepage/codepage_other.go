//go:build !windows

package codepage

// Decode returns text in the page as UTF-8.
func (Page) Decode(text string) string { return text }

// Encode returns UTF-8 text in the page, or unchanged if the page cannot spell it.
func (Page) Encode(text string) string { return text }
