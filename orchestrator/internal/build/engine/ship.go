package engine

import (
	"context"
	"errors"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/store"
	"ortbuild/toolchain/inputs"
)

// Executor runs compiles elsewhere.
type Executor interface {
	// Available reports whether it takes any.
	Available(ctx context.Context) bool
	// Execute leaves the action's outputs in place, as its command would make
	// them here, and returns what that printed. After an error, whose text is a
	// short reason, the engine runs the command itself.
	Execute(ctx context.Context, shipment *Shipment) (output string, err error)
}

// Shipment is a compile and all that it reads.
type Shipment struct {
	Action              *action.Action
	SourceDir, BuildDir string
	Env                 map[string]string

	Sent    []Input
	Folders []string // those of the search path that lie among the files sent
	// Installed are the compiler's programs and own headers, which the other machine must have alike.
	Installed []Input
	Absent    []string // programs that would be taken in place of those
}

// Input is a file that a compile reads or tests for.
type Input struct {
	Path string // absolute, with any ".." that the compiler's spelling has
	store.Blob
	Listed bool // the depfile names it
}

// InProject reports whether a path lies in the source folder or the build folder.
func (s *Shipment) InProject(file string) bool {
	return paths.Within(file, s.SourceDir) || paths.Within(file, s.BuildDir)
}

// NewRemotePool returns the slots of compiles that are with an Executor, which need no memory here.
func NewRemotePool(jobs int) *Pool {
	return &Pool{jobs: jobs, budget: func() int64 { return math.MaxInt64 }, inFlight: map[digest.Digest]chan struct{}{}}
}

// launchElsewhere gives a compile to the Executor, and reports whether that made its outputs.
func (x *execution) launchElsewhere(s *survey) (start time.Time, done bool) {
	if x.leaveRemote == nil {
		return start, false
	}
	defer x.leaveRemote()
	if x.VerifyHits || x.stopped() || !x.Executor.Available(x.ctx) {
		return start, false
	}
	x.removeOutputs(x.job, true)
	start = time.Now()
	shipment, err := x.prepareShipment(s)
	if err == nil {
		var output string
		x.Events(event.ActionStarted{Action: x.job.Action})
		x.outcome.Start = time.Now()
		if output, err = x.Executor.Execute(x.ctx, shipment); err == nil {
			x.outcome.Outcome = event.Remote
			x.printed.add(output)
			return start, true
		}
	}
	x.outcome.keptLocal = err.Error()
	return start, false
}

// listHeaders has the preprocessor write the depfile. It is the only part that takes a local slot.
func (x *execution) listHeaders() ([]string, error) {
	const memory = 200 << 20
	j := x.job
	release, err := x.Pool.acquire(x.ctx, ticket{priority: x.ticket.priority, memory: func() int64 { return memory }})
	defer release()
	if err != nil || x.stopped() {
		return nil, errStopped
	}
	if !x.Executor.Available(x.ctx) {
		return nil, errors.New("the server failed")
	}
	exit, err := proc.Run(x.ctx, proc.Spec{Args: inputs.ListHeaders(j.Action), Dir: j.Dir, Env: append(x.Env, "PWD="+j.Dir)})
	text, readErr := os.ReadFile(j.Depfile)
	names, parseErr := inputs.ParseDepfile(text)
	if errors.Join(err, readErr, parseErr) != nil || exit.Code != 0 {
		return nil, errors.New("its headers could not be listed")
	}
	for i, name := range names {
		names[i] = inputs.Absolute(j.Dir, name)
	}
	return names, nil
}

func (x *execution) prepareShipment(s *survey) (*Shipment, error) {
	j := x.job
	if reason := inputs.Immovable(j.Action, s.needs); reason != "" {
		return nil, errors.New(reason)
	}
	listed, err := x.listHeaders()
	if err != nil {
		return nil, err
	}
	deps := distinct.InPlace(x.nodesOf(j.Dir, append([]string{j.Inputs[0]}, listed...)))
	for _, n := range deps {
		x.files.reobserve(n)
		_, source := x.files.scan(n)
		if source != nil && len(source.Embeds) > 0 {
			return nil, errors.New("its assembler reads files")
		}
		if source != nil && x.roots.holding(n.path) != 0 && slices.ContainsFunc(source.Includes, func(i inputs.Include) bool { return filepath.IsAbs(i.Name) }) {
			return nil, errors.New("includes a file by its absolute path")
		}
	}
	r := s.read(deps)
	if r.uncacheable != "" {
		return nil, errors.New(r.uncacheable)
	}
	p := &packer{
		execution: x, packed: map[string]bool{},
		toolchain: inputs.Toolchain(j.Tool, func(name string) string { return proc.Getenv(x.Env, name) }),
		shipment:  &Shipment{Action: j.Action, SourceDir: x.roots.source, BuildDir: x.roots.build, Env: map[string]string{}},
	}
	for _, file := range listed {
		p.add(file, p.installed(file), true)
	}
	for _, part := range r.items[len(deps):] { // what is tested for, or would be found if the others were not
		file := x.roots.concrete(part.name)
		p.add(file, p.installed(file), false)
	}
	p.addCommand(s)
	return p.shipment, nil
}

// packer fills a shipment.
type packer struct {
	*execution
	shipment  *Shipment
	toolchain []string
	packed    map[string]bool
}

func (p *packer) installed(file string) bool {
	file = path.Clean(file)
	return !p.shipment.InProject(file) && slices.ContainsFunc(p.toolchain, func(dir string) bool { return paths.Within(file, dir) })
}

// add looks at the file afresh: an earlier digest could name content that the server has and this machine no longer does.
func (p *packer) add(file string, installed, listed bool) {
	f, signature := p.files.reobserve(p.files.resolve(file))
	if p.packed[file] || !f.kind.isFile() {
		return
	}
	p.packed[file] = true
	list := &p.shipment.Sent
	if installed {
		list = &p.shipment.Installed
	}
	*list = append(*list, Input{file, store.Blob{Digest: f.bytes(), Size: signature.Size}, listed})
}

// addCommand adds what the command's key rests on besides its headers: programs, files that flags name, and variables.
func (p *packer) addCommand(s *survey) {
	j, tool := p.job, &evidence{build: p.build}
	inputs.DescribeCompiler(j.Tool, tool)
	for _, f := range s.facts {
		switch ofTool := slices.Contains(tool.facts, f); {
		case f.node.isVariable():
			p.addVariable(f.node.path[1:])
		case f.kind == absent && ofTool:
			p.shipment.Absent = append(p.shipment.Absent, f.node.path)
		default:
			program := ofTool || f.kind == executable && !slices.Contains(j.Inputs, f.node.path)
			p.add(f.node.path, program || p.installed(f.node.path), false)
		}
	}
	for name := range strings.FieldsSeq("PATH LD_LIBRARY_PATH LANG LC_ALL LC_CTYPE LC_MESSAGES") {
		p.addVariable(name)
	}
	if path := p.shipment.Env["PATH"]; path != "" { // the last resort, for the worker's own check
		p.shipment.Env["PATH"] = path + ":/usr/bin:/bin"
	}
	for _, dir := range slices.Concat(s.needs.Search.Quoted, s.needs.Search.Angled) {
		if !p.installed(dir) && stat(dir).kind == folder {
			p.shipment.Folders = append(p.shipment.Folders, dir)
		}
	}
}

func (p *packer) addVariable(name string) {
	if value := proc.Getenv(p.Env, name); value != "" {
		p.shipment.Env[name] = value
	}
}
