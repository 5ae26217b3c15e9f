package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/model"
	"ortbuild/orchestrator/internal/generate/filename"
	"ortbuild/orchestrator/internal/generate/targets"
)

// compiler holds what all of a target's sources in one language are compiled with.
type compiler struct {
	*language
	t       *target
	rule    [][]templateWord
	depfile bool
	// preprocessesApart says that a scanned source is preprocessed by its scan, and not again by its compile.
	preprocessesApart bool
	defines           []string
	includes          []string
	system            map[string]bool
	flags             []string
	pool              string
	launcher          launcher
	scans             *scans   // nil until a source is scanned
	checkers          []string // see checkerOptions
	// values is reused from source to source, and its single words lie in words.
	values placeholders
	words  [4]string
}

func (t *target) compiler(name string) *compiler {
	l := t.lang(name)
	c := &compiler{language: l, t: t, system: t.Usage.SystemDirs(l.Language), pool: t.pool("JOB_POOL_COMPILE")}
	rule := l.Var("COMPILE_OBJECT")
	if rule == "" && name == "Java" {
		t.p.Fail(diag.Errorf(t.Origin, "target %q has Java sources, which ortbuild compiles only in add_jar()", t.Name))
	} else if rule == "" {
		t.p.Fail(diag.Errorf(t.Origin, "target %q has %s sources, but that language is not enabled in its directory", t.Name, name).
			WithHint("call enable_language(%s) in a directory above every target that uses it", name))
	}
	if depfileFlags := l.depfileFlags(); depfileFlags != "" {
		rule = strings.ReplaceAll(rule, "<FLAGS>", "<FLAGS> "+depfileFlags)
		c.depfile = !l.showsIncludes() && strings.Contains(rule, "<DEP_FILE>")
	}
	c.rule, c.preprocessesApart = l.rule(rule, "COMPILE"), l.Var("PREPROCESS_SOURCE") != ""
	c.defines = l.defineFlags(t.Usage.Definitions(name))
	c.includes = l.includeFlags(targets.Texts(t.Usage.IncludeDirs(l.Language)), c.system)
	c.flags = t.flags(l).compile()
	c.launcher = t.launcher(l, "COMPILE", name+"_COMPILER_LAUNCHER")
	c.checkers = t.flags(l).checkerOptions()
	c.values = placeholders{
		"OBJECT_DIR": {t.p.spell(t.WorkDir())}, "TARGET_NAME": {t.Name}, "TARGET_TYPE": {string(t.Type)}, "LANGUAGE": {name},
		"SOURCE": c.words[0:1], "OBJECT": c.words[1:2], "OBJECT_FILE_DIR": c.words[2:3],
	}
	if c.depfile {
		c.values["DEP_TARGET"], c.values["DEP_FILE"] = c.words[1:2], c.words[3:4]
	}
	if strings.Contains(rule, "_PDB>") {
		c.values["TARGET_COMPILE_PDB"], c.values["TARGET_PDB"] = []string{t.compilePDB()}, []string{t.p.spell(t.Output.Files().PDB)}
	}
	if name == "CUDA" {
		c.values["CUDA_COMPILE_MODE"] = t.cudaCompileMode()
	}
	return c
}

// own returns the elements of one of a source's properties.
func (c *compiler) own(src *targets.Source, property string) []targets.Item {
	if !src.Props.Has(property) {
		return nil
	}
	return c.t.EvalEntries(nil, c.t.Context(c.Name), targets.Rejoin(src.Props.Entries(property)))
}

func (c *compiler) sourceDefinitions(src *targets.Source) []targets.Item {
	definitions := c.own(src, "COMPILE_DEFINITIONS")
	if c.Suffix != "" && !src.Props.IsEmpty() {
		definitions = append(definitions, c.own(src, "COMPILE_DEFINITIONS"+c.Suffix)...)
	}
	return definitions
}

// extended returns shared followed by more, leaving shared as it is.
func extended(shared, more []string) []string { return append(slices.Clip(shared), more...) }

func (c *compiler) sourceFlags(src *targets.Source) []string {
	flags := c.flags
	if src.Props.Has("LANGUAGE") && c.t.Policies.IsNew(119) {
		flags = append(c.Options("EXPLICIT_LANGUAGE"), flags...)
	}
	if c.preprocessesApart {
		flags = extended(flags, c.formFlags(src))
	}
	if text := src.Props.Get("COMPILE_FLAGS"); text != "" {
		flags = extended(flags, c.p.flags(c.p.Eval(c.t.Context(c.Name), text)))
	}
	return extended(flags, targets.Texts(c.own(src, "COMPILE_OPTIONS"))) // SHELL: means nothing on a source
}

