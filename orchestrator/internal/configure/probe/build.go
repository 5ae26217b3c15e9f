package probe

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/toolchain/inputs"
	"ortbuild/toolchain/verdict"
)

// inScratch runs work in a new folder, and removes that.
func inScratch(work func(root string) error) error {
	root, err := os.MkdirTemp("", "ortbuild-try-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	return work(filepath.ToSlash(root))
}

func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o700)
}

// builder runs an attempt's actions, one after the other, in the folder root.
type builder struct {
	*attempt
	root    string
	watcher *watcher
	// unmodelled says that the model does not cover the action in hand.
	unmodelled bool
	env        []string
	printed    []string // by each command that ran
	inputs     map[string]bool
	// native is set when the outcome depends on the processor, and doubtful when a failure may not be the tool's verdict.
	native, doubtful bool
}

func (t *attempt) build(root string) (*answer, error) {
	// Projects match what compilers say against English patterns.
	b := &builder{attempt: t, root: root, watcher: t.newWatcher(), env: append(t.host.Environ(), "LC_ALL=C"), inputs: map[string]bool{}}
	found := &answer{result: result{Built: true}}
	for _, planned := range t.actions {
		var err error
		if found.Built, err = b.perform(b.moved(planned)); err != nil {
			return nil, err
		}
		if !found.Built {
			break
		}
	}
	if found.Built && t.wantsProduct() {
		var err error
		if found.Product, err = b.readProduct(); err != nil {
			return nil, err
		}
	}
	found.Inputs = slices.DeleteFunc(slices.Sorted(maps.Keys(b.inputs)), func(file string) bool { return paths.Within(file, root) })
	for _, printed := range b.printed {
		found.Printed = append(found.Printed, t.at.Abstract(strings.ReplaceAll(printed, root, t.Project.BinaryDir)))
	}
	found.passing = b.native || b.doubtful || t.repeatsEnvironment(found.result)
	if b.doubtful {
		t.doubt("a test build", strings.Join(b.printed, ""))
	}
	return b.watcher.complete(found), nil
}

func (b *builder) move(text string) string {
	return strings.ReplaceAll(text, b.Project.BinaryDir, b.root)
}

// moved returns an action as it reads in the real folder.
func (b *builder) moved(planned *action.Action) *action.Action {
	moveAll := func(texts []string) []string {
		moved := make([]string, len(texts))
		for i, text := range texts {
			moved[i] = b.move(text)
		}
		return moved
	}
	a := *planned
	a.Dir, a.Depfile, a.Inputs, a.Outputs = b.move(a.Dir), b.move(a.Depfile), moveAll(a.Inputs), moveAll(a.Outputs)
	a.Commands = slices.Clone(a.Commands)
	for i, command := range a.Commands {
		a.Commands[i].Args, a.Commands[i].Dir = moveAll(command.Args), b.move(command.Dir)
	}
	return &a
}

func (b *builder) perform(a *action.Action) (ok bool, err error) {
	for _, output := range a.Outputs {
		if err := os.MkdirAll(path.Dir(output), 0o777); err != nil {
			return false, err
		}
	}
	for _, input := range a.Inputs {
		b.File(input)
	}
	needs := inputs.Describe(a, b)
	b.unmodelled = needs.AnyVariable || a.Kind == action.Custom
	if err := b.host.Expose(slices.Concat(needs.Search.Quoted, needs.Search.Angled)...); err != nil {
		return false, err
	}
	for _, command := range a.Commands {
		if len(command.Args) == 0 {
			continue
		}
		run, err := b.ask(a, command.Args, cmp.Or(command.Dir, a.Dir))
		if err != nil {
			return false, err
		}
		printed, ok := run.Printed, run.OK()
		if a.Kind == action.Compile {
			printed = b.noteCompile(a, needs, printed, ok)
		} else if a.Kind == action.Link && a.Tool != nil && !ok {
			b.noteLink(a, printed)
		}
		b.printed = append(b.printed, printed)
		if !ok {
			return false, nil
		}
	}
	for _, link := range a.Symlinks {
		if err := os.Symlink(link.Target, b.move(link.Path)); err != nil && !errors.Is(err, os.ErrExist) {
			return false, err
		}
	}
	return true, nil
}

// transcript puts each of this attempt's commands before what it printed.
func (t *attempt) transcript(printed []string) string {
	var text strings.Builder
	for _, a := range t.actions {
		for _, command := range a.Commands {
			if len(printed) > 0 && len(command.Args) > 0 {
				text.WriteString(strings.Join(command.Args, " ") + "\n" + t.at.Concrete(printed[0]))
				printed = printed[1:]
			}
		}
	}
	return text.String()
}

// readProduct returns the target's file. Emscripten's is a script, and its code follows after wasmMarker.
func (b *builder) readProduct() ([]byte, error) {
	product, err := os.ReadFile(b.move(b.product))
	if stem, isScript := strings.CutSuffix(b.move(b.product), ".js"); isScript && err == nil && b.Run != nil {
		if code, err := os.ReadFile(stem + ".wasm"); err == nil {
			product = slices.Concat(product, []byte(wasmMarker), code)
		}
	}
	return product, err
}

const wasmMarker = "\n\x00ortbuild wasm\x00\n"

// runProgram runs what the attempt built, from a folder of its own.
func (t *attempt) runProgram(result *interp.TrialResult) error {
	defer t.span("run a test program", time.Now())
	return inScratch(func(root string) error {
		program := root + "/" + path.Base(t.product)
		script, code, hasCode := bytes.Cut(result.Product, []byte(wasmMarker))
		err := writeFile(program, script)
		if hasCode {
			err = errors.Join(err, writeFile(strings.TrimSuffix(program, ".js")+".wasm", code))
		}
		if err != nil {
			return err
		}
		dir := t.Run.Dir
		if info, err := os.Stat(dir); err != nil || !info.IsDir() { // a dry run makes no folders
			dir = root
		}
		args := slices.Concat(t.Run.Emulator, []string{program}, t.Run.Args)
		last, err := verdict.Persist(t.ctx, func() verdict.Run {
			var stdout, stderr bytes.Buffer
			var combined lockedBuffer
			exit := proc.Exit{Code: -1}
			exits, err := t.host.RunIn(root, []proc.Spec{{
				Args: args, Dir: dir, Stdout: io.MultiWriter(&stdout, &combined), Stderr: io.MultiWriter(&stderr, &combined),
			}}, 0)
			if err == nil {
				exit = exits[0]
			}
			result.Exited, result.ExitCode = err == nil && exit.Signal == "", exit.Code
			result.Stdout, result.Stderr, result.Combined = stdout.String(), stderr.String(), combined.text.String()
			if err != nil {
				stderr.WriteString(err.Error())
			}
			return verdict.Run{Args: args, Exit: exit, Err: err, Printed: stderr.String()}
		}, t.programFault)
		if none, ok := errors.AsType[*verdict.None](err); ok && askedToEnd(last.Exit.Signal) {
			t.doubt("a test program", none.Reason) // every time, so it may well have asked itself
			return nil
		}
		return err
	})
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(data)
}
