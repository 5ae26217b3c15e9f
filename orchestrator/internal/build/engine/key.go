package engine

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/base/wire"
	"ortbuild/toolchain/inputs"
)

// keyVersion changes whenever the same key would come to mean something else.
const keyVersion = "ortbuild key 2"

// item is one part of a key. The same list makes the key and explains a miss.
type item struct {
	role   role
	name   string // with marks for the roots
	digest digest.Digest
}

type role uint8

const (
	argumentRole role = iota
	fileRole
	programRole
	variableRole
	probeRole
	otherRole
)

// evidence is what was consulted, and the part of it that shapes the result.
// Facts are the wider: a new name in a folder need not change what a search finds.
// It is the inputs.World of an action.
type evidence struct {
	build *build
	facts []*fact
	items []item
	// byInterface keys the shared libraries that the build makes by what a linker reads of them.
	byInterface bool
}

type toolUse struct {
	tool *action.Tool
	kind action.Kind
}

func (e *evidence) add(other *evidence) {
	e.facts, e.items = append(e.facts, other.facts...), append(e.items, other.items...)
}

func (e *evidence) consult(n *node) *fact {
	f := e.build.files.observe(n)
	e.facts = append(e.facts, f)
	return f
}

func (e *evidence) keyFile(f *fact) {
	sum := f.bytes()
	if e.byInterface && f.node.isLinked() && f.kind.isFile() {
		sum = e.build.files.interfaceOf(f)
	}
	e.items = append(e.items, item{fileRole, e.build.roots.abstract(f.node.path), sum})
}

func (e *evidence) Getenv(name string) string {
	value := proc.Getenv(e.build.Env, name)
	if e.consult(e.build.files.node("$" + name)); value != "" {
		e.items = append(e.items, item{variableRole, name, digest.Strings(e.build.roots.abstract(value))})
	}
	return value
}

func (e *evidence) File(file string) bool {
	f := e.consult(e.build.files.resolve(file))
	if f.kind.isFile() {
		e.keyFile(f)
	}
	return f.kind.isFile()
}

func (e *evidence) Read(file string, limit int) []byte {
	if !e.File(file) {
		return nil
	}
	data, _ := quickio.Head(file, min(int64(limit), stat(file).Size))
	return data
}

func (e *evidence) Program(name, dir string) string {
	b, candidates := e.build, []string{inputs.Absolute(dir, name)}
	if filepath.Base(name) == name {
		e.consult(b.files.node("$PATH"))
		candidates = proc.Candidates(name, dir, b.Env)
	}
	for _, candidate := range candidates {
		f := e.consult(b.files.resolve(filepath.ToSlash(candidate)))
		if f.kind == executable || f.kind.isFile() && (len(candidates) == 1 || filepath.Separator != '/') {
			e.items = append(e.items, item{programRole, path.Base(f.node.path), f.bytes()})
			return f.node.path
		}
	}
	return ""
}

func (e *evidence) Ask(args []string) {
	b, question := e.build, strings.Join(args, " ")
	e.consult(b.files.node(machineVariable))
	answer, _ := b.answers.LoadOrStore(question, sync.OnceValue(func() digest.Digest {
		var output bytes.Buffer
		// A compiler that cannot answer fails the action itself, with a better message.
		_, _ = proc.Run(b.ctx, proc.Spec{Args: args, Dir: "/", Env: b.Env, Stdout: &output, Stderr: &output})
		return digest.Bytes(output.Bytes())
	}))
	e.items = append(e.items, item{otherRole, "this machine's processor", answer.(func() digest.Digest)()})
}

func (e *evidence) Tool(tool *action.Tool, kind action.Kind, describe func(inputs.World)) {
	e.add(e.build.tools.get(e.build.files.epoch.Load(), toolUse{tool, kind}, func() *evidence {
		shared := &evidence{build: e.build}
		describe(shared)
		return shared
	}))
}

// survey is all that is known of an action before its commands tell which headers they read.
type survey struct {
	evidence
	job   *job
	needs *inputs.Needs
	base  digest.Digest // of the items
	// unreliable says why the action must run in every build; "" if it need not.
	unreliable string
	// portable is the object that the commands made, if they wrote placeholders for the roots.
	portable *portableObject
}

