// Package model is what configuring produces and planning reads: directories,
// targets and their properties. Paths in it use forward slashes, and values
// still hold their generator expressions.
package model

import (
	"slices"
	"strings"
)

// Project is the result of one configure.
type Project struct {
	SourceDir   string
	BinaryDir   string
	Directories []*Directory // in the order entered; the top one is first
	Targets     []*Target    // those that are built, in the order declared
	Cache       Cache
	Props       Properties // global properties
	Languages   []string   // enabled, in order
	NoneEnabled bool       // NONE was given as a language
	Generated   []*GeneratedFile
	// GeneratedSources holds the absolute paths that have the GENERATED property in any directory.
	GeneratedSources map[string]bool
	ExportSets       map[string]*ExportSet // filled by install(TARGETS ... EXPORT name)
	Packages         []string              // those of Target.Package, in the order found
	BuildExports     []*BuildExport        // the calls of export()
	APIQueries       []string              // the kinds of object that cmake_file_api() asked for
	WatchedGlobs     []WatchedGlob

	// byExtension holds the language of each extension of a source, as the languages had them when they were enabled.
	byExtension map[string]string
	// byName holds what is visible everywhere: built targets, global imported ones, and their aliases.
	byName map[string]*Target
	// byBinaryDir holds the Directories, and byFolder the first of them to have a source or binary folder.
	byBinaryDir, byFolder map[string]*Directory
}

// NewProject returns a project with only its top directory.
func NewProject(sourceDir, binaryDir string, cache Cache) *Project {
	p := &Project{
		SourceDir: sourceDir, BinaryDir: binaryDir, Cache: cache, byName: map[string]*Target{}, byExtension: map[string]string{},
		GeneratedSources: map[string]bool{}, ExportSets: map[string]*ExportSet{},
		byBinaryDir: map[string]*Directory{}, byFolder: map[string]*Directory{},
	}
	p.addDirectory(sourceDir, binaryDir)
	return p
}

// AddLanguage enables a language for the sources with these extensions, unless it is enabled already.
func (p *Project) AddLanguage(language string, extensions []string) {
	if slices.Contains(p.Languages, language) {
		return
	}
	p.Languages = append(p.Languages, language)
	for _, extension := range extensions {
		// Objective-C files belong to C and C++ only until their own languages are enabled.
		if !strings.HasPrefix(p.byExtension[extension], "OBJC") {
			p.byExtension[extension] = language
		}
	}
}

// LanguageOf returns the enabled language that compiles files with an extension, or "".
func (p *Project) LanguageOf(extension string) string { return p.byExtension[extension] }

// DirectoryBuiltIn returns the directory with that binary folder, or nil.
func (p *Project) DirectoryBuiltIn(folder string) *Directory { return p.byBinaryDir[folder] }

// FindDirectory returns the first directory with that source or binary folder, or nil.
func (p *Project) FindDirectory(folder string) *Directory { return p.byFolder[folder] }

// Top returns the directory of the top CMakeLists.txt.
func (p *Project) Top() *Directory { return p.Directories[0] }
