package identify

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/shell"
)

// Link is what a compiler's driver gave the linker.
type Link struct {
	Linker                                  string // as the driver spelt it
	Libraries, Dirs, FrameworkDirs, Objects []string
}

// ReadLink reads what a driver printed for a link under -v. Where one linker runs
// another, the arguments are the first one's and Linker is the last.
func ReadLink(printed string) Link {
	var link Link
	for line := range strings.Lines(printed) {
		words := shell.Host().Words(line)
		if len(words) < 2 || !patterns().linker.MatchString(baseName(words[0])) || words[1] == "version" {
			continue
		}
		if link.Linker == "" {
			link.readArguments(words[1:])
		}
		link.Linker = words[0]
	}
	return link
}

func (l *Link) readArguments(words []string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if (word == "-L" || word == "-l") && i+1 < len(words) {
			i++
			word += words[i]
		}
		switch {
		case word == "-lto_library" || word == "-plugin" || word == "-dynamic-linker":
			i++
		case strings.HasPrefix(word, "-L") && filepath.IsAbs(word[2:]):
			l.Dirs = append(l.Dirs, cleanPath(word[2:]))
		case strings.HasPrefix(word, "-F") && filepath.IsAbs(word[2:]):
			l.FrameworkDirs = append(l.FrameworkDirs, cleanPath(word[2:]))
		case strings.HasPrefix(word, "-l"):
			l.Libraries = append(l.Libraries, word[2:])
		case filepath.IsAbs(word) && strings.HasSuffix(word, ".a"):
			l.Libraries = append(l.Libraries, cleanPath(word))
		case filepath.IsAbs(word) && strings.HasSuffix(word, ".o"):
			l.Objects = append(l.Objects, cleanPath(word))
		}
	}
	l.Dirs = distinct.Of(l.Dirs)
	l.Libraries = slices.DeleteFunc(l.Libraries, patterns().builtIn.MatchString)
}

// Architecture returns the name of Debian's multiarch folder, if the link used one.
func (l Link) Architecture() string {
	folders := slices.Clone(l.Dirs)
	for _, object := range l.Objects {
		folders = append(folders, path.Dir(object))
	}
	for _, folder := range folders {
		if match := patterns().multiarch.FindStringSubmatch(folder); match != nil {
			return match[1]
		}
	}
	return ""
}

// ReadIncludeDirs returns the folders for <> headers that a compiler listed under -v.
func ReadIncludeDirs(printed string) []string {
	var folders []string
	listing := false
	for line := range strings.Lines(printed) {
		switch text := strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#include <...>"), strings.HasPrefix(line, "End of search list"):
			listing = line[0] == '#'
		case listing && !strings.HasSuffix(text, "(framework directory)") && filepath.IsAbs(text):
			folders = append(folders, cleanPath(text))
		}
	}
	return distinct.Of(folders)
}
