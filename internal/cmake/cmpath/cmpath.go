// Package cmpath holds CMake's operations on the spelling of paths, for
// cmake_path, $<PATH> and file(). None looks at a file. Paths use forward
// slashes; drives and server names are recognised only on Windows.
package cmpath

import (
	"path"
	"runtime"
	"slices"
	"strings"
)

const onWindows = runtime.GOOS == "windows"

// RootName returns the drive ("c:") or server ("//host") that a path starts with, or "".
func RootName(p string) string {
	switch {
	case !onWindows:
		return ""
	case len(p) >= 2 && p[1] == ':':
		return p[:2]
	case len(p) > 2 && p[:2] == "//" && p[2] != '/':
		server, _, _ := strings.Cut(p[2:], "/")
		return "//" + server
	}
	return ""
}

// RootDirectory returns "/" if one follows the root name, or "".
func RootDirectory(p string) string {
	if strings.HasPrefix(p[len(RootName(p)):], "/") {
		return "/"
	}
	return ""
}

// RootPath returns the root name and the root directory.
func RootPath(p string) string { return RootName(p) + RootDirectory(p) }

// RelativePart returns what follows the root path.
func RelativePart(p string) string { return strings.TrimLeft(p[len(RootName(p)):], "/") }

// Filename returns what follows the last separator.
func Filename(p string) string {
	relative := RelativePart(p)
	return relative[strings.LastIndexByte(relative, '/')+1:]
}

// Extension returns the file name from its first dot, or with lastOnly its last. A leading dot does not count.
func Extension(p string, lastOnly bool) string {
	name := Filename(p)
	if name == "" || name == ".." {
		return ""
	}
	find := strings.IndexByte
	if lastOnly {
		find = strings.LastIndexByte
	}
	if dot := find(name[1:], '.'); dot >= 0 {
		return name[dot+1:]
	}
	return ""
}

// Stem returns the file name less its Extension.
func Stem(p string, lastOnly bool) string {
	return strings.TrimSuffix(Filename(p), Extension(p, lastOnly))
}

// Parent returns the path less its last element. A root is its own parent.
func Parent(p string) string {
	if RelativePart(p) == "" {
		return p
	}
	rest := RemoveFilename(p)
	if RelativePart(rest) == "" {
		return RootPath(p)
	}
	return strings.TrimRight(rest, "/")
}

// Component returns the part of a path that cmake_path(GET) calls name, such as ROOT_NAME or STEM.
func Component(p, name string, lastOnly bool) (part string, known bool) {
	switch name {
	case "ROOT_NAME":
		return RootName(p), true
	case "ROOT_DIRECTORY":
		return RootDirectory(p), true
	case "ROOT_PATH":
		return RootPath(p), true
	case "FILENAME":
		return Filename(p), true
	case "EXTENSION":
		return Extension(p, lastOnly), true
	case "STEM":
		return Stem(p, lastOnly), true
	case "RELATIVE_PART":
		return RelativePart(p), true
	case "PARENT_PATH":
		return Parent(p), true
	}
	return "", false
}

// IsAbsolute is cmake_path's test: on Windows it takes both a root name and a root directory.
func IsAbsolute(p string) bool { return RootDirectory(p) != "" && (!onWindows || RootName(p) != "") }

