package plan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/targets"
	"ortbuild/toolchain/modules"
)

// Sources that may provide or use modules are scanned. The scans of a target in one
// language are then collated, which adds module files to the inputs and outputs of its compiles.

// scans gathers those of one target in one language.
type scans struct {
	modules.Target
	rule [][]templateWord
}

func (t *target) moduleFile(language, suffix string) string {
	return t.WorkDir() + "/" + language + suffix
}

func scanFile(src *targets.Source) string { return src.Object + ".ddi" }

// moduleDir returns the flag that says where modules are written, if the compiler takes one and they do not go to its working folder.
func (f flagSpeller) moduleDir() []string {
	t, flag := f.t, f.l.Var("MODDIR_FLAG")
	if flag == "" {
		return nil
	}
	dir := t.Modules.Dir(&targets.Source{Language: f.l.Name})
	if dir == t.p.Model.BinaryDir && !t.Props.Has(f.l.Name+"_MODULE_DIRECTORY") {
		return nil
	}
	if err := t.p.Disk.MkdirAll(dir); err != nil { // a compiler warns of a missing one, even if it has nothing to write
		t.p.Failf(t.Origin, "cannot make %s: %w", dir, err)
	}
	return attach(flag, t.p.spell(dir))
}

// moduleDirOf returns the folder in which a source's modules are written. A project may name it by a flag of its own.
func (c *compiler) moduleDirOf(src *targets.Source, flags []string) string {
	prefix := c.Var("MODDIR_FLAG")
	at := slices.IndexFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, prefix) })
	if prefix == "" || at < 0 {
		return c.t.Modules.Dir(src)
	}
	dir := flags[at][len(prefix):]
	if dir == "" && at+1 < len(flags) {
		dir = flags[at+1]
	}
	return c.p.Absolute(c.p.Model.BinaryDir, dir)
}

// setting returns a property of the language, as a source has it or else its target.
func (c *compiler) setting(src *targets.Source, name string) string {
	return cmp.Or(src.Props.Get(c.Name+name), c.t.Props.Get(c.Name+name))
}

func (c *compiler) isPreprocessed(src *targets.Source) bool {
	setting := c.setting(src, "_PREPROCESS")
	return setting == "" || value.IsOn(setting)
}

// formFlags returns the flags that say how a source is to be read.
func (c *compiler) formFlags(src *targets.Source) []string {
	var flags []string
	for _, form := range value.Split(c.setting(src, "_FORMAT")) {
		flags = c.p.flags(c.Var("FORMAT_" + form + "_FLAG"))
	}
	if !c.isPreprocessed(src) {
		flags = append(flags, c.Options("PREPROCESS_OFF")...)
	}
	return flags
}

// scan plans the scan of a source, and makes its compile wait for what comes of that. It returns the
// values for the compile's commands. flags are those of the compile, less what needs a precompiled header.
func (c *compiler) scan(src *targets.Source, compile *action.Action, flags []string) placeholders {
	p, t := c.p, c.t
	if c.scans == nil {
		c.scans = &scans{rule: c.language.rule(cmp.Or(c.Var("PREPROCESS_SOURCE"), c.Var("SCANDEP_SOURCE")), "COMPILE")}
		c.scans.Target = modules.Target{
			Name: t.Name, Dir: p.Model.BinaryDir, Format: c.Var("MODULE_MAP_FORMAT"),
			Additions: t.moduleFile(c.Name, ".additions"), Index: t.moduleFile(c.Name, ".modules"),
		}
	}
	compile.Additions, compile.OrderOnly = c.scans.Additions, extended(compile.OrderOnly, []string{c.scans.Additions})
	if len(c.scans.rule) == 0 {
		return c.values // the collation says why
	}
	entry := modules.Source{File: src.Text, Scan: scanFile(src), Object: src.Object, ModuleDir: c.moduleDirOf(src, flags)}
	scan := &action.Action{
		Kind: action.Scan, Target: t.Name, Description: "Scanning " + p.display(src.Text), Origin: compile.Origin, Dir: compile.Dir, Tool: compile.Tool,
		Source: src.Text, Inputs: append([]string{src.Text}, t.Sources.ObjectDepends(src)...), OrderOnly: t.ready(), Outputs: []string{entry.Scan},
	}
	scanning, compiling := maps.Clone(c.values), maps.Clone(c.values)
	scanning["FLAGS"] = flags
	if c.preprocessesApart {
		entry.IncludeDirs, scan.Flags = c.searchedDirs(), flags
		c.preprocess(src, scan, compile, scanning, compiling)
	} else {
		entry.Map, scan.Depfile, scan.Byproducts = src.Object+".modmap", entry.Scan+".d", []string{entry.Scan + ".i"}
		scanning["DYNDEP_FILE"], scanning["DEP_FILE"] = []string{p.spell(entry.Scan)}, []string{p.spell(scan.Depfile)}
		scanning["PREPROCESSED_SOURCE"] = p.spellAll(scan.Byproducts)
		scan.Commands = c.commands(c.scans.rule, launcher{}, scanning)
		mapFlags := c.expand(nil, c.template(c.Var("MODULE_MAP_FLAG"), "COMPILE"), placeholders{"MODULE_MAP_FILE": {p.spell(entry.Map)}})
		compiling["FLAGS"], compile.Inputs = extended(compiling["FLAGS"], mapFlags), append(compile.Inputs, entry.Map)
	}
	if src.ModuleSet != nil {
		entry.Visibility = src.ModuleSet.Visibility
	}
	c.scans.Sources = append(c.scans.Sources, entry)
	p.add(scan)
	return compiling
}

