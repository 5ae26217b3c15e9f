package inputs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
)

// installation is what a compiler, linker or archiver brings to every call with the same few flags: the programs
// that it starts, their libraries, plugins and settings, and where it looks for headers and libraries. No model
// could know that of every release, so it comes from a sample run (sample.go), which the store keeps.
type installation struct {
	// problem says why the sample run told nothing; "" if it did.
	problem string
	traced  bool
	// facts is all that the run consulted. Among them are the files that it read, and among those the programs.
	facts, files, programs []*observe.Fact

	// early and late are the folders of headers that come before and after those given with -isystem.
	early, late []string
	// nearby are the headers that the tool's own code looks for in the working folder.
	nearby []string
	// settings are the files from which Clang took more flags.
	settings []string

	linkArgs      []string // what the driver passes to the linker of folders, libraries and the system root
	frameworkDirs []string
	// loadsNeeded says that the linker reads the libraries that its shared libraries need, as GNU ld does.
	loadsNeeded bool

	parts []actor.Part
}

func (in *installation) lists() []*[]string {
	return []*[]string{&in.early, &in.late, &in.nearby, &in.settings, &in.linkArgs, &in.frameworkDirs}
}

// sampleVariables may change what a sample run finds.
var sampleVariables = []string{
	"PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "GCC_EXEC_PREFIX", "COMPILER_PATH", "SDKROOT", "DEVELOPER_DIR", "CLANG_NO_DEFAULT_CONFIG", "NVCC_CCBIN",
}

func (t *tools) readSampleSettings() (facts []*observe.Fact, sum digest.Digest) {
	var values []string
	for _, name := range sampleVariables {
		facts, values = append(facts, t.View.Observe(t.View.Subject(observe.Variable, name))), append(values, proc.Getenv(t.View.Env(), name))
	}
	return facts, digest.Strings(values...)
}

// installationOf returns what a sample run finds in this epoch.
func (t *tools) installationOf(s *sample) *installation {
	_, settings := t.sampleSettings()
	key := digest.Strings(slices.Concat([]string{string(settings[:]), s.file}, s.args)...)
	return t.installations.Get(t.View.Epoch(), key, func() *installation {
		in := t.recall(key)
		if in == nil {
			in = t.learn(s)
			t.keep(key, in)
		}
		in.parts = in.keyParts(t.Roots)
		return in
	})
}

const installationKind = "tool installation 1"

// recall returns what an earlier sample run found, or nil if that no longer holds.
func (t *tools) recall(key digest.Digest) *installation {
	var data []byte
	if known, ok := t.samples.Load(key); ok {
		data = known.([]byte)
	} else if t.Store != nil {
		data, _ = t.Store.GetRecord(installationKind, key)
	}
	d := wire.NewDecoder(data)
	in := &installation{traced: d.Bool(), facts: wire.List(d, func() *observe.Fact { return t.View.DecodeFact(d) })}
	pick := func() *observe.Fact { return wire.Pick(d, in.facts) }
	in.files, in.programs = wire.List(d, pick), wire.List(d, pick)
	for _, list := range in.lists() {
		*list = d.Strings()
	}
	in.loadsNeeded = d.Bool()
	if d.Err() != nil || !in.traced && observe.Available() == nil || !t.View.Holds(in.facts) {
		return nil
	}
	t.samples.Store(key, data)
	return in
}

func (t *tools) keep(key digest.Digest, in *installation) {
	if in.problem != "" {
		return
	}
	var e wire.Encoder
	e.Bool(in.traced)
	e.Len(len(in.facts))
	for _, f := range in.facts {
		observe.EncodeFact(&e, f)
	}
	for _, list := range [][]*observe.Fact{in.files, in.programs} {
		e.Len(len(list))
		for _, f := range list {
			e.Uint(uint64(slices.Index(in.facts, f)))
		}
	}
	for _, list := range in.lists() {
		e.Strings(*list)
	}
	e.Bool(in.loadsNeeded)
	t.samples.Store(key, e.Data)
	if t.Store != nil {
		_ = t.Store.PutRecord(installationKind, key, e.Data) // only a shortcut
	}
}

// keyParts leaves out where the files lie and what was merely looked for, so that machines with the same tools share results.
func (in *installation) keyParts(roots actor.Roots) (parts []actor.Part) {
	for _, f := range in.files {
		parts = append(parts, actor.Part{Role: actor.File, Name: path.Base(f.Subject.Name), Digest: f.Bytes()})
	}
	slices.SortFunc(parts, func(a, b actor.Part) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Digest[:], b.Digest[:]))
	})
	searched := strings.Join(slices.Concat(in.early, in.late, in.linkArgs), " ")
	return append(slices.Compact(parts), actor.Part{Role: actor.Other, Name: "where the tool searches", Digest: digest.Strings(roots.Abstract(searched))})
}

// install makes inputs of a program's installation. It returns nil for a call that is to be observed.
func (c *call) install(needs *Needs, s *sample) *installation {
	c.describeWrappers(needs)
	if s == nil || needs.Unmodelled != "" && !c.replacesPrograms(s) {
		return nil
	}
	in := c.installationOf(s)
	if in.problem != "" {
		needs.AnyVariable = needs.AnyVariable || c.replacesPrograms(s)
		needs.leaveUnmodelled(in.problem)
		return nil
	}
	variables, _ := c.sampleSettings()
	c.in.Facts = append(c.in.Facts, variables...)
	c.brought = append(c.brought, in)
	for _, program := range in.programs { // an assembler or a linker may be a script
		if !slices.Contains(c.programs, program) {
			c.programs = append(c.programs, program)
		}
	}
	return in
}

// hasIntermediateCode reports whether an archive's members may be for link-time optimisation, which only a plugin can index.
func (t *tools) hasIntermediateCode(a *action.Action) bool {
	return slices.ContainsFunc(a.Inputs, func(name string) bool {
		maker := t.Maker(t.View.File(name))
		return maker == nil || maker.Kind != action.Compile || slices.ContainsFunc(maker.Commands, func(c action.Command) bool {
			return slices.ContainsFunc(c.Args, func(arg string) bool { return strings.Contains(arg, "-flto") || arg == "-emit-llvm" })
		})
	})
}
