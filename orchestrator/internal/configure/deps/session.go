// Package deps is the interpreter's Fetcher for one configuration. It turns a
// project's declarations into trees of the store, holds them to the lock file,
// patches each once, and keeps the list of what the configuration depends on.
package deps

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/fetch"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
	"ortbuild/orchestrator/internal/configure/host"
)

// The variables through which a build hands its dependency settings to the builds that it starts.
const (
	lockVariable    = "ORTBUILD_LOCK_FILE"
	journalVariable = "ORTBUILD_DEPS_JOURNAL"
	localVariable   = "ORTBUILD_DEPS_LOCAL"
)

// AcceptVariable names the variable that lists, with commas between them,
// NAME=ALGORITHM=HEX hashes that replace those the project gives.
const AcceptVariable = "ORTBUILD_ACCEPT_HASH"

// UpdateVariable, when set, has the lock file ignored and every tag and URL without a hash looked up again.
const UpdateVariable = "ORTBUILD_DEPS_UPDATE"

// Updating reports whether env sets UpdateVariable.
func Updating(env []string) bool { return proc.Getenv(env, UpdateVariable) != "" }

// Options describes one configuration.
type Options struct {
	// Remedies holds further advice for a failed fetch, by the dependency's name in lower case.
	Remedies map[string]string

	Fetcher *fetch.Fetcher // shared by all configurations of the process
	Store   *store.Store
	Host    *host.Host
	Events  event.Sink
	// SourceDir and BuildDir are both "" for a script.
	SourceDir, BuildDir string
	// Name is what the lock file calls the configuration: the NAME of out/NAME.
	Name string
	// Local maps names to the folders given with --dep.
	Local   map[string]string
	Locked  bool
	Offline bool
	// Unpinned ignores the lock file, in order to make it anew.
	Unpinned bool
	// Dry leaves no list in the build folder.
	Dry bool
	// Question changes nothing that a later build depends on, and takes the build folder's branches as they are.
	Question bool
	// Fresh forgets which tags and downloads the build folder has.
	Fresh bool
	// EnvironmentRead returns the values of the variables that the project has read so far.
	EnvironmentRead func() []string
}

// Session implements interp.Fetcher. It is not safe for concurrent use.
type Session struct {
	Options
	ctx     context.Context
	cache   model.Cache
	view    *observe.View
	nested  bool
	journal string
	lock    *Lock // nil without a lock file
	lockErr error
	// claims holds, for each pin that does not record all of its address, the mark of the one that it was taken for.
	claims   map[*Pin]string
	holdings holdings

	entries []*Entry
	// expected holds what the lock file and the last run say will be needed.
	expected []*Entry
	previous []*Entry // of the last run
	// idle holds the identities of those that the last run declared and did not use.
	idle map[string]bool
}

var _ interp.Fetcher = (*Session)(nil)

// Environ returns the variables to add to the environment of everything that a
// build starts, so that nested builds share its lock file and --dep folders and
// report their dependencies to it. env is the build's own environment.
func Environ(env []string, sourceDir, buildDir string, local map[string]string) []string {
	if proc.Getenv(env, journalVariable) != "" || buildDir == "" {
		return nil
	}
	folders, _ := exactjson.Marshal(local)
	return []string{
		lockVariable + "=" + LockPath(env, sourceDir),
		journalVariable + "=" + journalDir(buildDir),
		localVariable + "=" + string(folders),
	}
}

// New returns the session for one run of the interpreter.
func New(ctx context.Context, options Options) *Session {
	s := &Session{Options: options, ctx: ctx, view: options.Host.NewView(), idle: map[string]bool{}, claims: map[*Pin]string{}}
	env := s.Host.Environ()
	s.journal = proc.Getenv(env, journalVariable)
	s.holdings = holdingsBeside(s.journal)
	s.nested = s.journal != "" && s.journal != journalDir(s.BuildDir)
	s.Local = map[string]string{}
	if s.nested {
		inherited, _ := s.Host.LookupEnv(localVariable)
		var local map[string]string
		_ = exactjson.Unmarshal([]byte(inherited), &local) // without it there are no such folders
		maps.Copy(s.Local, local)
	}
	maps.Copy(s.Local, options.Local)
	if path := LockPath(env, s.SourceDir); path != "" && !s.Unpinned {
		s.Host.Observe(path)
		s.lock, s.lockErr = ReadLock(path)
	}
	return s
}

