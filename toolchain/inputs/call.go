package inputs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/codepage"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/observe"
	"ortbuild/toolchain/language"
)

// tools is the model of compilers and linkers for one build.
type tools struct {
	actor.Build
	described  observe.Memo[toolUse, *recorder] // by epoch
	searches   observe.Memo[string, *search]    // by generation
	answers    sync.Map                         // a query's command line to a func() digest.Digest
	interfaces sync.Map                         // the fact of a shared library to the digest of its interface
	wrappers   sync.Map                         // a programUse to its func() wrapping

	installations   observe.Memo[digest.Digest, *installation] // by epoch
	samples         sync.Map                                   // the same keys to what the store has, or would
	alike           sync.Map                                   // a likeness to its *modelled
	heads           sync.Map                                   // the fact of a file to its first bytes
	dynamicSections sync.Map                                   // the fact of a file to its *dynamicSection
	naming          sync.Map                                   // the fact of an object or an archive to whether it names libraries

	// sampleSettings gives the facts of sampleVariables, and a digest of their values.
	sampleSettings func() ([]*observe.Fact, digest.Digest)

	dictionary  dictionary
	words       sync.Map // the fact of a source to its func() *words
	codeDigests sync.Map // the same to its func() digest.Digest
}

// NewTools returns what the engine is to know of the programs that a build runs.
func NewTools(build actor.Build) actor.Tools {
	t := &tools{Build: build}
	t.sampleSettings = sync.OnceValues(t.readSampleSettings)
	return t
}

func (t *tools) scan(file *observe.Subject) (*observe.Fact, *Source) {
	fact, parsed := t.View.Parse(file, func(text []byte) any { return Scan(text) })
	source, _ := parsed.(*Source)
	return fact, source
}

func (t *tools) Duration(a *action.Action, size int64) time.Duration {
	guess := 200*time.Millisecond + time.Duration(size)*10*time.Microsecond
	if a.Kind == action.Compile && a.Tool != nil {
		guess *= time.Duration(language.Named(a.Tool.Language).Slowness)
	}
	return guess
}

func (t *tools) WhyMissing(program string) string {
	variable, notFound := strings.CutSuffix(program, "-NOTFOUND")
	if !notFound {
		return ""
	}
	return "configuring did not find that program; install it, or set " + variable + " to its path"
}

// call is one attempt at an action's main commands.
type call struct {
	recorder
	action   *action.Action
	needs    *Needs
	portable *actor.Portable
	// relocated says that no name in its device code derives from the source folder's path.
	relocated bool
	// brought are the installations of its programs, and judged how many of the programs describeWrappers has seen.
	brought []*installation
	judged  int
	// spelledFrom gives the roots from which the compiler reached a file by way of "..".
	spelledFrom map[*observe.Subject]actor.Pins
	expanded    expansions
}

func (t *tools) Describe(a *action.Action, declared []*observe.Subject) actor.Call {
	switch a.Kind {
	case action.Scan:
		return t.describeScan(a, declared)
	case action.Collate:
		return t.describeCollation(a, declared)
	}
	return t.describeCall(a, declared)
}

func (t *tools) describeCall(a *action.Action, declared []*observe.Subject) *call {
	const laterParts = 6 // the notes here and those of the engine
	m := t.modelOf(a)
	c := &call{action: a, recorder: recorder{tools: t, byInterface: linksByInterface(a), programs: m.programs}, needs: new(m.needs), brought: m.brought}
	c.in.Facts = make([]*observe.Fact, 0, len(declared)+len(m.in.Facts))
	c.in.Parts = make([]actor.Part, 0, argumentCount(a)+len(declared)+len(m.in.Parts)+laterParts)
	c.describeCommands()
	var source *Source
	if a.Source != "" {
		_, source = t.scan(t.View.File(a.Source)) // first, so that it is read once and not twice
	}
	for _, file := range declared {
		f := c.consult(file)
		c.keyFile(f)
		if f.Kind == observe.Empty && a.Kind == action.Custom {
			c.in.Parts[len(c.in.Parts)-1].Digest = f.Digest // touching a stamp is its whole message
		}
	}
	c.in.Add(&m.in)
	if source != nil {
		c.needs.leaveUnmodelled(source.Unmodelled)
	}
	return c
}

