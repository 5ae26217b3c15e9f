package targets

import (
	"crypto/md5"
	"encoding/hex"
	"path"
	"runtime"
	"strconv"
	"strings"

	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
)

// objectPath returns where a source's object goes: under the target's folder, at the source's shortest name.
func (s *Sources) objectPath(src *Source) string {
	t := s.t
	dir := t.WorkDir()
	var name string
	if composed := src.includes != nil || src.Creates != nil; composed && paths.Within(src.Text, dir) {
		name = src.Text[len(dir):]
	} else {
		name = t.Scope.shortName(src.Text)
	}
	l := t.Scope.Lang(src.Language)
	naming := l.objectNaming()
	ext := naming.extension
	if src.Props.Bool("KEEP_EXTENSION") {
		ext = ""
	} else if l.Name == "CUDA" && s.CUDAOutputKind() != "" {
		kind := s.CUDAOutputKind()
		name, ext = strings.TrimSuffix(name, path.Ext(name)), "."+strings.Replace(strings.ToLower(kind), "optix", "optixir", 1)
	} else if naming.replacesExtension {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	name = strings.TrimLeft(name, "/") + ext
	if strings.ContainsAny(name, ": ") || strings.Contains(name, "../") {
		name = strings.NewReplacer(":", "_", "../", "__/", " ", "_").Replace(name)
	}
	return dir + "/" + shorten(name, naming.pathLimit-len(dir)-1)
}

// objectNaming is what a directory's variables say about the names of one language's objects.
type objectNaming struct {
	extension         string
	replacesExtension bool
	pathLimit         int
}

func (l *Language) objectNaming() *objectNaming {
	if l.naming != nil {
		return l.naming
	}
	l.naming = &objectNaming{l.Home.Lang(l.Name).Var("OUTPUT_EXTENSION"), value.IsOn(l.Var("OUTPUT_EXTENSION_REPLACE")), 1000}
	if limit, err := strconv.Atoi(l.Get("CMAKE_OBJECT_PATH_MAX")); err == nil && limit >= 128 {
		l.naming.pathLimit = limit
	} else if runtime.GOOS == "windows" {
		l.naming.pathLimit = 250
	}
	return l.naming
}

// shorten replaces the leading folders of a name that is too long with their digest.
func shorten(name string, limit int) string {
	const digestLength = 2 * md5.Size
	from := len(name) - limit + digestLength
	if len(name) <= limit || from >= len(name) {
		return name
	}
	cut := strings.IndexByte(name[from:], '/')
	if cut < 0 {
		return name
	}
	digest := md5.Sum([]byte(name[:from+cut]))
	return hex.EncodeToString(digest[:]) + name[from+cut:]
}

// shortName returns a file's path from the directory's source or binary folder, whichever leads there more directly.
func (d *Directory) shortName(file string) string {
	sourceTree := d.tree(func(dir *model.Directory) string { return dir.SourceDir })
	binaryTree := d.tree(func(dir *model.Directory) string { return dir.BinaryDir })
	// Where one tree lies in the other, its files belong to the inner one alone.
	treeOf := func(name string) string {
		inSource, inBinary := paths.Within(name, sourceTree), paths.Within(name, binaryTree)
		if inBinary && (!inSource || len(binaryTree) > len(sourceTree)) {
			return binaryTree
		} else if inSource {
			return sourceTree
		}
		return ""
	}
	from := func(base string) (name string, directness int) {
		if tree := treeOf(file); tree == "" || tree != treeOf(base) {
			return file, 0
		}
		name = filename.Relative(base, file)
		if strings.HasPrefix(name, ".") {
			return name, 1
		}
		return name, 2
	}
	fromSource, sourceScore := from(d.SourceDir)
	fromBinary, binaryScore := from(d.BinaryDir)
	if binaryScore > sourceScore || binaryScore == sourceScore && len(fromBinary) < len(fromSource) {
		return fromBinary
	}
	return fromSource
}

// CUDAOutputKind returns what the target compiles CUDA to in place of objects, such as "PTX", or "".
func (s *Sources) CUDAOutputKind() string {
	for _, kind := range []string{"PTX", "CUBIN", "FATBIN", "OPTIX"} {
		if s.t.Props.Bool("CUDA_" + kind + "_COMPILATION") {
			return kind
		}
	}
	return ""
}

// Objects returns the objects that the target offers to others.
func (s *Sources) Objects() []string {
	t := s.t
	var objects []string
	if t.Imported {
		objects = value.Split(t.ImportedProperty("IMPORTED_OBJECTS"))
	} else {
		objects = s.Set().Objects()
	}
	for _, object := range objects {
		t.p.objectOf[object] = t
	}
	return objects
}