func (b *build) survey(j *job) (*survey, error) {
	s := &survey{job: j, evidence: evidence{build: b, facts: make([]*fact, 0, 48+len(j.Inputs)), items: make([]item, 0, 48+len(j.Inputs))}}
	s.byInterface = inputs.LinksByInterface(j.Action)
	s.describeCommands()
	if j.Kind == action.Compile && len(j.Inputs) > 0 {
		b.files.scan(b.files.node(j.Inputs[0])) // so that it is read once, not twice
	}
	if err := s.declared(j.Action, nil); err != nil {
		return nil, err
	}
	for _, file := range j.OrderOnly {
		if n := b.files.node(file); n.producer == nil && j.Kind == action.Custom && stat(file).kind == absent {
			return nil, b.missingInput(j, file)
		}
	}
	s.needs = inputs.Describe(j.Action, &s.evidence)
	if j.Kind == action.Link {
		s.indirectLibraries()
	}
	s.base = keyOf(digest.Digest{}, s.items)
	return s, nil
}

func (s *survey) describeCommands() {
	j, abstract := s.job, s.build.roots.abstract
	note := func(role role, name string) { s.items = append(s.items, item{role: role, name: name}) }
	note(otherRole, keyVersion)
	if j.Tool != nil {
		note(otherRole, j.Tool.ID+" "+j.Tool.Version)
	}
	for _, command := range j.Commands {
		if command.Step != action.Main || inputs.Redundant(j.Action, command) {
			continue
		}
		note(otherRole, "working folder "+abstract(commandDir(j.Action, command)))
		for i, arg := range command.Args {
			if !inputs.Literal(command.Args, i) {
				arg = abstract(arg)
			}
			note(argumentRole, arg)
		}
	}
	for _, file := range madeFiles(j.Action) {
		note(otherRole, "output "+abstract(file))
	}
}

// declared adds an action's inputs, and through a phony one those that it stands for.
func (s *survey) declared(a *action.Action, expanded map[*job]bool) error {
	b, custom := s.build, s.job.Kind == action.Custom
	for _, file := range a.Inputs {
		n := b.files.node(file)
		maker := n.producer
		if maker != nil && maker.Kind == action.Phony && len(maker.Inputs)+len(maker.OrderOnly) > 0 {
			if expanded == nil {
				expanded = map[*job]bool{}
			}
			if !expanded[maker] {
				expanded[maker] = true
				if err := s.declared(maker.Action, expanded); err != nil {
					return err
				}
			}
			continue
		}
		f := s.consult(n)
		s.keyFile(f)
		switch {
		case f.kind == absent && maker == nil:
			return b.missingInput(s.job, file)
		case f.kind == absent && custom:
			s.unreliable = "it depends on " + b.roots.display(file) + ", which is never made"
		case f.kind == empty && custom:
			s.items[len(s.items)-1].digest = f.digest // touching a stamp is its whole message
		}
	}
	return nil
}

func (b *build) missingInput(j *job, file string) error {
	return diag.Errorf(diag.ParseOrigin(j.Origin), "%s is needed by %s, but does not exist and no rule makes it",
		b.roots.display(file), b.roots.display(j.output.path))
}

func keyOf(base digest.Digest, items []item) digest.Digest {
	e := keyBuffers.Get().(*wire.Encoder)
	defer keyBuffers.Put(e)
	e.Data = append(e.Data[:0], base[:]...)
	for i := range items {
		e.Uint(uint64(items[i].role))
		if e.String(items[i].name); items[i].role != argumentRole {
			e.Digest(items[i].digest)
		}
	}
	return digest.Bytes(e.Data)
}

var keyBuffers = sync.Pool{New: func() any { return new(wire.Encoder) }}

// key returns the action's key, given the files that it reads and the roots that it is pinned to.
func (s *survey) key(r *reading, pinned pins) digest.Digest {
	return keyOf(s.base, s.pinItems(r, pinned))
}

func (s *survey) pinItems(r *reading, pinned pins) []item {
	items := slices.Clip(r.items)
	if pinned&pinSource != 0 {
		items = append(items, item{otherRole, "the source folder's path, which the output may embed,", digest.Strings(s.build.roots.source)})
	}
	if pinned&pinBuild != 0 {
		items = append(items, item{otherRole, "the build folder's path, which the output may embed,", digest.Strings(s.build.roots.build)})
	}
	return items
}

func commandDir(a *action.Action, command action.Command) string {
	if command.Dir != "" {
		return command.Dir
	}
	return a.Dir
}
