//go:build unix

package remote

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"
)

// fake is a server on loopback for the faults that a real one will not show. It
// holds the client to the API's rules, and really runs what it is asked to.
type fake struct {
	repb.UnimplementedActionCacheServer
	repb.UnimplementedContentAddressableStorageServer
	bytestream.UnimplementedByteStreamServer

	t            *testing.T
	address      string
	instance     string
	capabilities *repb.ServerCapabilities
	// intercept, unless nil, sees each call first, and may answer it with an error.
	intercept func(ctx context.Context, method string) error
	// running, unless nil, is called in place of run.
	running func(stream operations, run func() *repb.ActionResult) (*repb.ActionResult, error)
	// waiting, unless nil, is called before WaitExecution answers.
	waiting func(stream operations)
	// stallAfter, unless 0, is after how many bytes each stream of a blob falls silent.
	stallAfter int

	mu      sync.Mutex
	partial map[string][]byte // unfinished uploads, by resource
	blobs   map[string][]byte
	results map[string]*repb.ActionResult
	calls   map[string]int
	trees   [][]string // the files of each action that ran
	actions []*repb.Action
	pending runner // what WaitExecution answers
}

type operations = grpc.ServerStreamingServer[longrunningpb.Operation]

const fakeBatchLimit = 8 << 10

// newFake starts a server once prepare, which may be nil, has set it up.
func newFake(t *testing.T, prepare func(*fake), options ...grpc.ServerOption) *fake {
	f := &fake{t: t, partial: map[string][]byte{}, blobs: map[string][]byte{}, results: map[string]*repb.ActionResult{}, calls: map[string]int{}}
	f.capabilities = &repb.ServerCapabilities{
		CacheCapabilities: &repb.CacheCapabilities{
			DigestFunctions: []repb.DigestFunction_Value{repb.DigestFunction_SHA256}, MaxBatchTotalSizeBytes: fakeBatchLimit,
			ActionCacheUpdateCapabilities: &repb.ActionCacheUpdateCapabilities{UpdateEnabled: true},
		},
		ExecutionCapabilities: &repb.ExecutionCapabilities{DigestFunction: repb.DigestFunction_SHA256, ExecEnabled: true},
	}
	if prepare != nil {
		prepare(f)
	}
	server := grpc.NewServer(append(options, grpc.WaitForHandlers(true),
		grpc.UnaryInterceptor(func(ctx context.Context, question any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			if err := f.admit(ctx, info.FullMethod); err != nil {
				return nil, err
			}
			if q, named := question.(interface{ GetInstanceName() string }); named && q.GetInstanceName() != f.instance {
				return nil, status.Error(codes.InvalidArgument, "no such instance")
			}
			return next(ctx, question)
		}),
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
			if err := f.admit(stream.Context(), info.FullMethod); err != nil {
				return err
			}
			return next(service, stream)
		}))...)
	repb.RegisterCapabilitiesServer(server, f)
	repb.RegisterActionCacheServer(server, f)
	repb.RegisterContentAddressableStorageServer(server, f)
	repb.RegisterExecutionServer(server, f)
	bytestream.RegisterByteStreamServer(server, f)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	f.address = listener.Addr().String()
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return f
}

func (f *fake) url() string { return "grpc://" + f.address }

func (f *fake) locked(work func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	work()
}

func (f *fake) count(method string) (n int) {
	f.locked(func() { n = f.calls[method] })
	return n
}

func (f *fake) admit(ctx context.Context, method string) error {
	method = path.Base(method)
	f.locked(func() { f.calls[method]++ })
	if f.intercept == nil {
		return nil
	}
	return f.intercept(ctx, method)
}

func (f *fake) get(hash string) (data []byte, err error) {
	found := false
	f.locked(func() { data, found = f.blobs[hash] })
	if !found {
		return nil, status.Error(codes.NotFound, "no blob "+hash)
	}
	return data, nil
}

func (f *fake) put(data []byte) *repb.Digest {
	d := toWire(blobOf(data))
	f.locked(func() { f.blobs[d.Hash] = data })
	return d
}

