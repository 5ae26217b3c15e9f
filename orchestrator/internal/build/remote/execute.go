package remote

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/actor"
	"ortbuild/toolchain/inputs"
)

// keptHere is why a compile runs on this machine after all, in few enough words to be counted by.
type keptHere string

func (k keptHere) Error() string { return string(k) }

const (
	workerDiffers keptHere = "the workers' compiler or system headers differ"
	serverFailed  keptHere = "the server failed"
)

// Available reports whether it is worth preparing a compile for the workers.
func (c *Client) Available(ctx context.Context) bool {
	return c.workers != nil && c.workers.ready(ctx) && !c.workers.noExecution.Load()
}

// Execute has a worker run a compile, and leaves its outputs in place. After an
// error, whose text is a short reason, the compile must run here.
func (c *Client) Execute(ctx context.Context, shipment *actor.Shipment) (output string, err error) {
	s := c.workers
	for _, file := range shipment.Installed {
		if _, differs := c.differing.Load(file.Path); differs {
			return "", workerDiffers
		}
	}
	job, err := c.pack(shipment)
	if err != nil {
		return "", err
	}
	made, err := s.run(ctx, job, false)
	// The server may have dropped an input, or kept a result whose blobs are gone or damaged.
	if code := status.Code(err); code == codes.FailedPrecondition || code == codes.NotFound || code == codes.DataLoss || errors.Is(err, errDamaged) {
		s.forget(job.blobs)
		made, err = s.run(ctx, job, true)
	}
	if err == nil {
		return s.accept(job, made)
	}
	if _, explained := errors.AsType[keptHere](err); explained {
		return "", err
	}
	s.executionFailed(ctx, job, err)
	return "", serverFailed
}

func (s *server) executionFailed(ctx context.Context, job *compile, err error) {
	const hint = "check --remote-property and --remote-instance, and that workers are running"
	switch code := status.Code(err); {
	case ctx.Err() != nil || s.life.Err() != nil || errors.Is(err, errDamaged):
	case code == codes.Unavailable:
		if !s.isGone(ctx, err) {
			s.stopExecuting(hint, describe(err))
		}
	case code == codes.Unauthenticated:
		s.stopExecuting("check ORTBUILD_REMOTE_HEADERS and the client certificate", describe(err))
	case errors.Is(err, errUnserved), code == codes.InvalidArgument, code == codes.FailedPrecondition, code == codes.PermissionDenied, code == codes.Unimplemented:
		s.stopExecuting(hint, describe(err))
	default:
		s.warnUnlessDying("execution", "-v shows each", "some compiles run here, since %s did not finish them: %s", s.url, describe(err))
		s.note("%s runs here: %s", job.Action.Description, describe(err))
	}
}

func (s *server) stopExecuting(hint, reason string) {
	s.noExecution.Store(true)
	s.warn("execution", hint, "compiling here, not on %s: %s", s.url, reason)
}

// product is what a worker sent back.
type product struct {
	status         int32
	stdout, stderr []byte
	files          map[string]*[]byte // by declared name
}

func (s *server) run(ctx context.Context, job *compile, afresh bool) (*product, error) {
	if err := s.upload(ctx, job.blobs); err != nil {
		return nil, err
	}
	response, err := s.execute(ctx, job.action, afresh)
	if err != nil {
		return nil, err
	}
	result := response.Result
	made := &product{status: result.ExitCode, files: map[string]*[]byte{}}
	needed := []wanted{into(&made.stdout, result.StdoutDigest, result.StdoutRaw), into(&made.stderr, result.StderrDigest, result.StderrRaw)}
	undeclared := func(file *repb.OutputFile) bool {
		return !slices.Contains(job.outputs, file.Path) || file.Digest == nil
	}
	if slices.ContainsFunc(result.OutputFiles, undeclared) || len(result.OutputDirectories)+len(result.OutputSymlinks) > 0 {
		s.stopExecuting("tell whoever runs the server", "it sent an output that the compile did not declare")
		return nil, serverFailed
	}
	for _, file := range result.OutputFiles {
		if made.status == 0 {
			made.files[file.Path] = new([]byte)
			needed = append(needed, into(made.files[file.Path], file.Digest, file.Contents))
		}
	}
	return made, s.download(ctx, needed...)
}

// accept writes a product's files, if they are what compiling here would give.
func (s *server) accept(job *compile, made *product) (output string, err error) {
	a := job.Action
	root, differing, _ := strings.Cut(string(made.stdout), "\n")
	output = strings.ReplaceAll(string(made.stderr), root+"/", "/")
	if made.status == statusDiffers {
		s.workerDiffers(differing)
		return "", workerDiffers
	}
	// An error in the source is rare and quick to repeat, and only repeating it tells it from a fault of the worker's.
	if made.status != 0 || !path.IsAbs(root) {
		s.note("%s runs here: on a worker it ended with status %d\n%s", a.Description, made.status, output)
		return "", keptHere("it failed on a worker")
	}
	if strings.Contains(root, "=") { // compilers disagree on where such a map's first half ends
		return "", keptHere("the worker's folder cannot be mapped")
	}
	local := func(file string) *[]byte { return made.files[strings.TrimPrefix(file, a.Dir+"/")] }
	if slices.ContainsFunc(job.required(), func(file string) bool { return local(file) == nil }) {
		return "", keptHere("a worker left an output out")
	}
	if !job.Verbatim && !job.readTheSame(*local(a.Depfile), root) {
		return "", keptHere("a worker read other headers")
	}
	for _, file := range slices.Concat(a.Outputs, a.Byproducts) {
		data := local(file)
		if data == nil || file == a.Depfile {
			continue
		}
		if bytes.Contains(*data, []byte(path.Join(root, job.SourceDir))) || bytes.Contains(*data, []byte(path.Join(root, job.BuildDir))) {
			return "", keptHere("the object names the worker's folder")
		}
		if err := os.WriteFile(file, *data, 0o666); err != nil {
			return "", keptHere("its output could not be written")
		}
	}
	return output, nil
}

func (s *server) workerDiffers(list string) {
	files := strings.FieldsFunc(list, func(c rune) bool { return c == '\n' })
	if len(files) == 0 {
		s.stopExecuting("install sha256sum on the workers", "a worker could not check its compiler against ours")
		return
	}
	for _, file := range files {
		s.differing.Store(file, nil)
	}
	s.warn("execution", "give the workers this machine's compiler and system headers, at the same paths; --remote-property chooses workers",
		"a worker's %s differs from ours, so the compiles that use it run here", files[0])
}

// readTheSame reports whether a worker's compiler read what ours listed: the
// files that we sent from the tree at root, and the others from where they are installed.
func (job *compile) readTheSame(depfile []byte, root string) bool {
	names, err := inputs.ParseDepfile(depfile)
	expected, read := map[string]bool{}, map[string]bool{}
	for _, file := range job.Sent {
		if file.Listed {
			expected[path.Join(root, file.Path)] = true
		}
	}
	for _, file := range job.Installed {
		if file.Listed {
			expected[path.Clean(file.Path)] = true
		}
	}
	for _, name := range names {
		read[path.Clean(inputs.Absolute(path.Join(root, job.Action.Dir), name))] = true
	}
	return err == nil && maps.Equal(read, expected)
}
