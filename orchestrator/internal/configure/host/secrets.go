package host

import (
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
)

// The name of a file that is not there need not be a path at all: it may be a token that
// was passed to a program. So the record spells such a name only as far as its folders
// exist, and has a hash for each further part.

// hiddenPartSize is the length of one of those hashes.
const hiddenPartSize = 8

func hidePart(name string) string {
	sum := digest.Strings(strings.ToLower(name))
	return string(sum[:hiddenPartSize])
}

// hideAbsence returns the fact that says the same as an absent name.
func hideAbsence(name string) *fact {
	parts := ""
	for ; parent(name) != name && !isFolder(name); name = parent(name) {
		parts = hidePart(path.Base(name)) + parts
	}
	return &fact{factKey: factKey{hiddenAbsenceFact, name}, value: parts}
}

// findHidden returns the path that hashed parts lead to from dir, or "" if there is none.
func findHidden(dir, parts string) string {
	if len(parts) < hiddenPartSize {
		if _, exists := diskMode(dir, true); !exists {
			return ""
		}
		return dir
	}
	entries, _ := os.ReadDir(dir) // what cannot be listed holds nothing
	for _, entry := range entries {
		if hidePart(entry.Name()) == parts[:hiddenPartSize] {
			if found := findHidden(join(dir, entry.Name()), parts[hiddenPartSize:]); found != "" {
				return found
			}
		}
	}
	return ""
}

// conceal takes out of a record the secrets, and the arguments of programs that named no file.
func (h *Host) conceal(r *record, secrets []string) {
	isSecret := func(text string) bool {
		return slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) })
	}
	for i, f := range r.facts {
		switch {
		case f.kind == variableFact || f.kind == rosterFact:
		case f.kind == gitAnswerFact:
			if _, arguments, _ := strings.Cut(f.name[strings.IndexByte(f.name, 0)+1:], "\x00"); isSecret(arguments) {
				*r = record{void: "git was given a value of the environment, which is not kept"}
				return
			}
		case h.ledger.arguments[f.name] || isSecret(f.name):
			if _, exists := diskMode(f.name, false); !exists {
				r.facts[i] = hideAbsence(f.name)
			}
		}
	}
}

// WrittenTexts returns the content of the small files that configuring wrote.
func (h *Host) WrittenTexts() (texts []string) {
	const limit = 1 << 20
	for _, name := range h.Written() {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= limit {
			data, _ := os.ReadFile(name)
			texts = append(texts, string(data))
		}
	}
	return texts
}