func (f *fake) decode(d *repb.Digest, message proto.Message) error {
	data, err := f.get(d.GetHash())
	if err != nil {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	return proto.Unmarshal(data, message)
}

func (f *fake) GetCapabilities(context.Context, *repb.GetCapabilitiesRequest) (*repb.ServerCapabilities, error) {
	return f.capabilities, nil
}

func (f *fake) GetActionResult(_ context.Context, q *repb.GetActionResultRequest) (result *repb.ActionResult, err error) {
	f.locked(func() { result = f.results[q.ActionDigest.Hash] })
	if result == nil {
		return nil, status.Error(codes.NotFound, "no result")
	}
	return result, nil
}

func (f *fake) UpdateActionResult(_ context.Context, q *repb.UpdateActionResultRequest) (*repb.ActionResult, error) {
	var action repb.Action
	if f.decode(q.ActionDigest, &action) != nil || f.decode(action.CommandDigest, &repb.Command{}) != nil {
		f.t.Error("a result came before its action and command")
	}
	f.locked(func() { f.results[q.ActionDigest.Hash] = q.ActionResult })
	return q.ActionResult, nil
}

func (f *fake) FindMissingBlobs(_ context.Context, q *repb.FindMissingBlobsRequest) (*repb.FindMissingBlobsResponse, error) {
	return &repb.FindMissingBlobsResponse{MissingBlobDigests: slices.DeleteFunc(q.BlobDigests, func(d *repb.Digest) bool {
		_, err := f.get(d.Hash)
		return err == nil
	})}, nil
}

func (f *fake) BatchUpdateBlobs(_ context.Context, q *repb.BatchUpdateBlobsRequest) (*repb.BatchUpdateBlobsResponse, error) {
	answer, total := &repb.BatchUpdateBlobsResponse{}, 0
	for _, blob := range q.Requests {
		total += len(blob.Data)
		if total > fakeBatchLimit || !proto.Equal(f.put(f.unpackBlob(blob.Data, blob.Compressor == repb.Compressor_ZSTD)), blob.Digest) {
			f.t.Error("a batch is too large, or has a wrong digest")
		}
		answer.Responses = append(answer.Responses, &repb.BatchUpdateBlobsResponse_Response{Digest: blob.Digest})
	}
	return answer, nil
}

func (f *fake) BatchReadBlobs(_ context.Context, q *repb.BatchReadBlobsRequest) (*repb.BatchReadBlobsResponse, error) {
	answer, total := &repb.BatchReadBlobsResponse{}, int64(0)
	for _, d := range slices.Backward(q.Digests) { // the API promises no order
		total += d.SizeBytes
		if total > fakeBatchLimit {
			f.t.Error("a batch is too large")
		}
		data, err := f.get(d.Hash)
		response := &repb.BatchReadBlobsResponse_Response{Digest: d, Data: data, Status: status.Convert(err).Proto()}
		if slices.Contains(q.AcceptableCompressors, repb.Compressor_ZSTD) {
			response.Data, response.Compressor = f.packBlob(data), repb.Compressor_ZSTD
		}
		answer.Responses = append(answer.Responses, response)
	}
	return answer, nil
}

func (f *fake) Execute(q *repb.ExecuteRequest, stream operations) (err error) {
	action, command, root := &repb.Action{}, &repb.Command{}, f.t.TempDir()
	if err := f.decode(q.ActionDigest, action); err != nil {
		return err
	}
	if err := f.decode(action.CommandDigest, command); err != nil {
		return err
	}
	files, err := f.unpack(action.InputRootDigest, root, "")
	if err != nil {
		return err
	}
	f.locked(func() { f.trees, f.actions = append(f.trees, files), append(f.actions, action) })
	run := func() *repb.ActionResult { return f.run(command, filepath.Join(root, command.WorkingDirectory)) }
	if err := announce(stream, repb.ExecutionStage_CACHE_CHECK); err != nil {
		return err
	}
	if f.running == nil {
		return complete(stream, run())
	}
	result, err := f.running(stream, run)
	if err != nil {
		return err
	}
	return complete(stream, result)
}

func (f *fake) WaitExecution(_ *repb.WaitExecutionRequest, stream operations) error {
	var result runner
	f.locked(func() { result = f.pending })
	if result == nil {
		return status.Error(codes.NotFound, "no such operation")
	}
	if f.waiting != nil {
		f.waiting(stream)
	}
	return complete(stream, result())
}

func announce(stream operations, stage repb.ExecutionStage_Value) error {
	about, _ := anypb.New(&repb.ExecuteOperationMetadata{Stage: stage})
	return stream.Send(&longrunningpb.Operation{Name: "operations/1", Metadata: about})
}

func complete(stream operations, result *repb.ActionResult) error {
	response, _ := anypb.New(&repb.ExecuteResponse{Result: result})
	return stream.Send(&longrunningpb.Operation{Name: "operations/1", Done: true, Result: &longrunningpb.Operation_Response{Response: response}})
}

// unpack writes an input tree, and lists its files.
func (f *fake) unpack(d *repb.Digest, root, dir string) (files []string, err error) {
	var listing repb.Directory
	if err := f.decode(d, &listing); err != nil {
		return nil, err
	}
	_ = os.MkdirAll(root+dir, 0o777)
	for _, file := range listing.Files {
		data, err := f.get(file.Digest.Hash)
		if err != nil {
			return nil, status.Error(codes.FailedPrecondition, err.Error())
		}
		files = append(files, dir+"/"+file.Name)
		if os.WriteFile(root+dir+"/"+file.Name, data, 0o444) != nil || !slices.IsSorted(files) {
			f.t.Errorf("cannot write %v in order", files)
		}
	}
	for _, inner := range listing.Directories {
		more, err := f.unpack(inner.Digest, root, dir+"/"+inner.Name)
		if err != nil {
			return nil, err
		}
		files = append(files, more...)
	}
	return files, nil
}

func (f *fake) run(command *repb.Command, dir string) *repb.ActionResult {
	var stdout, stderr bytes.Buffer
	process := exec.Command(command.Arguments[0], command.Arguments[1:]...)
	process.Dir, process.Env, process.Stdout, process.Stderr = dir, []string{}, &stdout, &stderr
	for _, variable := range command.EnvironmentVariables {
		process.Env = append(process.Env, fmt.Sprint(variable.Name, "=", variable.Value))
	}
	for _, output := range command.OutputPaths {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, output)), 0o777)
	}
	_ = process.Run()
	result := &repb.ActionResult{ExitCode: int32(process.ProcessState.ExitCode()), StdoutRaw: stdout.Bytes(), StderrDigest: f.put(stderr.Bytes())}
	for _, output := range command.OutputPaths {
		if data, err := os.ReadFile(filepath.Join(dir, output)); err == nil {
			result.OutputFiles = append(result.OutputFiles, &repb.OutputFile{Path: output, Digest: f.put(data)})
		}
	}
	return result
}
