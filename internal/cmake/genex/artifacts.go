package genex

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"ortbuild/internal/cmake/model"
)

// locator finds one file of a target. An empty Path means that the platform has none.
type locator func(ctx *Context, target *model.Target) (File, error)

// addArtifacts adds the $<TARGET_FILE> family.
func addArtifacts(t table) {
	for family, locate := range map[string]locator{
		"FILE":                artifact(MainFile),
		"LINKER_FILE":         artifact(LinkerFile),
		"SONAME_FILE":         artifact(SonameFile),
		"PDB_FILE":            artifact(PDBFile),
		"IMPORT_FILE":         importFile,
		"LINKER_IMPORT_FILE":  importFileOf(LinkerFile),
		"SONAME_IMPORT_FILE":  importFileOf(SonameFile),
		"LINKER_LIBRARY_FILE": linkerLibraryFile,
	} {
		name := "TARGET_" + family
		t[name] = filePart(locate, true, func(f File) string { return f.Path })
		t[name+"_NAME"] = filePart(locate, false, func(f File) string { return path.Base(f.Path) })
		t[name+"_DIR"] = filePart(locate, false, func(f File) string { return path.Dir(f.Path) })
		if strings.HasPrefix(family, "SONAME") {
			continue
		}
		t[name+"_BASE_NAME"] = filePart(locate, false, func(f File) string { return f.BaseName })
		if family != "PDB_FILE" {
			t[name+"_PREFIX"] = filePart(locate, false, func(f File) string { return f.Prefix })
			t[name+"_SUFFIX"] = filePart(locate, false, func(f File) string { return f.Suffix })
		}
	}
	t["TARGET_BUNDLE_DIR"] = filePart(bundle, false, func(f File) string { return f.Path })
	t["TARGET_BUNDLE_DIR_NAME"] = filePart(bundle, false, func(f File) string { return path.Base(f.Path) })
	t["TARGET_BUNDLE_CONTENT_DIR"] = filePart(bundleContent, false, func(f File) string { return f.Path })
}

// filePart returns a function that gives part of a file's path. Only the whole
// path makes the target a dependency, except under the old behaviour of CMP0112.
func filePart(locate locator, whole bool, part func(File) string) function {
	return ofTarget(func(ctx *Context, target *model.Target) (string, error) {
		if !target.HasArtifact() {
			return "", fmt.Errorf("target %q is of type %s and has no file", target.Name, target.Type)
		}
		if ctx.Site.ListsLibraries() && target == ctx.Head {
			return "", errors.New("the name of a target's file depends on what it links, so it cannot be used among its link libraries")
		}
		file, err := locate(ctx, target)
		if err != nil || file.Path == "" {
			return "", err
		}
		if whole || !target.Policies.IsNew(112) {
			ctx.dependOn(target)
		}
		return part(file), nil
	})
}

func artifact(which Artifact) locator {
	return func(ctx *Context, target *model.Target) (File, error) {
		switch {
		case which == SonameFile && target.Type != model.SharedLibrary:
			return File{}, fmt.Errorf("target %q is no shared library", target.Name)
		case which == PDBFile && target.Imported:
			return File{}, fmt.Errorf("target %q is imported, so its PDB file is not known", target.Name)
		case which == LinkerFile && target.Type == model.Executable && !target.Props.Bool("ENABLE_EXPORTS"):
			return File{}, fmt.Errorf("executable %q cannot be linked to: it lacks ENABLE_EXPORTS", target.Name)
		}
		return ctx.Resolver.File(target, which)
	}
}

func importFile(ctx *Context, target *model.Target) (File, error) {
	if !target.HasImportLibrary() {
		return File{}, nil
	}
	return ctx.Resolver.File(target, ImportFile)
}

// importFileOf is importFile for the targets that have another artifact.
func importFileOf(other Artifact) locator {
	return func(ctx *Context, target *model.Target) (File, error) {
		if _, err := artifact(other)(ctx, target); err != nil {
			return File{}, err
		}
		return importFile(ctx, target)
	}
}

func linkerLibraryFile(ctx *Context, target *model.Target) (File, error) {
	if target.Type == model.Executable {
		return File{}, fmt.Errorf("target %q is no library", target.Name)
	}
	if target.HasImportLibrary() {
		return File{}, nil
	}
	return ctx.Resolver.File(target, LinkerFile)
}

func bundle(ctx *Context, target *model.Target) (File, error) {
	file, err := ctx.Resolver.File(target, MainFile)
	if err != nil {
		return File{}, err
	}
	folder := target.BundleDir(file.Path)
	if folder == "" {
		return File{}, fmt.Errorf("target %q is no bundle or framework", target.Name)
	}
	return File{Path: folder}, nil
}

func bundleContent(ctx *Context, target *model.Target) (File, error) {
	file, err := bundle(ctx, target)
	if !target.IsFramework() && ctx.variable("CMAKE_SYSTEM_NAME") == "Darwin" {
		file.Path += "/Contents"
	}
	return file, err
}
