package model

import "ortbuild/internal/cmake/regex"

// This file holds what only editors ask about, through the file API.

// APIKind is a kind of object of the file API, in the version that ortbuild writes.
type APIKind struct {
	Name         string
	Major, Minor int
}

// APIKinds returns the kinds of object, in the order of a reply's index.
func APIKinds() []APIKind {
	return []APIKind{{"codemodel", 2, 7}, {"cache", 2, 0}, {"cmakeFiles", 1, 1}, {"toolchains", 1, 0}}
}

// SourceGroup is a source_group(): a heading under which an editor shows files.
type SourceGroup struct {
	Name    string        // with a backslash between its levels
	Files   []string      // absolute
	Pattern *regex.Regexp // may be nil
}

// WatchedGlob is one pattern of a file(GLOB CONFIGURE_DEPENDS), with what it matched.
type WatchedGlob struct {
	Pattern, RelativeTo                  string
	Recurse, Directories, FollowSymlinks bool
	Matches                              []string
}

// SameSearch reports whether two globs ask the same question.
func (g WatchedGlob) SameSearch(other WatchedGlob) bool {
	return g.Pattern == other.Pattern && g.RelativeTo == other.RelativeTo &&
		g.Recurse == other.Recurse && g.Directories == other.Directories && g.FollowSymlinks == other.FollowSymlinks
}
