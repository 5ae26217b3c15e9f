package inputs

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

func (c *call) Ship(r actor.Runner) (*actor.Shipment, error) {
	a := c.action
	if reason := immovable(a, c.needs); reason != "" {
		return nil, errors.New(reason)
	}
	if c.shipsSteps() {
		return nil, actor.ErrShipsSteps
	}
	c.listSearchPath()
	listed, err := c.listHeaders(r)
	if err != nil {
		return nil, err
	}
	files := distinct.InPlace(c.resolveAll(a.Dir, append([]string{a.Source}, listed...)))
	for _, file := range files {
		c.View.Reobserve(file)
		_, source := c.scan(file)
		if source != nil && source.Unmodelled != "" {
			return nil, errors.New(source.Unmodelled)
		}
		if source != nil && c.Roots.Holding(file.Name) != 0 && slices.ContainsFunc(source.Includes, func(i Include) bool { return filepath.IsAbs(i.Name) }) {
			return nil, errors.New("includes a file by its absolute path")
		}
	}
	c.judgeExpansions(files)
	reading := c.Read(files)
	if reason := reading.Uncacheable + reading.Unmodelled; reason != "" {
		return nil, errors.New(reason)
	}
	p := &packer{
		call: c, packed: map[string]bool{},
		toolchain: toolchainFolders(a.Tool, func(name string) string { return proc.Getenv(c.View.Env(), name) }),
		shipment:  &actor.Shipment{Action: a, SourceDir: c.Roots.Source, BuildDir: c.Roots.Build, Env: map[string]string{}},
	}
	for _, file := range listed {
		p.add(file, p.installed(file), true)
	}
	for _, file := range reading.Unread {
		p.add(file.Name, p.installed(file.Name), false)
	}
	p.addCommand()
	return p.shipment, nil
}

// listHeaders has the preprocessor write the depfile.
func (c *call) listHeaders(r actor.Runner) ([]string, error) {
	a := c.action
	ok, err := r.Ask(ListHeaders(a))
	if err != nil {
		return nil, err
	}
	text, readErr := os.ReadFile(a.Depfile)
	names, parseErr := ParseDepfile(text)
	if errors.Join(readErr, parseErr) != nil || !ok {
		return nil, errors.New("its headers could not be listed")
	}
	for i, name := range names {
		names[i] = Absolute(a.Dir, name)
	}
	return names, nil
}

// packer fills a shipment.
type packer struct {
	*call
	shipment  *actor.Shipment
	toolchain []string
	packed    map[string]bool
}

func (p *packer) installed(file string) bool {
	file = path.Clean(file)
	return !p.shipment.InProject(file) && slices.ContainsFunc(p.toolchain, func(dir string) bool { return paths.Within(file, dir) })
}

// add looks at the file afresh: an earlier digest could name content that the server has and this machine no longer does.
func (p *packer) add(file string, installed, listed bool) {
	f, stamp := p.View.Reobserve(p.View.Resolve(file))
	if p.packed[file] || !f.Kind.IsFile() {
		return
	}
	p.packed[file] = true
	list := &p.shipment.Sent
	if installed {
		list = &p.shipment.Installed
	}
	*list = append(*list, actor.ShippedFile{Path: file, Blob: store.Blob{Digest: f.Bytes(), Size: stamp.Size}, Listed: listed})
}

// addCommand adds what the command's key rests on besides its headers: programs, files that flags name, and variables.
func (p *packer) addCommand() {
	a, compiler := p.action, &recorder{tools: p.tools}
	compiler.Tool(a.Tool, action.Compile, func(world World) { describeTool(a.Tool, action.Compile, world) })
	facts := p.in.Facts
	for _, in := range p.brought { // they come last; what was only looked for may differ on the other machine
		facts = facts[:len(facts)-len(in.facts)]
		for _, f := range in.files {
			p.add(f.Subject.Name, true, false)
		}
	}
	for _, f := range facts {
		switch name, ofCompiler := f.Subject.Name, slices.Contains(compiler.in.Facts, f); {
		case f.Subject.Aspect == observe.Variable:
			p.addVariable(name)
		case !f.Subject.Aspect.OnDisk():
		case f.Kind == observe.Absent && ofCompiler:
			p.shipment.Absent = append(p.shipment.Absent, name)
		default:
			program := ofCompiler || f.Kind == observe.Executable && !slices.Contains(a.Inputs, name)
			p.add(name, program || p.installed(name), false)
		}
	}
	for name := range strings.FieldsSeq("PATH LD_LIBRARY_PATH LANG LC_ALL LC_CTYPE LC_MESSAGES") {
		p.addVariable(name)
	}
	if path := p.shipment.Env["PATH"]; path != "" { // the last resort, for the worker's own check
		p.shipment.Env["PATH"] = path + ":/usr/bin:/bin"
	}
	for _, dir := range slices.Concat(p.needs.Search.Quoted, p.needs.Search.Angled) {
		if !p.installed(dir) && observe.Stat(dir).Kind == observe.Folder {
			p.shipment.Folders = append(p.shipment.Folders, dir)
		}
	}
}

func (p *packer) addVariable(name string) {
	if value := proc.Getenv(p.View.Env(), name); value != "" {
		p.shipment.Env[name] = value
	}
}
