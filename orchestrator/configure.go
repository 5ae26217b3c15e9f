package orchestrator

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/cmake/cachefile"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/build/graphfile"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/orchestrator/internal/configure/preflight"
	"ortbuild/orchestrator/internal/generate/fileapi"
	"ortbuild/orchestrator/internal/generate/plan"
	"ortbuild/orchestrator/internal/inspect/explain"
	"ortbuild/toolchain/inputs"
)

// evaluation is one run of a project's files and what came of it. After an
// error, the fields of the stages that were not reached are nil.
type evaluation struct {
	*Folder
	world     *world
	resolved  *options.Resolved
	history   *options.History
	stamps    *options.Stamps
	guards    *options.Guards
	omission  *explain.Omission // nil unless a file is being asked about
	project   *model.Project
	planners  []*plan.Planner // one for each configuration
	planner   *plan.Planner   // that of the chosen one
	planned   *action.Graph
	given     []string // the names of the cache values that were given; see forgetDropped
	notices   []notice
	obstacles []preflight.Obstacle
	messages  transcript

	wantedConfig string // of a generator that has several; "" is its default
}

// evaluate runs the pipeline as far as the plan. A dry run leaves the build folder alone.
func (f *Folder) evaluate(ctx context.Context, dry bool, followed ...string) (*evaluation, error) {
	e := &evaluation{Folder: f, world: f.newWorld(ctx, dry)}
	err := e.run(ctx, followed)
	if !dry {
		return e, err
	}
	// What an unobserved process wrote cannot be put back, so the next build must configure.
	if e.world.MayHaveWritten() {
		err = cmp.Or(err, filetree.Remove(recordFile(f.Dir())))
	}
	return e, cmp.Or(err, e.world.Settle(false))
}

func (e *evaluation) run(ctx context.Context, followed []string) (err error) {
	if e.resolved, err = options.Resolve(e.world, e.config); err != nil {
		return err
	}
	e.announce(e.resolved.Announcements...)
	e.world.deps.Remedies = e.resolved.Remedies()
	e.warnOfNeeds(ctx)
	cuda := e.resolved.CUDA
	e.world.Prober = cuda.Offering(e.world.Prober)
	if err := e.timed("configure", func() error { return e.interpret(ctx, followed) }); err != nil {
		return err
	}
	linked, err := e.resolved.LinkTestData(e.world, e.project)
	if err != nil {
		return err
	}
	e.announce(linked...)
	cuda.Complete(e.project)
	if err := e.timed("plan", e.plan); err != nil {
		return err
	}
	e.announce(cuda.Announcements(e.project, e.planned)...)
	e.warn(cuda.Warnings(e.project, e.planned))
	e.warn(e.history.Warnings(e.project))
	e.examine(ctx)
	return nil
}

func (e *evaluation) interpret(ctx context.Context, followed []string) error {
	cache, err := e.startingCache(ctx)
	if err != nil {
		return err
	}
	config, err := e.session.interpreterConfig(e.world, e.messages.listen(e.events), cache)
	if err != nil {
		return err
	}
	e.history, e.stamps = options.NewHistory(e.resolved, followed), options.NewStamps(e.keptStamps())
	config.SourceDir, config.BinaryDir = e.config.SourceDir, e.config.BuildDir
	e.guards = options.NewGuards(e.world.Files, e.keptGuards(), cache)
	config.Intercept = func(call *interp.Call) bool {
		e.guards.Called(call)
		return e.resolved.Skips(call) || e.stamps.Replays(call)
	}
	config.WatchSupplies = e.world.Supplies
	config.WatchReads = func(name string) {
		e.history.Read(name)
		e.guards.Read(name)
	}
	config.Watch = func(assignment interp.Assignment) {
		e.history.Assigned(assignment)
		e.stamps.Assigned(assignment)
		e.guards.Assigned(assignment)
	}
	e.followOmission(&config, followed)
	in := interp.New(ctx, config)
	e.project = in.Project
	if err := e.world.deps.Begin(cache); err != nil {
		return err
	}
	defer e.world.probes.Stop()
	err = in.Configure()
	if saved := e.world.deps.Finish(err == nil); err == nil {
		return saved
	}
	return err
}

func (e *evaluation) keptStamps() map[string]string {
	if e.state == nil || e.config.Fresh {
		return nil
	}
	return e.state.Stamps
}

// keptGuards is empty under CMake's command line, which keeps every value unless it is to start afresh.
func (e *evaluation) keptGuards() []options.Guard {
	if e.state == nil || e.config.CMake != nil && !e.config.Fresh {
		return nil
	}
	if e.config.Fresh { // nothing else would make these go
		return slices.DeleteFunc(slices.Clone(e.state.Guards), options.Guard.IsUnseen)
	}
	return e.state.Guards
}

func (e *evaluation) plan() (err error) {
	if err := e.makePlanners(); err != nil {
		return err
	}
	for _, other := range e.otherPlanners() { // first, so that a file which all of them write ends as the chosen one has it
		_, _ = other.Graph() // generateScripts returns the errors
	}
	if e.planned, err = e.planner.Graph(); err != nil {
		return e.generateScripts()
	}
	return e.generateRules()
}

