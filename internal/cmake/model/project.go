// Package model is what configuring produces and planning reads: directories,
// targets and their properties. Paths in it use forward slashes, and values
// still hold their generator expressions.
package model

// Project is the result of one configure.
type Project struct {
	SourceDir   string
	BinaryDir   string
	Directories []*Directory // in the order entered; the top one is first
	Targets     []*Target    // those that are built, in the order declared
	Cache       Cache
	Props       Properties // global properties
	Languages   []string   // enabled, in order
	Generated   []*GeneratedFile
	// GeneratedSources holds the absolute paths that have the GENERATED property in any directory.
	GeneratedSources map[string]bool
	ExportSets       map[string]*ExportSet // filled by install(TARGETS ... EXPORT name)
	BuildExports     []*BuildExport        // the calls of export()

	// byName holds what is visible everywhere: built targets, global imported ones, and their aliases.
	byName map[string]*Target
}

// NewProject returns a project with only its top directory.
func NewProject(sourceDir, binaryDir string, cache Cache) *Project {
	p := &Project{
		SourceDir: sourceDir, BinaryDir: binaryDir, Cache: cache, byName: map[string]*Target{},
		GeneratedSources: map[string]bool{}, ExportSets: map[string]*ExportSet{},
	}
	p.Directories = []*Directory{newDirectory(p, sourceDir, binaryDir)}
	return p
}

// Top returns the directory of the top CMakeLists.txt.
func (p *Project) Top() *Directory { return p.Directories[0] }
