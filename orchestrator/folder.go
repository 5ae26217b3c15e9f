package orchestrator

import (
	"cmp"
	"context"
	"os"
	"path"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/presets"
	"ortbuild/internal/observe/owned"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/orchestrator/internal/configure/options"
)

// Folder is a build folder that is configured, and locked until Close.
type Folder struct {
	session *Session
	events  event.Sink
	config  request.Configuration // with both folders filled in
	// env is the environment to configure in, and buildEnv that of the commands.
	env, buildEnv []string
	// withheld holds hashes of the variables that the configure being repeated had, and the folder did not keep.
	withheld map[string]string
	// repeats says that the request is for the last configure again, in the environment of that time.
	repeats bool
	// isVoid says that the last configure asked to be done again by the next run, as after a failed download.
	isVoid bool
	state  *folderState  // nil before the first configure
	graph  *action.Graph // nil while the saved one is current
	unlock func()
	// beforeSourceChange, if not nil, is called before configuring changes the source tree.
	beforeSourceChange func()
}

// Configure brings a configuration's build folder up to date, short of building.
// It runs the project's files only if something that they read has changed.
func (s *Session) Configure(ctx context.Context, config request.Configuration) (*Folder, error) {
	f, err := s.locate(ctx, config, s.events)
	if err != nil {
		return nil, err
	}
	return f, f.open(ctx)
}

// Reopen is Configure as cmake --build does it: the folder keeps what it was
// given, but its commands run in the present environment.
func (s *Session) Reopen(ctx context.Context, dir string) (*Folder, error) {
	f, err := s.locateAgain(ctx, dir)
	if err != nil {
		return nil, err
	}
	return f, f.open(ctx)
}

// locateAgain is locate for Reopen.
func (s *Session) locateAgain(ctx context.Context, dir string) (*Folder, error) {
	if _, err := os.Stat(stateFile(dir)); err != nil {
		return nil, cmp.Or[error](checkNotCMakes(dir),
			diag.Errorf(nil, "%s is not a build folder of ortbuild", dir).WithHint("configure it first: cmake -S SOURCE -B %s", dir))
	}
	f, err := s.locate(ctx, request.Configuration{BuildDir: dir}, s.events)
	if err != nil {
		return nil, err
	}
	f.buildEnv = s.settings.Env
	return f, nil
}

// Dir returns the build folder's path.
func (f *Folder) Dir() string { return f.config.BuildDir }

// Close lets other builds use the folder.
func (f *Folder) Close() { f.unlock() }

// locate works out the folders and the environment of a request. It changes nothing on disk.
func (s *Session) locate(ctx context.Context, config request.Configuration, events event.Sink) (*Folder, error) {
	config = s.enclosing(config)
	f := &Folder{session: s, events: events, config: config, env: s.settings.Env}
	if config.CMake != nil && config.BuildDir == "" {
		var err error
		if f.config.BuildDir, err = s.presetBuildDir(ctx, config); err != nil {
			return nil, err
		}
	}
	if config.RepeatsFolder() || config.CMake != nil && config.SourceDir == "" {
		last, err := loadState(f.config.BuildDir)
		switch {
		case err != nil && !config.Fresh:
			return nil, err
		case last != nil && config.CMake != nil:
			f.config.SourceDir = last.Config.SourceDir
		case last != nil:
			f.config, f.env, f.withheld = last.Config, request.Overlay(f.env, last.Env), last.Withheld
			f.config.BuildDir, f.config.Fresh, f.repeats = config.BuildDir, config.Fresh, true
		}
		if err := f.checkNotCopied(last); err != nil {
			return nil, err
		}
	}
	f.config.SourceDir = cmp.Or(f.config.SourceDir, s.settings.WorkDir)
	f.config.BuildDir = cmp.Or(f.config.BuildDir, path.Join(s.settings.WorkDir, "out", options.FolderName(config)))
	f.buildEnv = f.env
	return f, nil
}

func (s *Session) presetBuildDir(ctx context.Context, config request.Configuration) (string, error) {
	file, err := s.Presets(ctx, config.SourceDir)
	if err != nil {
		return "", err
	}
	preset, err := file.Configure(config.Preset)
	if err != nil {
		return "", err
	}
	return cmp.Or(preset.BinaryDir, s.settings.WorkDir), nil
}

// Presets reads the CMake presets of a source folder, or of the working folder for "".
func (s *Session) Presets(ctx context.Context, sourceDir string) (*presets.File, error) {
	files := host.New(ctx, host.Options{Env: s.settings.Env, Dry: true})
	return presets.Load(files, cmp.Or(sourceDir, s.settings.WorkDir))
}

// open locks the folder and configures it if need be. After an error it is not locked.
func (f *Folder) open(ctx context.Context) error {
	if err := cmp.Or(checkNotCMakes(f.Dir()), f.checkSource()); err != nil {
		return err
	}
	f.session.noteBorrowed(f.Dir())
	if err := f.create(); err != nil {
		return err
	}
	var err error
	if f.unlock, err = engine.Lock(ctx, f.Dir(), f.events); err != nil {
		return err
	}
	if err = f.refresh(ctx); err == nil {
		f.buildEnv, err = f.withConfiguredEnv(ctx, f.buildEnv)
	}
	if err != nil {
		f.unlock()
	}
	return err
}

// refresh configures the folder, unless its last configure still holds.
func (f *Folder) refresh(ctx context.Context) error {
	f.state, _ = loadState(f.Dir()) // a state that cannot be read is made again
	reason := f.staleness(ctx)
	if reason == "" {
		f.state.replay(f.events)
		return nil
	}
	if f.state != nil && f.config.CMake == nil {
		inform(f.events, "configuring again: %s", reason)
	}
	return f.configure(ctx)
}

func (f *Folder) checkSource() error {
	source := f.config.SourceDir
	if _, err := os.Stat(path.Join(source, "CMakeLists.txt")); err == nil {
		return nil
	}
	if _, err := os.Stat(path.Join(source, "cmake", "CMakeLists.txt")); err == nil {
		return request.Usagef("%s has no CMakeLists.txt, but its cmake folder has: add -S %s/cmake", source, source)
	}
	return request.Usagef("%s has no CMakeLists.txt; run ortbuild in a project's top folder, or name that with -S", source)
}

func (f *Folder) create() error {
	if _, err := os.Stat(path.Dir(stateFile(f.Dir()))); err == nil {
		return nil
	}
	if err := owned.MakeFolder(f.Dir()); err != nil {
		return diag.Errorf(nil, "cannot make the build folder: %w", err).WithHint("name a folder that you may write to with -B")
	}
	return nil
}