// preprocess has a scan write the file that its compile reads in the source's place, unless the project forbids that.
func (c *compiler) preprocess(src *targets.Source, scan, compile *action.Action, scanning, compiling placeholders) {
	if !c.isPreprocessed(src) {
		return
	}
	// A capital in the extension, or "pp", would have it preprocessed again.
	extension := strings.TrimSuffix(strings.ToLower(path.Ext(src.Text)), "pp")
	file := strings.TrimSuffix(src.Object, path.Ext(src.Object)) + "-pp" + extension
	compile.Whole = c.commands(c.rule, launcher{}, c.values)[0].Args
	scanning["PREPROCESSED_SOURCE"] = []string{c.p.spell(file)}
	scan.Commands, scan.Outputs = c.commands(c.scans.rule, launcher{}, scanning), append(scan.Outputs, file)
	compile.Inputs = append(compile.Inputs, file)
	compiling["SOURCE"], compiling["DEFINES"] = scanning["PREPROCESSED_SOURCE"], nil
	compiling["INCLUDES"] = append(c.includeFlags([]string{path.Dir(src.Text)}, nil), compiling["INCLUDES"]...)
	compiling["FLAGS"] = extended(compiling["FLAGS"], c.p.flags(c.Var("POSTPROCESS_FLAG")))
}

// searchedDirs returns the folders that the source in hand is given with -I, by whatever property.
func (c *compiler) searchedDirs() (dirs []string) {
	for _, flag := range slices.Concat(c.values["INCLUDES"], c.values["FLAGS"]) {
		if dir, found := strings.CutPrefix(flag, "-I"); found && dir != "" {
			dirs = append(dirs, c.p.Absolute(c.p.Model.BinaryDir, dir))
		}
	}
	return dirs
}

// collate plans the collation of the scans, if there are any.
func (c *compiler) collate() {
	if c.scans == nil {
		return
	}
	p, t, all := c.p, c.t, &c.scans.Target
	if len(c.scans.rule) == 0 {
		all.Problem = fmt.Sprintf("target %q has or imports C++ modules, which ortbuild cannot build with %s %s: use GCC 14, Clang 16 or a later one",
			t.Name, c.Var("COMPILER_ID"), c.Var("COMPILER_VERSION"))
	}
	for _, below := range t.Modules.Below() {
		if len(below.Modules.Scanned(c.Name)) > 0 {
			p.target(below).plan() // nothing else plans one that compiles an imported target's modules
			all.Below = append(all.Below, p.target(below).moduleFile(c.Name, ".modules"))
		}
	}
	var scansBeside []string
	for _, beside := range t.Modules.Beside() {
		sources := beside.Modules.Scanned(c.Name)
		if len(sources) > 0 && len(c.scans.rule) > 0 {
			all.Beside = append(all.Beside, p.target(beside).moduleFile(c.Name, ".json"))
			for _, src := range sources {
				scansBeside = append(scansBeside, scanFile(src))
			}
		}
	}
	file := t.moduleFile(c.Name, ".json")
	text, _ := json.Marshal(all) // it has only strings
	p.Write(t.Origin, file, string(text))
	a := &action.Action{
		Kind: action.Collate, Target: t.Name, Description: "Ordering the modules of " + t.Name, Origin: place(t.Origin), Dir: p.Model.BinaryDir,
		Inputs: slices.Concat([]string{file}, all.Below, all.Beside, scansBeside), Outputs: []string{all.Additions, all.Index},
	}
	for _, src := range all.Sources {
		a.Inputs = append(a.Inputs, src.Scan)
		if src.Map != "" {
			a.Outputs = append(a.Outputs, src.Map)
		}
	}
	p.add(a)
}
