package host

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/internal/observe/owned"
)

// A query is a process that was seen to write nothing, such as `git describe --dirty`. All that
// configuring learns from it is its output and its status. So when what it read has changed, a
// check runs it again, and if it says the same there is no need to configure.

// command is how to run a query again.
type command struct {
	dir  string
	args []string
	env  []string // what configuring had set, each NAME=VALUE
	// merged says that both of its outputs went to one pipe.
	merged bool
}

type query struct {
	command
	stdout, stderr *hashingWriter
	outcome        digest.Digest
	answers        *answers
	programs       observe.Programs
}

type hashingWriter struct {
	next io.Writer // may be nil
	hash hash.Hash
}

func (w *hashingWriter) Write(data []byte) (int, error) {
	w.hash.Write(data)
	if w.next == nil {
		return len(data), nil
	}
	return w.next.Write(data)
}

func (w *hashingWriter) Reset() { reset(w.next) }

// listenTo has a spec's outputs pass through the query.
func (q *query) listenTo(spec *proc.Spec) {
	q.stdout, q.stderr = &hashingWriter{spec.Stdout, sha256.New()}, &hashingWriter{spec.Stderr, sha256.New()}
	if q.merged {
		q.stderr = q.stdout
	}
	spec.Stdout, spec.Stderr = q.stdout, q.stderr
}

func (q *query) end(exit proc.Exit) {
	q.outcome = digest.Strings(string(q.stdout.hash.Sum(nil)), string(q.stderr.hash.Sum(nil)), fmt.Sprint(exit.Code, exit.Signal))
}

// newQuery returns nil for a process that cannot be run again from the record, or whose command line must not be kept there.
func (p *Processes) newQuery(spec *proc.Spec, ownEnv []string) *query {
	q := &query{command: command{dir: spec.Dir, args: spec.Args, merged: isMerged(*spec)}}
	for key := range p.env.assigned {
		pair, isSet := p.env.variables[key]
		if !isSet {
			return nil
		}
		q.env = append(q.env, pair)
	}
	slices.Sort(q.env)
	q.env = append(q.env, ownEnv...)
	mayBeSecret := func(text string) bool { return !p.isPublic(text) }
	valueMayBeSecret := func(pair string) bool {
		_, value, _ := strings.Cut(pair, "=")
		return mayBeSecret(value) && slices.ContainsFunc(filepath.SplitList(value), func(part string) bool { return !filepath.IsAbs(part) })
	}
	if spec.Stdin != nil || slices.ContainsFunc(q.args, mayBeSecret) || slices.ContainsFunc(q.env, valueMayBeSecret) {
		return nil
	}
	q.listenTo(spec)
	return q
}

// isPublic reports whether a word is no secret, since it is the path of a file or stands in the project's own code.
func (p *Processes) isPublic(word string) bool {
	if filepath.IsAbs(word) && observe.Stat(word).Kind != observe.Absent {
		return true
	}
	text := []byte(word)
	for _, code := range p.files.inputs.listfiles {
		if bytes.Contains(code, text) {
			return true
		}
	}
	option, value, isOption := strings.Cut(word, "=")
	return isOption && p.isPublic(option) && p.isPublic(value)
}

// isQuery reports whether all is known of a process, and it wrote nothing.
func isQuery(report *observe.Report) bool {
	return report.Unknown == "" && !slices.ContainsFunc(report.Writes, func(w observe.Write) bool { return !observe.IsCache(w.Path) })
}

// storedQuery is a query in the record.
type storedQuery struct {
	command
	outcome digest.Digest
	inputs  *observe.Record
}

func (q *storedQuery) encode(e *wire.Encoder) {
	e.String(q.dir)
	e.Strings(q.args)
	e.Strings(q.env)
	e.Bool(q.merged)
	e.Digest(q.outcome)
	e.Bytes(q.inputs.Encode())
}

func decodeQuery(d *wire.Decoder) *storedQuery {
	q := &storedQuery{command{d.String(), d.Strings(), d.Strings(), d.Bool()}, d.Digest(), observe.DecodeRecord(d.Bytes())}
	if len(q.args) == 0 {
		d.Fail()
	}
	return q
}

// check is observe.View.Check, but runs the query again before it gives a reason.
func (q *storedQuery) check(ctx context.Context, view *observe.View, ledger *owned.Ledger, buildDir string, tolerance observe.Tolerance) (reason string, refreshed bool) {
	reason, refreshed = view.Check(q.inputs, tolerance)
	if reason == "" {
		return "", refreshed
	}
	const patience = time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	h := New(ctx, Options{Env: view.Env(), BuildDir: buildDir})
	again, observer := &query{command: q.command}, h.NewObserver("")
	spec := proc.Spec{Args: q.args, Dir: q.dir, Env: newVariables(view.Env()).with(q.env)}
	again.listenTo(&spec)
	trial := &rehearsal{ledger: ledger, guards: map[string]*owned.Guard{}}
	observer.BeforeChange = trial.beforeChange
	exit, err := observer.Run(ctx, spec)
	again.end(exit)
	report := observer.Report()
	if undoErr := trial.undo(report); undoErr != nil {
		return reason + ", and " + undoErr.Error(), false
	}
	if err != nil || again.outcome != q.outcome || !isQuery(report) {
		return reason, false
	}
	in := h.Files.inputs
	q.inputs = newRecorder(in, nil, nil).finish(in.learnFrom(report, []proc.Spec{spec}, true))
	return "", true
}
