package modules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
)

// Target is what the planner knows of one target's sources in one language. Its JSON form is a collation's first input.
type Target struct {
	Name string
	// Dir is the folder in which the compiles run.
	Dir string
	// Format is how the compiler is told where modules are: "clang" or "gcc"; or "" if it searches folders for them, as for Fortran.
	Format  string
	Sources []Source
	// Below are the indexes of the targets whose modules it may use, the nearest first.
	Below []string
	// Beside are the Targets of libraries that link it in turn. Their indexes wait for its own, so their scans are read instead.
	Beside []string `json:",omitempty"`
	// Additions and Index are the files to write.
	Additions, Index string
	// Problem, unless "", is why the target cannot be built.
	Problem string
}

// Source is one scanned source.
type Source struct {
	File, Scan, Object string
	// ModuleDir is where its modules go.
	ModuleDir string
	// IncludeDirs are searched for Fortran's INCLUDE lines.
	IncludeDirs []string `json:",omitempty"`
	// Map is the file that tells the compiler where modules are, if Format asks for one.
	Map string `json:",omitempty"`
	// Visibility is that of its set of C++ modules, or "".
	Visibility string `json:",omitempty"`
}

// module is an entry of an index, which holds all that a target and those below it provide.
type module struct {
	File    string
	Target  string
	Uses    []string `json:",omitempty"`
	Private bool     `json:",omitempty"`
}

// Files is how a collation reads. It reports whether there is such a file.
type Files func(name string) (text []byte, exists bool)

type collation struct {
	Target
	read  Files
	index map[string]module
	units []Unit
	// included are the files that each source reads through INCLUDE lines.
	included [][]string
}

// Collate returns the files that a collation writes, by name. They follow from what it reads.
func Collate(targetFile string, read Files) (map[string][]byte, error) {
	c := &collation{read: read, index: map[string]module{}}
	if err := c.decode(targetFile, &c.Target); err != nil {
		return nil, err
	}
	if c.Problem != "" {
		return nil, errors.New(c.Problem)
	}
	if err := cmp.Or(c.readScans(), c.readBeside(), c.readBelow()); err != nil {
		return nil, err
	}
	written, additions := map[string][]byte{}, action.Additions{}
	for i, src := range c.Sources {
		used, err := c.modulesOf(i)
		if err != nil {
			return nil, err
		}
		additions[src.Object] = action.Addition{Inputs: append(c.filesOf(used), c.included[i]...), Byproducts: c.filesOf(c.units[i].Provides)}
		if src.Map != "" {
			written[src.Map] = c.moduleMap(c.units[i].Provides, used)
		}
	}
	var additionsErr, indexErr error
	written[c.Additions], additionsErr = json.Marshal(additions)
	written[c.Index], indexErr = json.Marshal(c.index)
	return written, errors.Join(additionsErr, indexErr)
}

func (c *collation) decode(file string, into any) error {
	text, _ := c.read(file)
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("cannot read %s: %w", file, err)
	}
	return nil
}

func (c *collation) readScans() error {
	c.units, c.included = make([]Unit, len(c.Sources)), make([][]string, len(c.Sources))
	providers := map[string]string{}
	for i, src := range c.Sources {
		unit := &c.units[i]
		if err := c.decode(src.Scan, unit); err != nil {
			return err
		}
		c.included[i] = c.followIncludes(src, unit)
		switch named := c.Format != ""; {
		case named && src.Visibility != "" && len(unit.Provides) == 0:
			return fmt.Errorf("%s is in a CXX_MODULES file set of target %q, but is no module interface or partition: list it among the plain sources", src.File, c.Name)
		case named && src.Visibility == "" && len(unit.Provides) > 0:
			return fmt.Errorf("%s provides the module %s: put it in a FILE_SET of type CXX_MODULES of target %q", src.File, unit.Provides[0], c.Name)
		}
		for _, name := range distinct.InPlace(unit.Provides) {
			if other := providers[name]; other != "" && other != src.File {
				return fmt.Errorf("both %s and %s of target %q provide the module %s: keep one", other, src.File, c.Name, name)
			}
			providers[name] = src.File
			c.index[name] = module{src.ModuleDir + "/" + c.fileName(name), c.Name, unit.Uses, src.Visibility == "PRIVATE"}
		}
	}
	return nil
}

