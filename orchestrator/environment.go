package orchestrator

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/presets"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/orchestrator/internal/configure/probe"
)

// A build folder remembers the variables that its configure read, so that -B alone can repeat
// that configure. But any variable may hold a secret. So a value is kept only if that gives
// nothing away; of the others, the withheld ones, the folder keeps a hash.

func (w *world) LookupEnv(name string) (string, bool) {
	w.envRead.Store(name, nil)
	return w.Host.LookupEnv(name)
}

// compilerEnv are the variables that decide which tools run and what they make. They are always kept.
const compilerEnv = probe.CompilerEnv + " LD_RUN_PATH SOURCE_DATE_EPOCH LIBPATH EMSDK"

// environment is the part of the starting environment that a configure depended on.
type environment struct {
	kept     map[string]*string // nil for one that was not set
	withheld map[string]string  // the values, which must reach no file
}

// environment sorts the variables that were read into those to keep and those to withhold.
func (e *evaluation) environment() environment {
	env := environment{kept: map[string]*string{}, withheld: map[string]string{}}
	ofCompilers := strings.Fields(compilerEnv)
	for _, name := range ofCompilers {
		env.kept[name] = nil
	}
	e.world.envRead.Range(func(name, _ any) bool {
		env.kept[proc.EnvKey(name.(string))] = nil
		return true
	})
	disclosed := sync.OnceValue(e.disclosedTexts)
	for _, entry := range e.world.startEnv {
		name, text, _ := strings.Cut(entry, "=")
		name = proc.EnvKey(name)
		if _, wanted := env.kept[name]; wanted {
			env.kept[name] = &text
		}
	}
	for name, text := range env.kept {
		if text != nil && !slices.Contains(ofCompilers, name) && !isSetting(*text) && !isAmong(*text, disclosed()) {
			env.withheld[name] = *text
			delete(env.kept, name)
		}
	}
	return env
}

// isSetting recognises values that are no secret by their form: switches, and lists of this machine's paths.
func isSetting(text string) bool {
	const tooShortToHide = 3
	if len(text) <= tooShortToHide || !strings.ContainsFunc(text, unicode.IsDigit) && (value.IsOn(text) || value.IsOff(text)) {
		return true
	}
	list := slices.DeleteFunc(filepath.SplitList(text), func(element string) bool { return element == "" })
	exists := func(name string) bool {
		_, err := os.Stat(name)
		return err == nil
	}
	return !slices.ContainsFunc(list, func(element string) bool { return !paths.IsAbs(element) }) && slices.ContainsFunc(list, exists)
}

// isAmong reports whether each word of text stands in one of texts, other than as a part of a URL.
func isAmong(text string, texts []string) bool {
	for word := range strings.FieldsSeq(text) {
		if source.Scrub(word) != word || !slices.ContainsFunc(texts, func(other string) bool { return standsIn(word, other) }) {
			return false
		}
	}
	return true
}

func standsIn(word, text string) bool {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], word)
		if next < 0 {
			return false
		}
		at += next
		// A password may hold any character, so a URL is taken to last until its line ends.
		if !strings.Contains(text[strings.LastIndexByte(text[:at], '\n')+1:at], "://") {
			return true
		}
	}
}

// disclosedTexts returns what the project itself has made known, as it would under CMake:
// its messages, its cache values, its commands and the files that it wrote for anyone to read.
func (e *evaluation) disclosedTexts() []string {
	const largest, others = 1 << 20, 0o044
	texts := slices.Clone(e.messages.texts)
	for _, name := range e.world.Written() {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Mode()&others != 0 && info.Size() <= largest {
			data, _ := os.ReadFile(name) // what cannot be read makes nothing known
			texts = append(texts, string(data))
		}
	}
	if e.planned != nil {
		for _, a := range e.planned.Actions {
			for _, command := range a.Commands {
				texts = append(texts, command.Args...)
			}
		}
	}
	return texts
}

// transcript keeps the messages that a project prints.
type transcript struct {
	mu    sync.Mutex
	texts []string
	size  int
}

// listen returns a sink that passes everything on to events.
func (t *transcript) listen(events event.Sink) event.Sink {
	const limit = 1 << 20 // beyond it, a value that is only printed is withheld
	return func(e event.Event) {
		if m, ok := e.(event.Message); ok && (m.Level == event.Status || m.Level == event.Notice) {
			t.mu.Lock()
			t.size += len(m.Text)
			if t.size <= limit {
				t.texts = append(t.texts, m.Text)
			}
			t.mu.Unlock()
		}
		events(e)
	}
}

func hashOfVariable(name, text string) string { return digest.Strings(name, text).String() }

func (env environment) hashes() map[string]string {
	hashes := map[string]string{}
	for name, text := range env.withheld {
		hashes[name] = hashOfVariable(name, text)
	}
	return hashes
}

func (env environment) secrets() []string { return slices.Sorted(maps.Values(env.withheld)) }

// redact names each withheld variable in place of its value.
func (env environment) redact(text string) string {
	for _, name := range slices.Sorted(maps.Keys(env.withheld)) {
		text = strings.ReplaceAll(text, env.withheld[name], "$ENV{"+name+"}")
	}
	return text
}

// checkWithheld is called before a folder's last configure is repeated. A withheld variable then has
// its present value, as under CMake; but plain ortbuild does not go on without one that it had.
func (f *Folder) checkWithheld() error {
	for _, name := range slices.Sorted(maps.Keys(f.withheld)) {
		switch text := proc.Getenv(f.env, name); {
		case hashOfVariable(name, text) == f.withheld[name]:
		case text == "" && f.config.CMake == nil:
			return diag.Errorf(nil, "%s must be configured again, but the environment no longer has %s, which the project read", f.Dir(), name).
				WithNote("its value was not kept, since it may be a secret").
				WithHint("set it again, or configure without it by giving -S %s and the flags", f.config.SourceDir)
		default:
			inform(f.events, "the environment variable %s has changed, and its earlier value was not kept; using the present one", name)
		}
	}
	return nil
}

// withConfiguredEnv adds to env what the folder's CMake preset and its platform's kit do. The
// preset's part is worked out anew in each run, since it may hold or pass on a secret. Under CMake's
// command line it is left out: there a build preset brings it, with its own changes on top.
func (f *Folder) withConfiguredEnv(ctx context.Context, env []string) ([]string, error) {
	changes := map[string]*string{}
	if f.state.EnvPreset != "" && f.config.CMake == nil {
		file, err := presets.Load(host.New(ctx, host.Options{Env: f.env, Dry: true}), f.config.SourceDir)
		if err != nil {
			return nil, err
		}
		preset, err := file.Configure(f.state.EnvPreset)
		if err != nil {
			return nil, err
		}
		maps.Copy(changes, preset.Env)
	}
	for name, text := range f.state.KitEnv {
		changes[name] = &text
	}
	return request.Overlay(env, changes), nil
}