// IsFull is the test of if(IS_ABSOLUTE) and of the commands that complete relative paths.
func IsFull(p string) bool {
	if onWindows {
		return RootPath(p) != "" || strings.HasPrefix(p, `\`)
	}
	return strings.HasPrefix(p, "/") || strings.HasPrefix(p, "~")
}

// Append adds elements to a path. An absolute one starts it anew.
func Append(p string, elements ...string) string {
	for _, element := range elements {
		name := RootName(element)
		switch {
		case IsAbsolute(element) || name != "" && name != RootName(p):
			p = element
		case RootDirectory(element) != "":
			p = RootName(p) + element[len(name):]
		case Filename(p) != "" || strings.HasPrefix(RootName(p), "//") && RootDirectory(p) == "":
			p += "/" + element[len(name):]
		default:
			p += element[len(name):]
		}
	}
	return p
}

// RemoveFilename returns the path up to and with its last separator.
func RemoveFilename(p string) string { return p[:len(p)-len(Filename(p))] }

// ReplaceFilename changes the file name of a path that has one.
func ReplaceFilename(p, name string) string {
	if Filename(p) == "" {
		return p
	}
	return Append(RemoveFilename(p), name)
}

// RemoveExtension returns the path less its Extension.
func RemoveExtension(p string, lastOnly bool) string { return p[:len(p)-len(Extension(p, lastOnly))] }

// ReplaceExtension changes the Extension; the new one may come without its dot.
func ReplaceExtension(p, extension string, lastOnly bool) string {
	if extension != "" && extension[0] != '.' {
		extension = "." + extension
	}
	return RemoveExtension(p, lastOnly) + extension
}

// names returns the elements after the root. A final separator adds an empty one.
func names(p string) []string {
	relative := RelativePart(p)
	found := strings.FieldsFunc(relative, func(r rune) bool { return r == '/' })
	if strings.HasSuffix(relative, "/") {
		found = append(found, "")
	}
	return found
}

// Normal removes repeated separators, "." and each name that ".." follows. A final separator stays.
func Normal(p string) string {
	if p == "" {
		return ""
	}
	root := RootName(p)
	if p == root {
		return p
	}
	cleaned := path.Clean(p[len(root):])
	last := Filename(p)
	if end := path.Base(cleaned); (last == "" || last == "." || last == "..") && end != "." && end != ".." && end != "/" {
		cleaned += "/"
	}
	return root + cleaned
}

// NormalIf is Normal for the commands that have a NORMALIZE option.
func NormalIf(normalize bool, p string) string {
	if normalize {
		return Normal(p)
	}
	return p
}

// Equal compares paths element by element.
func Equal(a, b string) bool { return RootPath(a) == RootPath(b) && slices.Equal(names(a), names(b)) }

// IsPrefix reports whether the elements of prefix start p.
func IsPrefix(prefix, p string) bool {
	if prefix == "" {
		return true
	}
	short, long := names(prefix), names(p)
	if RootPath(prefix) != RootPath(p) || len(short) > len(long) {
		return false
	}
	if n := len(short); n > 0 && short[n-1] == "" {
		short = short[:n-1]
	}
	return slices.Equal(short, long[:len(short)])
}

// Relative spells p from base, as cmake_path(RELATIVE_PATH) does: "" if that cannot be done.
func Relative(p, base string) string {
	if RootPath(p) != RootPath(base) {
		return ""
	}
	to, from := dropCommon(names(p), names(base))
	ups := 0
	for _, name := range from {
		switch name {
		case "..":
			ups--
		case ".", "":
		default:
			ups++
		}
	}
	if ups < 0 {
		return ""
	}
	if ups == 0 && (len(to) == 0 || to[0] == "") {
		return "."
	}
	return Append("", append(slices.Repeat([]string{".."}, ups), to...)...)
}

func dropCommon(a, b []string) (restA, restB []string) {
	for len(a) > 0 && len(b) > 0 && (a[0] == b[0] || onWindows && strings.EqualFold(a[0], b[0])) {
		a, b = a[1:], b[1:]
	}
	return a, b
}

// Absolute puts base before a path that is not absolute, and cleans nothing.
func Absolute(p, base string) string { return Append(base, p) }

// Collapse makes a path full against base, and clean, with no final separator.
func Collapse(p, base string) string {
	p = strings.ReplaceAll(p, `\`, "/")
	if !IsFull(p) {
		p = base + "/" + p
	}
	root := RootName(p)
	if p == root {
		return p + "/"
	}
	return root + path.Clean(p[len(root):])
}

// Between returns the way from the folder dir to p, both full, as file(RELATIVE_PATH) does: "" when they are the same.
func Between(dir, p string) string {
	dir, p = Collapse(dir, ""), Collapse(p, "")
	if !strings.EqualFold(RootName(dir), RootName(p)) {
		return p
	}
	to, from := dropCommon(names(p), names(dir))
	return strings.Repeat("../", len(from)) + strings.Join(to, "/")
}

// ToSlashes turns backslashes to slashes, and drops repeated ones and a final one.
func ToSlashes(p string) string {
	p = strings.ReplaceAll(p, `\`, "/")
	root := RootName(p)
	rest := p[len(root):]
	for strings.Contains(rest, "//") {
		rest = strings.ReplaceAll(rest, "//", "/")
	}
	if len(rest) > 1 {
		rest = strings.TrimSuffix(rest, "/")
	}
	return root + rest
}

// Generic turns the system's separators to slashes.
func Generic(p string) string {
	if onWindows {
		return strings.ReplaceAll(p, `\`, "/")
	}
	return p
}

// Native turns slashes to the system's separators.
func Native(p string) string {
	if onWindows {
		return strings.ReplaceAll(p, "/", `\`)
	}
	return p
}
