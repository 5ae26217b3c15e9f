// Package probe answers a configuration's questions about its compilers: what
// they are, and whether a small project builds.
//
// Answers, failures too, are kept in the process and in the store, under keys
// that do not name the build folder. Each carries the files that it depends on,
// present or absent, and holds only while they are unchanged. Those files
// become inputs of the configuration that asked, whether or not a process ran.
// A failure is an answer only if it is the tool's own verdict, and a stored
// answer can be read only by someone who asks its question.
//
// While a test build runs, idle processors make those that are likely to follow; see ahead.go.
package probe

import (
	"context"
	"strings"
	"sync"
	"time"

	"ortbuild/internal/actor"
	"ortbuild/internal/api/event"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/configure/host"
	"ortbuild/toolchain"
)

// Prober serves one configuration.
type Prober struct {
	ctx    context.Context
	host   *host.Host
	shared *Shared
	view   *observe.View
	events event.Sink

	// built holds the actions of tried projects, by their first outputs. What a second
	// trial makes of them is part of this configuration's result, and so must be what CMake makes of them.
	built map[string]bool

	ahead   *lookahead     // nil until a test build has run
	working sync.WaitGroup // its scouts and guesses, and those of earlier ones

	model     model
	realPaths map[string]string
	used      sync.Map // the tickets of what was asked
	included  sync.Map // the files that the configuration has been told of
}

var _ interp.Prober = (*Prober)(nil)

// New returns a prober that works in a configuration's environment.
func New(ctx context.Context, h *host.Host, shared *Shared, events event.Sink) *Prober {
	return &Prober{ctx: ctx, host: h, shared: shared, view: h.NewView(), events: events, realPaths: map[string]string{}, built: map[string]bool{}}
}

// CompilerEnv are the variables that change which programs a compiler runs, what it finds, or what it does.
const CompilerEnv = `PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH OBJC_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH COMPILER_PATH
	GCC_EXEC_PREFIX CCC_OVERRIDE_OPTIONS SDKROOT MACOSX_DEPLOYMENT_TARGET DEVELOPER_DIR INCLUDE LIB CL _CL_ LINK _LINK_ VSLANG
	NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN EM_CONFIG EMCC_CFLAGS`

// question digests what is asked together with the environment that bears on it.
func (p *Prober) question(words ...string) question {
	for name := range strings.FieldsSeq(CompilerEnv) {
		text, _ := p.host.LookupEnv(name)
		words = append(words, text)
	}
	return question(digest.Strings(append(words, recordKind)...))
}

// Identify says what a compiler is.
func (p *Prober) Identify(query toolchain.Query) (*toolchain.Compiler, error) {
	asked, err := exactjson.Marshal(query)
	if err != nil {
		return nil, err
	}
	found, err := p.remember(p.question("identify", string(asked)), actor.Roots{}, func() (*answer, error) {
		defer p.span("identify the "+query.Language+" compiler", time.Now())
		trial := p.newTrial()
		compiler, err := toolchain.Identify(p.ctx, query, p.host.Environ(), func(spec proc.Spec) (proc.Exit, error) { return p.runCompiler(trial, spec) })
		if err != nil {
			return nil, err
		}
		if compiler.Doubtful && toolchain.Compiles(query.Language) { // an assembler need not take a compiler's flags
			p.doubt("identifying the "+query.Language+" compiler", compiler.Problem)
		}
		grounds := trial.Grounds()
		found := &answer{
			result: result{Compiler: compiler}, Native: strings.Contains(string(asked), "=native"),
			Inputs: distinct.InPlace(append(grounds.Files, compiler.Inputs...)), programs: grounds.Programs,
			// What a compiler that does not work is lacking is anyone's guess.
			passing: compiler.Problem != "" || compiler.Doubtful || grounds.Incomplete,
		}
		p.recordInputs(found, actor.Roots{})
		return found, nil
	})
	if err != nil {
		return nil, err
	}
	return found.Compiler, nil
}

// doubt tells of a failure that may not be the tool's verdict, and has the next run ask again.
func (p *Prober) doubt(what, printed string) {
	what += " failed for no clear reason"
	p.host.Invalidate(what)
	warning := diag.Warningf(nil, "%s; the result is not kept", what)
	for line := range strings.Lines(strings.TrimSpace(printed)) {
		warning = warning.WithNote("%s", strings.TrimRight(line, "\r\n"))
	}
	p.events(event.Diagnostic{Diagnostic: warning})
}

func (p *Prober) span(name string, start time.Time) {
	p.events(event.Span{Category: "probe", Name: name, Start: start, End: time.Now()})
}