func (c *compiler) compile(src *targets.Source, after []string) *action.Action {
	p, t := c.p, c.t
	a := &action.Action{
		Kind: action.Compile, Target: t.Name, Description: "Compiling " + p.display(src.Text), Origin: place(src.Origin),
		Dir: p.Model.BinaryDir, Tool: c.describe(), Pool: c.pool,
		Source: src.Text, Inputs: []string{src.Text}, OrderOnly: after, Outputs: []string{src.Object},
	}
	for _, file := range t.Sources.ObjectDepends(src) {
		a.Inputs = append(a.Inputs, t.Scope.Prerequisite(file))
	}
	for _, output := range targets.Texts(c.own(src, "OBJECT_OUTPUTS")) {
		a.Byproducts = append(a.Byproducts, c.p.Absolute(c.BinaryDir, output))
	}
	flags := c.sourceFlags(src)
	plainFlags := flags
	if pch := t.Sources.Set().PCH[c.Name]; pch != nil && src.UsesPCH() {
		flags = extended(flags, t.flags(c.language).pch(pch, src.Creates != nil))
		plainFlags, a.Inputs = extended(plainFlags, []string{"-include", pch.Header}), append(a.Inputs, pch.Header)
		if src.Creates == nil && pch.File != "" {
			a.Inputs = append(a.Inputs, pch.File)
		} else if src.Creates != nil && pch.Linked {
			a.Outputs = append(a.Outputs, pch.File)
		}
		if src.Creates != nil && t.Props.Has("JOB_POOL_PRECOMPILE_HEADER") {
			a.Pool = t.pool("JOB_POOL_PRECOMPILE_HEADER")
		}
	}
	object, values := p.spell(src.Object), c.values
	values["FLAGS"], values["DEFINES"], values["INCLUDES"] = flags, c.defines, c.includes
	if definitions := c.sourceDefinitions(src); definitions != nil {
		values["DEFINES"] = extended(c.defines, c.defineFlags(definitions))
	}
	if dirs := targets.Texts(c.own(src, "INCLUDE_DIRECTORIES")); len(dirs) > 0 {
		for i, dir := range dirs {
			if !filename.IsAbs(dir) {
				p.Failf(src.Origin, "the source %s has the relative path %q among its include directories", src.Text, dir)
			}
			dirs[i] = filename.TidyDir(dir)
		}
		values["INCLUDES"] = append(c.includeFlags(distinct.InPlace(dirs), c.system), c.includes...)
	}
	if c.depfile {
		a.Depfile = src.Object + ".d"
	}
	c.words = [...]string{src.Text, object, object[:strings.LastIndexByte(object, '/')], p.spell(a.Depfile)}
	switch {
	case t.Modules.Scans(src):
		values = c.scan(src, a, plainFlags)
	case c.preprocessesApart && c.isPreprocessed(src):
		values["FLAGS"] = extended(flags, c.Options("PREPROCESS_ON"))
	}
	a.Commands = c.commands(c.rule, c.launcher, values)
	return a
}

// display returns a path as progress lines show it.
func (p *Planner) display(file string) string {
	if spelled := p.spell(file); spelled != file || !paths.Within(file, p.Model.SourceDir) {
		return spelled
	}
	return filename.Relative(p.Model.SourceDir, file)
}

// compilePDB returns the value of the compiler's /Fd: a file, or a folder with its trailing slash.
func (t *target) compilePDB() string {
	// cl takes a precompiled header only together with the database that it was made with.
	if t.Scope.Get("CMAKE_C_COMPILER_ID") == "MSVC" || t.Scope.Get("CMAKE_CXX_COMPILER_ID") == "MSVC" {
		for seen := map[*target]bool{}; !seen[t]; {
			seen[t] = true
			if owner := t.p.Target(t.Dir.FindTarget(t.Props.Get("PRECOMPILE_HEADERS_REUSE_FROM"))); owner != nil {
				t = t.p.target(owner)
			}
		}
	}
	dir := t.Eval(t.Specific("COMPILE_PDB_OUTPUT_DIRECTORY"))
	placed := t.Output.PlaceBy("COMPILE_PDB_OUTPUT_DIRECTORY", dir)
	if name := t.Props.Get(t.Specific("COMPILE_PDB_NAME")); name != "" {
		return t.p.spell(t.p.Absolute(placed, t.Output.FileName(false).Prefix+name+".pdb"))
	}
	if dir == "" {
		placed = t.WorkDir()
	}
	dir = t.p.spell(placed) + "/"
	if t.Type == model.StaticLibrary {
		return dir + t.Name + ".pdb"
	}
	return dir
}
