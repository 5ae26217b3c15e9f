package preflight

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/proc"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/toolchain/inputs"
)

// maxRehearsals bounds the commands that are tried for one lack in one target.
const maxRehearsals = 3

// Stumbles finds the actions that fail for a lack. Only the tool's own word counts: each
// suspect is run as far as its search for the file, so a build that would work is never refused.
func Stumbles(ctx context.Context, lacks []Lack, graph *action.Graph, h *host.Host) []Obstacle {
	if len(lacks) == 0 {
		return nil
	}
	scratch, err := os.MkdirTemp("", "ortbuild-needs-")
	if err != nil {
		return nil // the build will tell
	}
	defer os.RemoveAll(scratch)
	r := &rehearsal{ctx: ctx, host: h, scratch: scratch, makers: map[string]*action.Action{}, sources: map[string]*inputs.Source{}}
	for _, a := range graph.Actions {
		for _, output := range slices.Concat(a.Outputs, a.Byproducts) {
			r.makers[output] = a
		}
	}
	var obstacles []Obstacle
	for _, lack := range lacks {
		tried := map[string]int{}
		for _, a := range graph.Actions {
			if a.Tool == nil || a.Tool.MSVCStyle || tried[a.Target] >= maxRehearsals {
				continue
			}
			args, read := r.command(a, lack)
			if args == nil || r.followsCustomCommand(a, map[*action.Action]bool{}) {
				continue
			}
			tried[a.Target]++
			if r.failsFor(lack, args, a.Dir) {
				tried[a.Target] = maxRehearsals
				h.Observe(read...) // an edit, or the file in any place that was searched, must lift the obstacle
				problem := lack.Diagnostic()
				obstacles = append(obstacles, Obstacle{a.Outputs, a.Origin, problem.Message, problem.Hint})
			}
		}
	}
	return obstacles
}

type rehearsal struct {
	ctx     context.Context
	host    *host.Host
	scratch string
	makers  map[string]*action.Action
	sources map[string]*inputs.Source // nil for a file that is absent
}

// followsCustomCommand reports whether a step that could make the missing file comes before an action.
func (r *rehearsal) followsCustomCommand(a *action.Action, seen map[*action.Action]bool) bool {
	if a == nil || seen[a] {
		return false
	}
	seen[a] = true
	return a.Kind == action.Custom || slices.ContainsFunc(slices.Concat(a.Inputs, a.OrderOnly), func(file string) bool {
		return r.followsCustomCommand(r.makers[file], seen)
	})
}

// command returns what makes an action's search and nothing more, and the files that decide it. It is nil if the action makes none.
func (r *rehearsal) command(a *action.Action, lack Lack) (args, read []string) {
	switch {
	case a.Kind == action.Compile && lack.Header != "" && a.Depfile != "":
		read = r.leadsTo(a, lack.Header)
		if read == nil {
			return nil, nil
		}
		args = inputs.ListHeaders(a)
		for i, arg := range args[1:] {
			if args[i] == "-MF" && inputs.Absolute(a.Dir, arg) == a.Depfile {
				args[i+1] = filepath.Join(r.scratch, "headers")
			}
		}
	case a.Kind == action.Link && lack.Library != "":
		at := slices.IndexFunc(a.Commands, func(c action.Command) bool {
			return c.Step == action.Main && slices.Contains(c.Args, "-l"+lack.Library)
		})
		if at < 0 {
			return nil, nil
		}
		args = []string{a.Tool.Path, "-o", filepath.Join(r.scratch, "linked"), "-l" + lack.Library}
		words := a.Commands[at].Args
		for i, word := range words {
			folder, searches := strings.CutPrefix(word, "-L")
			switch {
			case searches && folder != "":
				for _, name := range libraryFiles(lack.Library) {
					read = append(read, inputs.Absolute(a.Dir, path.Join(folder, name)))
				}
				args = append(args, word)
			case strings.HasPrefix(word, "--sysroot=") || strings.HasPrefix(word, "--target="):
				args = append(args, word)
			case strings.Contains(word, "-L") || strings.Contains(word, "library-path") || word == "--sysroot" || word == "-target" || i > 0 && strings.HasPrefix(word, "-B"):
				return nil, nil // it searches in a way that this would not repeat
			}
		}
		if slices.ContainsFunc(read, func(file string) bool { return r.makers[file] != nil }) {
			return nil, nil
		}
	}
	return args, read
}

// leadsTo returns the paths that were looked at if, conditions aside, a compile includes a header; else nil.
func (r *rehearsal) leadsTo(a *action.Action, header string) []string {
	search := inputs.Describe(a, onDisk{r.host}).Search
	if r.host.Expose(slices.Concat(search.Quoted, search.Angled, a.Inputs[:1])...) != nil {
		return nil
	}
	seen, leads := map[string]bool{}, false
	var looked []string
	var visit func(file string) (exists bool)
	visit = func(file string) bool {
		source := r.scan(file)
		if source == nil || seen[file] {
			return source != nil
		}
		seen[file], looked = true, append(looked, file)
		for _, include := range source.Includes {
			dirs := search.Angled
			if include.Quoted {
				dirs = slices.Concat([]string{path.Dir(file)}, search.Quoted, dirs)
			}
			for _, dir := range dirs {
				candidate := inputs.Absolute(dir, include.Name)
				if include.Name == header {
					leads, looked = true, append(looked, candidate)
				} else if visit(candidate) {
					break
				}
			}
		}
		return true
	}
	visit(a.Inputs[0])
	if !leads {
		return nil
	}
	return looked
}

func (r *rehearsal) scan(file string) *inputs.Source {
	source, known := r.sources[file]
	if !known {
		if text, err := os.ReadFile(file); err == nil {
			source = inputs.Scan(text)
		}
		r.sources[file] = source
	}
	return source
}

// failsFor reports whether a command fails, saying that it does not find what is lacking.
func (r *rehearsal) failsFor(lack Lack, args []string, dir string) bool {
	if _, err := os.Stat(dir); err != nil { // a dry run makes no folders
		dir = r.scratch
	}
	var output bytes.Buffer
	exit, err := proc.Run(r.ctx, proc.Spec{Args: args, Dir: dir, Env: append(r.host.Environ(), "LC_ALL=C"), Stdout: &output, Stderr: &output})
	sayings := []string{" " + lack.Header + ": No such file", "'" + lack.Header + "' file not found"}
	if lack.Library != "" {
		sayings = []string{"cannot find -l" + lack.Library, "unable to find library -l" + lack.Library, "library '" + lack.Library + "' not found"}
	}
	return err == nil && exit.Code != 0 && slices.ContainsFunc(sayings, func(saying string) bool { return strings.Contains(output.String(), saying) })
}

// onDisk lets inputs.Describe read a command line, and makes no inputs of the files that it looks at.
type onDisk struct{ host *host.Host }

func (w onDisk) Getenv(name string) string {
	text, _ := w.host.LookupEnv(name)
	return text
}

func (onDisk) Program(string, string) string                      { return "" }
func (onDisk) Ask([]string)                                       {}
func (onDisk) Tool(*action.Tool, action.Kind, func(inputs.World)) {}

func (onDisk) File(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func (onDisk) Read(file string, limit int) []byte {
	opened, err := os.Open(file)
	if err != nil {
		return nil
	}
	defer opened.Close()
	data, _ := io.ReadAll(io.LimitReader(opened, int64(limit))) // a folder reads as empty
	return data
}
