package targets

import (
	"fmt"
	"path"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// resolver answers the questions of generator expressions. What goes wrong below a question is recorded in the Project.
type resolver struct{ p *Project }

func (r resolver) File(m *model.Target, artifact genex.Artifact) (genex.File, error) {
	t := r.p.Target(m)
	l := t.Output.Files()
	file := l.name
	switch artifact {
	case genex.MainFile:
		file.Path = t.Output.MainFile()
	case genex.LinkerFile:
		file.Path = t.Output.LinkerFile()
		if l.ImportLibrary != "" {
			file.Prefix, file.BaseName, file.Suffix = l.importName.Prefix, l.importName.BaseName, l.importName.Suffix
		} else if !t.Imported {
			file.Path = l.NameLink
		}
	case genex.SonameFile:
		file.Path = l.SonameFile
	case genex.ImportFile:
		file = (genex.File{})
		if l.ImportLibrary != "" {
			file = l.importName
			file.Path = l.ImportLibrary
		}
	case genex.PDBFile:
		if !t.IsLinked() || !value.IsOn(t.Links.Linker().Var("LINKER_SUPPORTS_PDB")) {
			return file, fmt.Errorf("no linker writes a PDB file for target %q", t.Name)
		}
		file.Path, file.Suffix = l.PDB, ".pdb"
		file.BaseName = strings.TrimSuffix(strings.TrimPrefix(path.Base(l.PDB), file.Prefix), ".pdb")
	}
	return file, nil
}

func (r resolver) Objects(m *model.Target) ([]string, error) {
	return r.p.Target(m).Sources.Objects(), nil
}

func (r resolver) RuntimeDLLs(m *model.Target) ([]string, error) {
	t := r.p.Target(m)
	if !t.Scope.DLLs || t.Imported {
		return nil, nil
	}
	var dlls []string
	t.Links.EachEntry(false, func(entry *LinkEntry) {
		if library := entry.Target; library != nil && library.Type == model.SharedLibrary && library.Output.Files().File != "" {
			dlls = append(dlls, library.Output.Files().File)
		}
	})
	return distinct.InPlace(dlls), nil
}