// configure evaluates the project and leaves the folder ready to build.
func (f *Folder) configure(ctx context.Context) error {
	if err := f.checkWithheld(); err != nil {
		return err
	}
	err := os.Remove(recordFile(f.Dir()))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// What an unfinished configure left half written would pass for an edit.
	keepEdits := err == nil && !f.config.Fresh
	e, err := f.evaluate(ctx, false)
	if e.guards != nil && e.guards.Lost() != "" && ctx.Err() == nil {
		inform(f.events, "configuring again: the edits that %s stood for are gone", e.guards.Lost())
		f.state.Guards = e.guards.Cached(e.project.Cache)
		if err := e.world.Settle(keepEdits); err != nil {
			return err
		}
		e, err = f.evaluate(ctx, false)
	}
	if err == nil {
		e.noteDependencies()
	}
	var env environment
	if e.project != nil { // the values are kept after a failure too, so that they can be looked at and given again
		err = errors.Join(err, e.saveCache())
		env = e.environment()
		err = errors.Join(err, e.saveState(env), e.world.probes.SaveUsed(f.Dir()))
	}
	if err == nil {
		err = e.generateBuildFiles()
	}
	if err == nil {
		err = e.timed("write", e.savePlan)
	}
	if err == nil {
		err = fileapi.Reply(e.planners, e.world.AllListfiles)
	}
	if err == nil {
		err = e.drawGraph(ctx)
	}
	if err = cmp.Or(err, e.world.Settle(keepEdits)); err != nil {
		return err
	}
	f.graph, f.isVoid = e.planned, e.world.IsInvalidated()
	return filetree.ReplaceAs(recordFile(f.Dir()), e.world.Record(outputsOf(e.planned), env.secrets()), 0o600)
}

func outputsOf(graph *action.Graph) []string {
	outputs := make([]string, 0, len(graph.Actions))
	for _, a := range graph.Actions {
		outputs = append(append(outputs, a.Outputs...), a.Byproducts...)
		for _, link := range a.Symlinks {
			outputs = append(outputs, link.Path)
		}
	}
	return outputs
}

func (e *evaluation) saveCache() error {
	file := path.Join(e.Dir(), options.CacheFile)
	if e.world.ledger.AmongSources(file) {
		e.world.Observe(file) // it must show the values in force, so an edit is never kept in their place
	}
	return e.world.WriteFile(file, cachefile.Format(e.project.Cache), 0)
}

func (e *evaluation) saveState(env environment) error {
	found, guards, endless := e.foundValues(), e.guards.Cached(e.project.Cache), ""
	if e.state != nil && !e.config.Fresh && sameJSON(e.state.Config, e.repeatable()) {
		endless = e.state.Endless
	}
	if e.state != nil && e.config.CMake != nil && !e.config.Fresh {
		guards = append(guards, e.state.Guards...)
	}
	e.state = &folderState{
		Version: stateVersion, Program: e.session.programStamp(), BuildDir: e.Dir(), Config: e.repeatable(),
		Locked: e.session.settings.Locked, Env: env.kept, Withheld: env.hashes(),
		Stamps: e.stamps.Cached(e.project.Cache), Obstacles: e.obstacles, KitEnv: e.resolved.KitEnv,
	}
	e.state.Found, e.state.Guards, e.state.Given, e.state.Endless = found, guards, e.given, endless
	if e.planned != nil {
		e.state.Generated = e.world.Listfiles(outputsOf(e.planned))
	}
	if e.resolved.PresetSetsEnv {
		e.state.EnvPreset = e.resolved.CMakePreset
	}
	if e.config.CMake == nil { // else they are about flags that the next run is not given
		for _, n := range e.notices {
			n.Text, n.Hint = env.redact(n.Text), env.redact(n.Hint)
			e.state.Notices = append(e.state.Notices, n)
		}
	}
	return e.state.save()
}

func (e *evaluation) noteDependencies() {
	for _, dir := range e.project.Directories {
		for _, name := range value.Split(dir.Props.Get("CMAKE_CONFIGURE_DEPENDS")) {
			e.world.DependOn(cmpath.Absolute(name, dir.SourceDir), true)
		}
	}
}

func (e *evaluation) savePlan() error {
	if err := e.world.Materialize(); err != nil {
		return err
	}
	databaseFile, database := path.Join(e.Dir(), compileDatabase), plan.NewCompileDatabase(e.planned)
	if err := e.addOtherConfigurations(); err != nil {
		return err
	}
	e.planned.Written = append(e.world.Written(), databaseFile)
	var databaseErr, graphErr error
	parallel.Do(func() { databaseErr = e.world.StreamFile(databaseFile, database.Write) }, func() {
		inputs.Annotate(e.planned, inputs.Options{Relocatable: e.resolved.Relocatable})
		graphErr = graphfile.Save(e.planned)
	})
	leftovers, err := e.world.Orphans()
	// Values that CMake's command line keeps may tell a project that a file is written already.
	if e.config.CMake == nil {
		leftovers = append(leftovers, e.world.Leftovers()...)
	}
	e.removeLeftovers(leftovers)
	return cmp.Or(graphErr, databaseErr, err)
}

// removeLeftovers removes what only an earlier configure wrote, unless the build names it or somebody has changed it.
func (e *evaluation) removeLeftovers(leftovers []string) {
	if len(leftovers) == 0 {
		return
	}
	inUse := engine.NamedFiles(e.planned)
	for _, file := range leftovers {
		if !inUse[file] {
			e.world.RemoveLeftover(file)
		}
	}
}

func (e *evaluation) timed(stage string, work func() error) error {
	start := time.Now()
	err := work()
	e.events(event.Span{Category: stage, Name: stage + " " + path.Base(e.Dir()), Start: start, End: time.Now()})
	return err
}

func (e *evaluation) announce(texts ...string) {
	for _, text := range texts {
		e.say(notice{Text: text})
	}
}

func (e *evaluation) warn(warnings []*diag.Diagnostic) {
	for _, warning := range warnings {
		n := notice{Warning: true, Text: warning.Message, Hint: warning.Hint}
		if warning.Origin != nil {
			n.At = warning.Origin.Pos
		}
		e.say(n)
	}
}

func (e *evaluation) say(n notice) {
	e.notices = append(e.notices, n)
	e.events(n.event())
}