// Begin prepares for configuring with the given cache, and starts the downloads that are known to be needed.
func (s *Session) Begin(cache model.Cache) error {
	s.cache = cache
	if err := s.beginHolding(); err != nil {
		return err
	}
	s.startExpected()
	// As under CMake, no run sees the package redirects of the one before.
	redirects := s.BuildDir + "/CMakeFiles/pkgRedirects"
	return errors.Join(s.Host.RemoveAll(redirects), s.Host.MkdirAll(redirects))
}

// Declare notes dep, and starts its download unless it is known or likely not to be needed.
func (s *Session) Declare(dep *interp.Dependency) {
	entry := s.entry(dep)
	if dep.External && dep.Source.IsZero() {
		entry.State, entry.Dir = Custom, dep.Dir
	} else if dep.External && entry.State == Unused {
		entry.State = Deferred
	}
	// The lock file lists all that a configuration it knows has used.
	pin, _ := s.lock.find(dep.Name, dep.Source)
	passedOver := !s.nested && s.lock.knows(s.Name) && pin == nil
	if !dep.Optional && !s.idle[entry.identity()] && !passedOver {
		s.start(dep.Name, dep.Dir, dep.Source)
	}
}

// LocalSource returns the folder that --dep gave for a name, in any letter case.
func (s *Session) LocalSource(name string) (string, bool) {
	for given, dir := range s.Local {
		if strings.EqualFold(given, name) {
			return filepath.ToSlash(dir), true
		}
	}
	return "", false
}

// Substituted notes and says that dep did not come from its pin.
func (s *Session) Substituted(dep *interp.Dependency, how interp.Substitute, place string) {
	entry := s.entry(dep)
	entry.State, entry.Dir = State(how), place
	if how == interp.LocalFolder {
		entry.Licence = licenceFile(place)
	}
	text := dep.Name + " comes from " + map[interp.Substitute]string{
		interp.LocalFolder: "a local folder", interp.SystemPackage: "the system", interp.Provider: "the dependency provider",
	}[how]
	if place != "" {
		text += " (" + place + ")"
	}
	if !dep.Source.IsZero() {
		text += ", not from " + dep.Source.Location()
	}
	if how == interp.LocalFolder && len(dep.Patch) > 0 {
		text += "; its patch is not applied there"
	}
	if s.Locked && how != interp.LocalFolder {
		warning := diag.Warningf(dep.Origin, "%s, so the lock file does not cover it", text)
		s.Events(event.Diagnostic{Diagnostic: warning.WithHint("-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=NEVER uses only the pins")})
		return
	}
	s.Events(event.Message{Level: event.Info, Text: text})
}

// Populate makes dep's patched content appear in dep.Dir.
func (s *Session) Populate(dep *interp.Dependency) error {
	entry := s.entry(dep)
	entry.State, entry.Dir = Missing, dep.Dir
	if dep.Source.IsZero() {
		err := s.runOwnCommands(dep)
		if err == nil {
			entry.State = Custom
		}
		return err
	}
	spec, err := s.pin(dep.Name, dep.Source, dep.Origin)
	if err != nil {
		return err
	}
	for _, input := range fetch.LocalInputs(spec) {
		s.observe(input)
	}
	kept, held := s.keep(dep.Dir, spec)
	tree, err := s.Fetcher.Tree(s.ctx, dep.Name, kept)
	if err != nil && held != (holding{}) && !s.Offline && s.ctx.Err() == nil {
		if tree, err = s.Fetcher.Tree(s.ctx, dep.Name, spec); err == nil && tree.Commit+tree.SHA256 != held.Commit+held.SHA256 {
			s.Events(event.Diagnostic{Diagnostic: diag.Warningf(dep.Origin,
				"neither the store nor the origin still has the %s that this folder had, so it gets the present one", dep.Name)})
		}
	}
	if err != nil {
		return s.explain(entry, dep.Origin, err)
	}
	entry.resolved(tree)
	s.warnIfMoving(dep, spec)
	if err := s.mount(dep, tree); err != nil {
		return err
	}
	if err := s.hold(dep.Dir, spec, tree, held); err != nil {
		return err
	}
	entry.State = Fetched
	if s.BuildDir == "" {
		return s.Host.Expose(dep.Dir) // a script's work is for others to read
	}
	return nil
}

