package inputs

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/action"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/observe"
)

// recorder is the World of an action in a build: it makes an input of all that it is asked.
type recorder struct {
	*tools
	in actor.Inputs
	// programs are those that Program found.
	programs []*observe.Fact
	// byInterface keys the shared libraries that the build makes by what a linker reads of them.
	byInterface bool
}

type toolUse struct {
	tool *action.Tool
	kind action.Kind
}

func (r *recorder) consult(s *observe.Subject) *observe.Fact {
	f := r.View.Observe(s)
	r.in.Facts = append(r.in.Facts, f)
	return f
}

func (r *recorder) keyFile(f *observe.Fact) {
	sum := f.Bytes()
	if r.byInterface && f.Kind.IsFile() && r.linkOf(f.Subject) != nil {
		sum = r.interfaceOf(f)
	}
	r.in.Parts = append(r.in.Parts, actor.Part{Role: actor.File, Name: r.Roots.Abstract(f.Subject.Name), Digest: sum})
}

func (r *recorder) Getenv(name string) string {
	r.consult(r.View.Subject(observe.Variable, name))
	value := proc.Getenv(r.View.Env(), name)
	if value != "" {
		r.in.Parts = append(r.in.Parts, actor.Part{Role: actor.Variable, Name: name, Digest: digest.Strings(r.Roots.Abstract(value))})
	}
	return value
}

// environment makes inputs of all variables whose names start with prefix.
func (r *recorder) environment(prefix string) {
	for _, f := range r.View.Environment(prefix) {
		if f.Subject.Aspect == observe.Variable {
			r.Getenv(f.Subject.Name)
		} else {
			r.in.Facts = append(r.in.Facts, f)
		}
	}
}

func (r *recorder) File(file string) bool {
	f := r.consult(r.View.Resolve(file))
	if f.Kind.IsFile() {
		r.keyFile(f)
	}
	return f.Kind.IsFile()
}

func (r *recorder) Read(file string, limit int) []byte {
	const short = 64 // enough to tell a file's kind, which many actions ask
	if !r.File(file) {
		return nil
	}
	if limit > short {
		data, _ := quickio.Head(file, min(int64(limit), observe.Stat(file).Size))
		return data
	}
	f := r.in.Facts[len(r.in.Facts)-1]
	head, known := r.heads.Load(f)
	if !known {
		data, _ := quickio.Head(file, min(short, observe.Stat(file).Size))
		head, _ = r.heads.LoadOrStore(f, data)
	}
	return head.([]byte)[:min(limit, len(head.([]byte)))]
}

func (r *recorder) Program(name, dir string) string {
	candidates := []string{Absolute(dir, name)}
	if filepath.Base(name) == name {
		r.consult(r.View.Subject(observe.Variable, "PATH"))
		candidates = proc.Candidates(name, dir, r.View.Env())
	}
	for _, candidate := range candidates {
		f := r.consult(r.View.Resolve(filepath.ToSlash(candidate)))
		if f.Kind == observe.Executable || f.Kind.IsFile() && (len(candidates) == 1 || filepath.Separator != '/') {
			r.in.Parts = append(r.in.Parts, actor.Part{Role: actor.Program, Name: path.Base(f.Subject.Name), Digest: f.Bytes()})
			r.programs = append(r.programs, f)
			return f.Subject.Name
		}
	}
	return ""
}

func (r *recorder) Ask(args []string) {
	r.consult(r.View.Subject(observe.Machine, ""))
	answer, _ := r.answers.LoadOrStore(strings.Join(args, " "), sync.OnceValue(func() digest.Digest {
		var output bytes.Buffer
		// A compiler that cannot answer fails the action itself, with a better message.
		_, _ = proc.Run(r.Context, proc.Spec{Args: args, Dir: "/", Env: r.View.Env(), Stdout: &output, Stderr: &output})
		return digest.Bytes(output.Bytes())
	}))
	r.in.Parts = append(r.in.Parts, actor.Part{Role: actor.Other, Name: "this machine's processor", Digest: answer.(func() digest.Digest)()})
}

func (r *recorder) Tool(tool *action.Tool, kind action.Kind, describe func(World)) {
	shared := r.described.Get(r.View.Epoch(), toolUse{tool, kind}, func() *recorder {
		shared := &recorder{tools: r.tools}
		describe(shared)
		return shared
	})
	r.in.Add(&shared.in)
	r.programs = append(r.programs, shared.programs...)
}
