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

	"ortbuild/internal/action"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/paths"
	"ortbuild/internal/proc"
	"ortbuild/orchestrator/internal/inputs"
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
	root   string
	env    []string
	output strings.Builder
	inputs map[string]bool
	// disturbed is set when the outcome depends on something besides the inputs.
	disturbed bool
}

func (t *attempt) build(root string) (*answer, error) {
	// Projects match what compilers say against English patterns.
	b := &builder{attempt: t, root: root, env: append(t.host.Environ(), "LC_ALL=C"), inputs: map[string]bool{}}
	found := &answer{Built: true}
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
	found.Output = t.at.portable(strings.ReplaceAll(b.output.String(), root, t.Project.BinaryDir))
	found.passing = b.disturbed
	return found, nil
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
	if a.Kind == action.Phony {
		return true, nil
	}
	for _, output := range a.Outputs {
		if err := os.MkdirAll(path.Dir(output), 0o777); err != nil {
			return false, err
		}
	}
	for _, input := range a.Inputs {
		b.File(input)
	}
	needs := inputs.Describe(a, b)
	if err := b.host.Expose(slices.Concat(needs.Search.Quoted, needs.Search.Angled)...); err != nil {
		return false, err
	}
	for _, command := range a.Commands {
		if inputs.Redundant(a, command) {
			continue
		}
		printed, ok, err := b.runCommand(command.Args, cmp.Or(command.Dir, a.Dir))
		if err != nil {
			return false, err
		}
		if a.Kind == action.Compile {
			printed = b.noteCompile(a, needs, printed, ok)
		} else if a.Kind == action.Link && a.Tool != nil && !ok {
			b.noteLink(a, printed)
		}
		b.output.WriteString(strings.Join(command.Args, " ") + "\n" + printed)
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

func (b *builder) runCommand(args []string, dir string) (printed string, ok bool, err error) {
	var output bytes.Buffer
	exit, err := proc.Run(b.ctx, proc.Spec{Args: args, Dir: dir, Env: b.env, Stdout: &output, Stderr: &output})
	if b.ctx.Err() != nil {
		return "", false, b.ctx.Err()
	}
	if err != nil {
		output.WriteString(err.Error() + "\n")
	}
	printed, ok = output.String(), err == nil && exit.Code == 0
	if !ok && strings.Contains(printed, "No space left on device") {
		return "", false, errors.New("a test build failed because the disk is full:\n" + printed)
	}
	says := func(words string) bool { return strings.Contains(printed, words) }
	if !ok && (err != nil || exit.Signal != "" || inputs.OutOfMemory(printed) || says("Permission denied") || says("temporarily unavailable")) {
		b.disturbed = true
	}
	return printed, ok, nil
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
		named := slices.DeleteFunc(slices.Clone(t.Run.Args), func(arg string) bool { return !filepath.IsAbs(arg) })
		if err = errors.Join(err, t.host.Expose(named...)); err != nil {
			return err
		}
		dir := t.Run.Dir
		if info, err := os.Stat(dir); err != nil || !info.IsDir() { // a dry run makes no folders
			dir = root
		}
		var stdout, stderr bytes.Buffer
		var combined lockedBuffer
		exit, err := proc.Run(t.ctx, proc.Spec{
			Args: slices.Concat(t.Run.Emulator, []string{program}, t.Run.Args), Dir: dir, Env: t.host.Environ(),
			Stdout: io.MultiWriter(&stdout, &combined), Stderr: io.MultiWriter(&stderr, &combined),
		})
		t.host.Observe(named...)
		result.Exited, result.ExitCode = err == nil && exit.Signal == "", exit.Code
		result.Stdout, result.Stderr, result.Combined = stdout.String(), stderr.String(), combined.text.String()
		return t.ctx.Err()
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