// observe makes a file, or all in a folder, an input of the configuration.
func (s *Session) observe(path string) {
	s.Host.Observe(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		s.Host.Observe(s.Host.Glob(interp.Glob{Pattern: filepath.ToSlash(path) + "/*", Recurse: true})...)
	}
}

// Inputs lists the existing files whose change calls for populating dep again.
func (s *Session) Inputs(dep *interp.Dependency) []string {
	candidates := slices.Concat(fetch.LocalInputs(dep.Source), s.namedFiles(dep, dep.Patch))
	if s.lock != nil {
		candidates = append(candidates, s.lock.path)
	}
	var inputs []string
	for _, path := range candidates {
		path = filepath.ToSlash(path)
		if info, exists := s.Host.Stat(path); exists && info.Mode.IsDir() {
			inputs = append(inputs, s.Host.Glob(interp.Glob{Pattern: path + "/*", Recurse: true})...)
		} else if exists {
			inputs = append(inputs, path)
		}
	}
	if spec, err := s.pin(dep.Name, dep.Source, nil); err == nil {
		inputs = append(inputs, s.prompts(dep.Dir, spec)...)
	}
	return inputs
}

// Download brings a file for file(DOWNLOAD).
func (s *Session) Download(from source.Spec, origin *diag.Origin) (string, error) {
	from = s.hide(from)
	address, _, _ := strings.Cut(from.Location(), "?")
	name := cmpath.URLName(filepath.ToSlash(address))
	entry := &Entry{Name: name}
	if local, isLocal := source.LocalPath(address); isLocal {
		if err := s.Host.Expose(local); err != nil {
			return "", err
		}
		s.Host.Observe(local)
	} else if from.Access.Range == "" {
		entry = s.entry(&interp.Dependency{Name: name, Origin: origin, Source: from})
		entry.Kind, entry.State = Download, Missing
		var err error
		if from, err = s.pin(name, from, origin); err != nil {
			return "", err
		}
	}
	file, err := s.Fetcher.File(s.ctx, name, from)
	if err != nil {
		return "", err
	}
	entry.State, entry.SHA256 = Fetched, file.SHA256
	return file.Path, nil
}

// within is paths.Within for paths as projects and users spell them, with ".." or backslashes.
func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return dir != "" && err == nil && filepath.IsLocal(relative)
}

// Finish saves the list of dependencies for LoadOwn and for the next run. Call it
// when the interpreter has ended, with or without an error.
func (s *Session) Finish(succeeded bool) error {
	if succeeded && !s.nested {
		s.warnOfUnusedLocals()
	}
	if s.Dry {
		return nil
	}
	var problems []error
	for _, before := range s.previous {
		// What the build of an external project reported goes with that project.
		if succeeded && before.BinaryDir != "" && !slices.ContainsFunc(s.entries, func(e *Entry) bool { return e.BinaryDir == before.BinaryDir }) {
			problems = append(problems, writeEntries(journalPath(s.journal, before.BinaryDir), nil))
		}
	}
	if s.BuildDir != "" {
		problems = append(problems, writeEntries(listPath(s.BuildDir), s.entries))
	}
	if s.nested {
		owner := s.BuildDir
		if len(s.entries) > 0 {
			owner = cmp.Or(owner, s.entries[0].Dir, s.entries[0].Source.Location())
		}
		problems = append(problems, writeEntries(journalPath(s.journal, owner), s.entries))
	}
	return errors.Join(problems...)
}
