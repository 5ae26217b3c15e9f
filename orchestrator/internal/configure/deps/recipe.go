package deps

import (
	"bytes"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/cmake/interp"
)

// recipe is all that the result of a patch depends on, besides the pristine tree.
type recipe struct {
	text string
	// contents maps each file or folder that the commands name to its digest.
	contents map[string]string
	// inPlace says that the commands are tied to the build folder, so that their result cannot be shared.
	inPlace bool
}

// recipe describes dep's patch. written gives, for the files that the patch is
// known to write, the digests to use in place of their present ones.
func (s *Session) recipe(dep *interp.Dependency, written map[string]string) recipe {
	r := recipe{contents: map[string]string{}}
	var parts []string
	for _, file := range s.namedFiles(dep) {
		content, known := written[file]
		if !known {
			content = contentOf(file)
		} else if content == "" {
			continue
		}
		r.contents[file] = content
		parts = append(parts, content)
		if data, err := readSmall(file); err == nil && !isDiff(file) {
			r.inPlace = r.inPlace || bytes.Contains(data, []byte(dep.Dir))
		}
	}
	for _, command := range dep.Patch {
		for _, word := range command {
			r.inPlace = r.inPlace || strings.Contains(word, dep.Dir)
			// A diff is nothing but its content, so checkouts in different places share the result.
			for file := range r.contents {
				if isDiff(file) {
					word = strings.ReplaceAll(word, file, r.contents[file])
				}
			}
			parts = append(parts, word)
		}
		parts = append(parts, "\n")
	}
	for _, name := range mentions(dep.Patch, true) {
		info, err := os.Stat(name)
		isInput := err == nil && info.Mode().IsRegular() && r.contents[name] != ""
		r.inPlace = r.inPlace || strings.HasPrefix(name, "../") || s.inBuildFolder(name, dep) && !isInput
	}
	r.text = digest.Strings(parts...).String()
	return r
}

func (s *Session) inBuildFolder(name string, dep *interp.Dependency) bool {
	return within(name, s.BuildDir) && s.BuildDir != s.SourceDir || dep.External && within(name, path.Dir(dep.Dir))
}

func isDiff(file string) bool { return path.Ext(file) == ".patch" || path.Ext(file) == ".diff" }

// isScript reports whether a file is of a type that a patch step only reads.
func isScript(file string) bool {
	return isDiff(file) || slices.Contains([]string{".cmake", ".py", ".sh", ".sed", ".pl"}, path.Ext(file))
}

func readSmall(file string) ([]byte, error) {
	const limit = 1 << 20
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil, os.ErrInvalid
	}
	return os.ReadFile(file)
}

func contentOf(file string) string {
	info, err := os.Stat(file)
	var sum digest.Digest
	switch {
	case err != nil:
		return "absent"
	case info.IsDir():
		sum, err = filetree.Content(file)
	case info.Mode().IsRegular():
		sum, _, err = digest.File(file)
	}
	return fmt.Sprint(sum, err)
}

// mentions returns the paths that commands may mean: whole words, what follows
// an "=" or a one-letter option, and the words of a script given as one argument.
// Without outputs, it leaves out what a redirection writes.
func mentions(commands [][]string, outputs bool) []string {
	var found []string
	for _, command := range commands {
		previous := ""
		for _, word := range command {
			_, assigned, _ := strings.Cut(word, "=")
			spaced := strings.NewReplacer(">", " > ", "<", " ", "=", " ", ";", " ", "&", " ", "|", " ", "(", " ", ")", " ").Replace(word)
			for _, piece := range slices.Concat([]string{word, assigned}, shellFields(spaced)) {
				if len(piece) > 2 && piece[0] == '-' && piece[1] != '-' {
					piece = piece[2:]
				}
				if piece == "" {
					continue
				}
				redirected := strings.HasSuffix(previous, ">")
				if (outputs || !redirected) && (filepath.IsAbs(piece) || strings.HasPrefix(piece, "../")) {
					found = append(found, filepath.ToSlash(piece))
				}
				if !redirected || piece != word {
					previous = piece
				}
			}
		}
	}
	return found
}

// shellFields divides text at the blanks that are outside quotes, and drops the quotes.
func shellFields(text string) []string {
	var quote rune
	fields := strings.FieldsFunc(text, func(r rune) bool {
		switch {
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case r == quote:
			quote = 0
		}
		return quote == 0 && (r == ' ' || r == '\t' || r == '\n')
	})
	for i, field := range fields {
		fields[i] = strings.NewReplacer(`"`, "", "'", "").Replace(field)
	}
	return fields
}

// namedFiles returns the files and folders outside the dependency that its patch may read.
func (s *Session) namedFiles(dep *interp.Dependency) []string {
	var files []string
	for _, name := range mentions(dep.Patch, false) {
		if !filepath.IsAbs(name) {
			name = path.Join(dep.Dir, name)
		}
		matches := []string{name}
		if strings.Contains(name, "*") {
			matches = s.Host.Glob(interp.Glob{Pattern: name})
		}
		for _, match := range matches {
			if !within(match, dep.Dir) && !within(dep.Dir, match) && s.Host.Expose(match) == nil && s.isPatchInput(match, dep) {
				files = append(files, match)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// isPatchInput tells data from what only looks like it: programs, devices,
// patterns for sed, and folders that are merely named as places.
func (s *Session) isPatchInput(name string, dep *interp.Dependency) bool {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return isScript(name)
	case info.IsDir():
		overlay := slices.ContainsFunc(slices.Concat(dep.Patch...), func(word string) bool {
			return strings.HasPrefix(word, "copy_directory") || word == "cp" || word == "rsync"
		})
		return !s.inBuildFolder(name, dep) && !within(s.SourceDir, name) && (overlay || strings.Contains(strings.ToLower(path.Base(name)), "patch"))
	case !info.Mode().IsRegular():
		return false
	case info.Mode()&0o111 != 0 || path.Ext(name) == ".exe":
		data, err := readSmall(name)
		return err == nil && bytes.IndexByte(data, 0) < 0
	}
	return true
}