func (c *collation) readBelow() error {
	for _, file := range c.Below {
		var below map[string]module
		if err := c.decode(file, &below); err != nil {
			return err
		}
		c.addFarther(below)
	}
	return nil
}

func (c *collation) readBeside() error {
	for _, file := range c.Beside {
		beside := &collation{read: c.read, index: map[string]module{}}
		if err := cmp.Or(beside.decode(file, &beside.Target), beside.readScans()); err != nil {
			return err
		}
		c.addFarther(beside.index)
	}
	return nil
}

// addFarther adds the modules whose names the index lacks.
func (c *collation) addFarther(index map[string]module) {
	maps.Copy(index, c.index)
	c.index = index
}

// followIncludes adds to a unit what its included files say, and returns those.
func (c *collation) followIncludes(src Source, unit *Unit) (files []string) {
	for i := 0; i < len(unit.Includes); i++ {
		for _, dir := range append([]string{path.Dir(src.File)}, src.IncludeDirs...) {
			file := filepath.ToSlash(unit.Includes[i])
			if !paths.IsAbs(file) {
				file = path.Join(dir, file)
			}
			if slices.Contains(files, file) {
				break
			}
			if text, exists := c.read(file); exists {
				more := ScanFortran(text, unit.Width)
				unit.Provides, unit.Uses, unit.Includes = append(unit.Provides, more.Provides...), append(unit.Uses, more.Uses...), append(unit.Includes, more.Includes...)
				files = append(files, file)
				break
			}
		}
	}
	return files
}

func (c *collation) fileName(name string) string {
	switch {
	case c.Format == "clang":
		return strings.ReplaceAll(name, ":", "-") + ".pcm"
	case c.Format == "gcc":
		return strings.ReplaceAll(name, ":", "-") + ".gcm"
	case strings.Contains(name, "@"):
		return strings.TrimSuffix(name, "@") + ".smod"
	}
	return name + ".mod"
}

// modulesOf returns the modules of the build that a source reads. Others are for the compiler to find, or to miss.
// A C++ compiler needs those that they use in turn.
func (c *collation) modulesOf(source int) ([]string, error) {
	src, unit := c.Sources[source], c.units[source]
	var used []string
	seen := map[string]bool{}
	for _, name := range unit.Provides {
		seen[name] = true
	}
	for i, queue := 0, slices.Clone(unit.Uses); i < len(queue); i++ {
		name := queue[i]
		m, known := c.index[name]
		if !known || seen[name] {
			continue
		}
		if m.Private && (m.Target != c.Name || src.Visibility == "PUBLIC") {
			return nil, fmt.Errorf("%s imports the module %s, which is private to target %q: put that in a PUBLIC file set", src.File, name, m.Target)
		}
		seen[name], used = true, append(used, name)
		if c.Format != "" {
			queue = append(queue, m.Uses...)
		}
	}
	slices.Sort(used)
	return used, nil
}

func (c *collation) filesOf(names []string) (files []string) {
	for _, name := range names {
		files = append(files, c.index[name].File)
	}
	return distinct.InPlace(files)
}

// moduleMap returns a response file for Clang, or a mapper file for GCC.
func (c *collation) moduleMap(provided, used []string) []byte {
	var text []byte
	spell := func(name string) string { return strings.TrimPrefix(c.index[name].File, c.Dir+"/") }
	if c.Format == "gcc" {
		text = append(text, "$root .\n"...)
		for _, name := range slices.Concat(provided, used) {
			text = fmt.Appendf(text, "%s %s\n", name, spell(name))
		}
		return text
	}
	quote := strings.NewReplacer(`\`, `\\`, " ", `\ `, `"`, `\"`, "'", `\'`).Replace
	for _, name := range provided {
		text = fmt.Appendf(text, "-x c++-module\n-fmodule-output=%s\n", quote(spell(name)))
	}
	for _, name := range used {
		text = fmt.Appendf(text, "-fmodule-file=%s=%s\n", name, quote(spell(name)))
	}
	return text
}
