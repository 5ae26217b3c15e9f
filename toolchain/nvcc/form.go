package nvcc

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
)

// form takes out of a step's results what its key leaves out: the roots and the names of intermediate files.
type form struct {
	roots actor.Roots
	// keepsRoots says that the key has the markers as they are.
	keepsRoots bool
	files      []string // all that the step names, in order
	outputs    []word
	// unkeyed are the texts that the key is free of, and that no stored file may hold either.
	unkeyed []string
	// values are the words of the command's definitions, the longest first. Any may be a secret.
	values []string
}

func newForm(l *listing, s *step) *form {
	f := &form{roots: l.Roots, files: s.files(input, textInput, output, textOutput, unused)}
	f.outputs = slices.DeleteFunc(slices.Clone(s.words), func(w word) bool { return w.role != output && w.role != textOutput })
	// Programs escape such characters each in its own way, so that a root could go unseen.
	f.keepsRoots = strings.ContainsFunc(l.Roots.Source+l.Roots.Build, func(c rune) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' })
	if !l.holdsFolder || s.kind == cudafe {
		f.unkeyed = []string{l.Roots.Source, l.Roots.Build}
		for _, file := range s.files(input, textInput, output, unused) {
			f.unkeyed = append(f.unkeyed, path.Base(file))
		}
	}
	const shortestSecret = 4
	for i, flag := range l.Flags {
		if strings.HasPrefix(flag, "-D") || i > 0 && l.Flags[i-1] == "-D" {
			_, value, _ := strings.Cut(flag, "=")
			f.values = append(f.values, strings.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune(" \t\n=,;:'\"\\", c) })...)
		}
	}
	f.values = slices.DeleteFunc(f.values, func(value string) bool { return len(value) < shortestSecret })
	slices.SortStableFunc(f.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return f
}

// keyed is told of the content of each input.
func (f *form) keyed(content []byte) {
	f.unkeyed = slices.DeleteFunc(f.unkeyed, func(text string) bool { return bytes.Contains(content, []byte(text)) })
}

func fileMark(index int) string { return "\x00F" + strconv.Itoa(index) + ";" }

const valueMarkStart = "\x00V"

func valueMark(value string) string { return valueMarkStart + digest.Strings(value).String()[:16] }

// abstractName converts the name in a marker.
func (f *form) abstractName(name string) string {
	if i := slices.Index(f.files, name); i >= 0 {
		return fileMark(i)
	}
	if f.keepsRoots {
		return name
	}
	return f.roots.Abstract(name)
}

func (f *form) concreteName(name string) string {
	for i, file := range f.files {
		if strings.HasPrefix(name, "\x00F") && name == fileMark(i) {
			return file
		}
	}
	return f.roots.Concrete(name)
}

// marks returns the texts that have marks in what is printed, each followed by its mark.
func (f *form) marks() (pairs []string) {
	for i, file := range f.files {
		pairs = append(pairs, f.roots.Abstract(file), fileMark(i))
	}
	for _, value := range f.values {
		value = f.roots.Abstract(value)
		pairs = append(pairs, value, valueMark(value))
	}
	return pairs
}

func (f *form) Portable(index int, made []byte) ([]byte, bool) {
	if index == actor.Printout {
		return []byte(strings.NewReplacer(f.marks()...).Replace(f.roots.Abstract(string(made)))), true
	}
	if f.outputs[index].role == textOutput {
		made = renamed(made, f.abstractName)
	}
	return made, !slices.ContainsFunc(f.unkeyed, func(text string) bool { return bytes.Contains(made, []byte(text)) })
}

func (f *form) Place(index int, stored []byte) ([]byte, bool) {
	if index == actor.Printout {
		pairs := f.marks()
		slices.Reverse(pairs)
		printed := f.roots.Concrete(strings.NewReplacer(pairs...).Replace(string(stored)))
		return []byte(printed), !strings.Contains(printed, valueMarkStart)
	}
	if f.outputs[index].role == textOutput {
		stored = renamed(stored, f.concreteName)
	}
	return stored, true
}
