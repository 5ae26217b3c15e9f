package probe

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/bounded"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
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

func exists(file string) bool { return observe.Stat(file).Kind != observe.Absent }

// builder builds an attempt in the scratch folder root.
type builder struct {
	*attempt
	root string
}

func (b *builder) build() (*answer, error) {
	j := &judge{Prober: b.Prober, root: b.root}
	trial := b.newBuildTrial(j)
	if b.guess != nil {
		trial.OnlyModelled, trial.Provide = true, b.noteNeeds
	}
	actions := make([]*action.Action, len(b.actions))
	for i, planned := range b.actions {
		actions[i] = b.moved(planned)
	}
	printed, built, err := trial.Perform(actions, b.root)
	if err != nil {
		return nil, err
	}
	grounds := trial.Grounds()
	found := &answer{result: result{Built: built}, Inputs: b.inputsAmong(grounds.Files, b.root), programs: grounds.Programs}
	if built && b.wantsProduct() {
		if found.Product, err = b.readProduct(); err != nil {
			return nil, err
		}
	}
	for _, text := range printed {
		found.Printed = append(found.Printed, b.at.Abstract(strings.ReplaceAll(text, b.root, b.Project.BinaryDir)))
	}
	found.passing = grounds.Processor || grounds.Incomplete || j.doubtful || b.repeatsEnvironment(found.result)
	if j.doubtful && b.guess != nil {
		return nil, errLeftToTheRun
	} else if j.doubtful {
		b.doubt("a test build", strings.Join(printed, ""))
	}
	return found, nil
}

// inputsAmong returns the sorted files that lie outside a test build's own folder. Outside the
// project, an absent folder stands for the files that are not in it, which keeps the list short.
func (t *attempt) inputsAmong(files []string, root string) (inputs []string) {
	folders := map[string]bool{}
	isThere := func(dir string) bool {
		if _, known := folders[dir]; !known {
			folders[dir] = exists(dir)
		}
		return folders[dir]
	}
	for _, file := range files {
		if paths.Within(file, root) {
			continue
		}
		for parent := path.Dir(file); t.at.Holding(file) == 0 && parent != file && !isThere(parent); parent = path.Dir(file) {
			file = parent
		}
		inputs = append(inputs, file)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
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
	a.Dir, a.Source, a.Depfile = b.move(a.Dir), b.move(a.Source), b.move(a.Depfile)
	a.Inputs, a.Outputs, a.Commands = moveAll(a.Inputs), moveAll(a.Outputs), slices.Clone(a.Commands)
	for i, command := range a.Commands {
		a.Commands[i].Args, a.Commands[i].Dir = moveAll(command.Args), b.move(command.Dir)
	}
	return &a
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
			stdout, stderr, combined := newCapture(t.Run.KeepStdout), newCapture(t.Run.KeepStderr), newCapture(t.Run.KeepCombined)
			exit := proc.Exit{Code: -1}
			exits, err := t.host.RunIn(root, []proc.Spec{{
				Args: args, Dir: dir, Stdout: io.MultiWriter(stdout, combined), Stderr: io.MultiWriter(stderr, combined),
			}}, 0)
			if err == nil {
				exit = exits[0]
			}
			result.Exited, result.ExitCode = err == nil && exit.Signal == "", exit.Code
			result.Stdout, result.Stderr, result.Combined = stdout.text.String(), stderr.text.String(), combined.text.String()
			printed := result.Stderr
			if err != nil {
				printed += err.Error()
			}
			return verdict.Run{Args: args, Exit: exit, Err: err, Printed: printed}
		}, t.programFault)
		if none, ok := errors.AsType[*verdict.None](err); ok && askedToEnd(last.Exit.Signal) {
			t.doubt("a test program", none.Reason) // every time, so it may well have asked itself
			return nil
		}
		return err
	})
}

// capture takes in a program's output, from several pipes at once.
type capture struct {
	sync.Mutex
	text bounded.Ends
}

// newCapture keeps enough to tell how a program ended, or if the project wants the
// output, all that a variable can hold. What is longer is too long for one even so.
func newCapture(wanted bool) *capture {
	if wanted {
		return &capture{text: bounded.Ends{Size: interp.MaxValueSize / 2}}
	}
	return &capture{text: bounded.Ends{Size: 32 << 10}}
}

func (c *capture) Write(data []byte) (int, error) {
	c.Lock()
	defer c.Unlock()
	return c.text.Write(data)
}
