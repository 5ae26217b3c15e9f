package model

import (
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/value"
)

// Entry is one piece of a property, as one command gave it. Text may be a list
// and may hold generator expressions.
type Entry struct {
	Text   string
	Origin *diag.Origin
	// Dir is where target names in Text are looked up, when that is not the owner's directory.
	Dir *Directory
}

// Properties maps names to values that remember who contributed each piece.
// The zero value is empty and ready to use.
type Properties struct {
	entries map[string][]Entry
	// growing holds the values that AppendString made, with room for more.
	growing map[string]*strings.Builder
}

// Lookup returns a property as one list, and whether it is set.
func (p *Properties) Lookup(name string) (string, bool) {
	entries, ok := p.entries[name]
	if len(entries) == 1 {
		return entries[0].Text, true
	}
	return JoinEntries(entries), ok
}

// Get returns a property as one list, or "".
func (p *Properties) Get(name string) string {
	text, _ := p.Lookup(name)
	return text
}

// Has reports whether a property is set, even to "".
func (p *Properties) Has(name string) bool {
	_, ok := p.entries[name]
	return ok
}

// IsEmpty reports whether no property is set.
func (p *Properties) IsEmpty() bool { return len(p.entries) == 0 }

// Bool reports whether a property is a true constant.
func (p *Properties) Bool(name string) bool { return value.IsOn(p.Get(name)) }

// Entries returns the pieces of a property. The caller must not change them.
func (p *Properties) Entries(name string) []Entry { return slices.Clip(p.entries[name]) }

// Names returns the properties that are set, sorted.
func (p *Properties) Names() []string { return slices.Sorted(maps.Keys(p.entries)) }

// Set replaces a property.
func (p *Properties) Set(name, text string, origin *diag.Origin) {
	p.SetEntries(name, []Entry{{Text: text, Origin: origin}})
}

// SetEntries replaces a property with the given pieces, which it keeps.
func (p *Properties) SetEntries(name string, entries []Entry) {
	if p.entries == nil {
		p.entries = map[string][]Entry{}
	}
	p.entries[name] = entries
}

// Unset removes a property.
func (p *Properties) Unset(name string) { delete(p.entries, name) }

// Append adds a piece at the end of a list. An empty piece changes nothing.
func (p *Properties) Append(name string, entry Entry) {
	if entry.Text != "" {
		p.SetEntries(name, append(p.extensible(name), entry))
	}
}

// Prepend adds a piece at the start of a list. An empty piece changes nothing.
func (p *Properties) Prepend(name string, entry Entry) {
	if entry.Text != "" {
		p.SetEntries(name, append([]Entry{entry}, p.extensible(name)...))
	}
}

// AppendString adds text to a property with no separator.
func (p *Properties) AppendString(name, text string, origin *diag.Origin) {
	if text == "" {
		return
	}
	grown := p.growing[name]
	if old := p.Get(name); grown == nil || grown.String() != old {
		if p.growing == nil {
			p.growing = map[string]*strings.Builder{}
		}
		grown = &strings.Builder{}
		grown.WriteString(old)
		p.growing[name] = grown
	}
	grown.WriteString(text)
	p.Set(name, grown.String(), origin)
}

// extensible returns the pieces that a new one joins: none when the value is "".
func (p *Properties) extensible(name string) []Entry {
	entries := p.entries[name]
	if len(entries) == 1 && entries[0].Text == "" {
		return nil
	}
	return entries
}