func argumentCount(a *action.Action) (count int) {
	for _, command := range a.Commands {
		count += len(command.Args)
	}
	return count
}

func (c *call) describeCommands() {
	a := c.action
	if a.Tool != nil {
		c.in.Note(actor.Other, a.Tool.ID+" "+a.Tool.Version)
	}
	for _, command := range a.Commands {
		if !isRun(command) {
			continue
		}
		c.in.Note(actor.Other, "working folder "+c.Roots.Abstract(a.DirOf(command)))
		for i, arg := range command.Args {
			if !literal(command.Args, i) {
				arg = c.Roots.Abstract(arg)
			}
			c.in.Note(actor.Argument, arg)
		}
	}
}

// isRun reports whether a command is one of the main ones, and does anything.
func isRun(command action.Command) bool {
	return command.Step == action.Main && len(command.Args) > 0
}

func (c *call) Inputs() *actor.Inputs { return &c.in }

func (c *call) Traits() actor.Traits {
	return actor.Traits{
		Unmodelled: c.needs.Unmodelled, Uncacheable: c.needs.Uncacheable, Memory: c.needs.Memory,
		Unrepeatable: c.action.Kind == action.Compile && (isPrecompiledHeader(c.action.Outputs[0]) || slices.ContainsFunc(c.action.Byproducts, isModuleOfGCC)),
		Parallel:     c.action.Kind == action.Link, Placed: HasPlaceholders(c.action), Env: timelessEnv(c.action),
	}
}

// timelessEnv keeps the times of objects out of what Apple's linker and archiver make. A debugger
// skips an object whose time is not the one noted, and one from the store has a new time.
func timelessEnv(a *action.Action) []string {
	if a.Kind == action.Link || a.Kind == action.Archive {
		return []string{"ZERO_AR_DATE=1"}
	}
	return nil
}

func (c *call) OutOfMemory(printed string) bool {
	return c.action.Kind != action.Custom && outOfMemory(printed)
}

func (c *call) Run(r actor.Runner) error {
	c.listSearchPath()
	for _, command := range c.action.Commands {
		if isRun(command) && !alreadyIndexed(c.action, command) {
			if err := c.runCommand(r, command); err != nil {
				return err
			}
		}
	}
	return nil
}

// runCommand moves the arguments of a long command into a response file.
func (c *call) runCommand(r actor.Runner, command action.Command) error {
	file := c.action.Outputs[0] + ".rsp"
	if short, text := responseFile(c.action, command.Args, file); text != "" {
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return err
		}
		defer os.Remove(file)
		command.Args = short
	}
	if c.compilesCUDA() {
		return c.runNvcc(r, command)
	}
	return r.Run(command)
}

func (c *call) Finish(r actor.Runner, succeeded bool) ([]*observe.Subject, error) {
	a := c.action
	if err := c.replacePlaceholders(r, succeeded); err != nil {
		return nil, err
	}
	if err := c.forgetModuleTimes(); err != nil {
		return nil, err
	}
	var read []*observe.Subject
	if a.Source != "" {
		read = append(read, c.View.File(a.Source))
	}
	if c.needs.IncludesPrefix != "" {
		printed, whole := r.Printed()
		headers, rest := SplitIncludes(codepage.Console.Repair(printed), c.needs.IncludesPrefix, a.Source)
		r.Reprint(rest)
		read = append(read, c.resolveAll(a.Dir, headers)...)
		if !whole {
			c.needs.UnmodelledFiles = listsNoHeaders
		}
	}
	if succeeded && a.Kind == action.Link {
		read = append(read, c.librariesThatObjectsName()...)
		if printed, _ := r.Printed(); strings.Contains(printed, "skipping incompatible") {
			c.needs.UnmodelledFiles = "it passes over a library for another machine"
		}
	}
	var err error
	if succeeded && a.Depfile != "" {
		var listed []*observe.Subject
		listed, err = c.readDepfile()
		read = append(read, listed...)
	}
	read = distinct.InPlace(read)
	if succeeded && a.Kind == action.Compile {
		c.judgeExpansions(read)
	}
	return read, err
}

func (c *call) readDepfile() ([]*observe.Subject, error) {
	a := c.action
	text, err := quickio.Head(a.Depfile, observe.Stat(a.Depfile).Size)
	if err != nil { // an assembler writes none for a file that is not preprocessed
		if a.Source != "" {
			_, source := c.scan(c.View.File(a.Source))
			if source == nil || len(source.Includes) > 0 || source.ComputedInclude {
				c.needs.UnmodelledFiles = listsNoHeaders
			}
		}
		return nil, nil
	}
	names, err := ParseDepfile([]byte(codepage.ANSI.Repair(string(text))))
	if err != nil {
		return nil, fmt.Errorf("cannot read the dependency file %s: %w", a.Depfile, err)
	}
	dir := a.DepfileDir
	if dir == "" {
		dir = a.Dir
	}
	if a.Kind != action.Custom {
		os.Remove(a.Depfile) // a result from the store has none either
	}
	return slices.DeleteFunc(c.resolveAll(dir, names), func(file *observe.Subject) bool {
		return c.Maker(file) == a || a.Kind == action.Link && observe.Stat(file.Name).Kind == observe.Absent // a linker lists its temporary files
	}), nil
}

func (c *call) resolveAll(dir string, names []string) []*observe.Subject {
	c.spelledFrom = map[*observe.Subject]actor.Pins{}
	files := make([]*observe.Subject, len(names))
	for i, name := range names {
		files[i] = c.View.Resolve(Absolute(dir, name))
		if start, _, climbs := strings.Cut(filepath.ToSlash(name), "/../"); climbs {
			c.spelledFrom[files[i]] |= c.Roots.Holding(start)
		}
	}
	return files
}

func (c *call) Read(discovered []*observe.Subject) *actor.Reading { return c.read(discovered, nil) }

// read enters into searched, unless that is nil, the folders in which a search for a header may end.
func (c *call) read(discovered []*observe.Subject, searched map[*observe.Subject]bool) *actor.Reading {
	r := &actor.Reading{Discovered: make([]*observe.Fact, len(discovered))}
	keys := &recorder{tools: c.tools, byInterface: c.byInterface}
	keys.in.Parts = make([]actor.Part, 0, len(discovered)+2)
	r.Pins = c.expanded.pins | c.cutPaths()
	if c.needs.HidesPaths || c.needs.NamesFolders {
		r.Pins = actor.PinBoth
	} else {
		r.Relocatable = c.action.Kind == action.Compile && len(c.needs.MacroMaps) == 0 && c.action.Tool != nil && mapsPrefixes(c.action.Tool) &&
			!c.action.Tool.MSVCStyle && !slices.ContainsFunc(c.action.Inputs, isPrecompiledHeader)
	}
	if c.expanded.offersClock {
		r.Uncacheable = "precompiled header with a macro for the date or the time"
	}
	if c.expanded.clock {
		r.Uncacheable, r.Incomplete = "uses the date or the time", true
	}
	r.Unmodelled = c.needs.UnmodelledFiles
	sources, whole := make([]*Source, len(discovered)), true
	for i, file := range discovered {
		if c.action.Kind == action.Compile {
			r.Discovered[i], sources[i] = c.scan(file)
		} else {
			r.Discovered[i] = c.View.Observe(file)
		}
		keys.keyFile(r.Discovered[i])
		whole = whole && r.Discovered[i].Kind.IsFile()
	}
	keys.in.Facts = append(make([]*observe.Fact, 0, 2*len(discovered)+16), r.Discovered...)
	if c.action.Kind == action.Compile && whole {
		newHeaderCheck(c, keys, r, searched).run(discovered, sources)
	}
	r.Inputs = keys.in
	return r
}

func (c *call) Signs(finder *actor.Finder) {
	roots, compile := c.Roots, c.action.Kind == action.Compile
	finder.LookFor(roots.Source, actor.PinSource, compile)
	finder.LookFor(roots.Build, actor.PinBuild, compile)
	if c.needs.DeviceCode && !c.relocated {
		for _, name := range []string{"_GLOBAL__N__", "_INTERNAL_"} {
			finder.LookFor(name, roots.Holding(c.action.Source), false)
		}
	}
}
