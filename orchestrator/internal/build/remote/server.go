package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
)

const (
	// Servers commonly allow 100 calls at once on a connection, and make the rest wait.
	callsPerConnection = 64
	maxTransfers       = 16
	// maxBatch is well within gRPC's usual 4 MiB for a message.
	maxBatch   = 1 << 20
	maxMessage = 64 << 20
)

// server is one endpoint.
type server struct {
	*Client
	url string
	// life ends when the server is given up, and every call with it.
	life context.Context
	end  context.CancelFunc

	connecting sync.Once
	connected  chan struct{}
	// These are set once connected is closed and life goes on.
	headers      metadata.MD
	capabilities *repb.ServerCapabilities
	control      *grpc.ClientConn
	// waiting carries the executions, whose long streams would crowd out all other calls.
	waiting []*grpc.ClientConn
	results repb.ActionCacheClient
	cas     repb.ContentAddressableStorageClient
	streams bytestream.ByteStreamClient

	calls, transfers chan struct{} // semaphores
	health
	codec        codec
	blobs        sync.Map // a store.Blob to its *delivery
	damaged      sync.Map // the blobs that came back wrong
	noBatchRead  atomic.Bool
	noBatchWrite atomic.Bool
	noExecution  atomic.Bool
	turn         atomic.Uint32 // chooses among waiting
}

func newServer(c *Client, url string) *server {
	s := &server{
		Client: c, url: url, connected: make(chan struct{}),
		calls: make(chan struct{}, callsPerConnection), transfers: make(chan struct{}, maxTransfers),
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s
}

// ready connects if need be, and reports whether the server is in use.
func (s *server) ready(ctx context.Context) bool {
	s.connecting.Do(func() {
		go func() {
			defer close(s.connected)
			defer diag.RecoverTo(s.broke)
			if err := s.connect(); err != nil {
				s.giveUp(err)
			}
		}()
	})
	select {
	case <-s.connected:
		return s.life.Err() == nil
	case <-ctx.Done():
		return false
	}
}

func (s *server) close() {
	s.end()
	s.connecting.Do(func() { close(s.connected) })
	<-s.connected
	for _, connection := range append(s.waiting, s.control) {
		if connection != nil {
			connection.Close()
		}
	}
}

// broke takes the panic of a goroutine that nobody waits for. The build can do without the server.
func (s *server) broke(problem *diag.Diagnostic) { s.giveUp(problem) }

// giveUp ends the use of the server for this run.
func (s *server) giveUp(cause error) {
	if s.life.Err() != nil {
		return
	}
	s.end()
	hint := "check the address and that the server runs; ORTBUILD_REMOTE_TIMEOUT gives a slow one more than " + s.settings.Timeout.String()
	if code := status.Code(cause); code == codes.Unauthenticated || code == codes.PermissionDenied {
		hint = "check ORTBUILD_REMOTE_HEADERS, the client certificate and --remote-instance"
	}
	s.warn(s.url, hint, "going on without the server %s: %s", s.url, describe(cause))
}

func (s *server) connect() error {
	address, secure, err := request.ParseEndpoint(s.url)
	if err != nil {
		return err
	}
	transport := insecure.NewCredentials()
	if secure {
		if transport, err = s.tlsCredentials(); err != nil {
			return err
		}
	}
	about, err := proto.Marshal(&repb.RequestMetadata{ToolDetails: &repb.ToolDetails{ToolName: "ortbuild"}, ToolInvocationId: s.id, CorrelatedInvocationsId: s.id})
	if err != nil {
		return err
	}
	s.headers = metadata.New(s.settings.Headers)
	s.headers.Set("build.bazel.remote.execution.v2.requestmetadata-bin", string(about))
	dial := func() *grpc.ClientConn { // it only prepares; the first call connects
		connection, problem := grpc.NewClient("passthrough:///"+address, grpc.WithTransportCredentials(transport), grpc.WithUserAgent("ortbuild"),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessage)),
			grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 5 * time.Minute}), // the most that servers allow by default
			grpc.WithConnectParams(grpc.ConnectParams{
				Backoff: backoff.Config{BaseDelay: firstPause, Multiplier: 2, MaxDelay: time.Second}, MinConnectTimeout: 2 * s.settings.Timeout,
			}))
		err = cmp.Or(err, problem)
		return connection
	}
	s.control = dial()
	for streams := 0; s == s.workers && streams < s.settings.Jobs; streams += callsPerConnection {
		s.waiting = append(s.waiting, dial())
	}
	if err != nil {
		return err
	}
	s.results, s.cas = repb.NewActionCacheClient(s.control), repb.NewContentAddressableStorageClient(s.control)
	s.streams = bytestream.NewByteStreamClient(s.control)
	if s.capabilities, err = s.askCapabilities(s.life); err != nil {
		return err
	}
	return s.checkCapabilities()
}

func (s *server) tlsCredentials() (credentials.TransportCredentials, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if file := s.settings.CA; file != "" {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read the authority's certificate: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", file)
		}
	}
	if s.settings.Cert != "" {
		pair, err := tls.LoadX509KeyPair(s.settings.Cert, cmp.Or(s.settings.Key, s.settings.Cert))
		if err != nil {
			return nil, fmt.Errorf("cannot use the client certificate %s: %w", s.settings.Cert, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return credentials.NewTLS(config), nil
}

// askCapabilities takes no turn among the calls, so that it also tells whether the server is there.
func (s *server) askCapabilities(ctx context.Context) (answer *repb.ServerCapabilities, err error) {
	err = s.retry(ctx, s.settings.Timeout, func(ctx context.Context, _ progress) (err error) {
		answer, err = repb.NewCapabilitiesClient(s.control).GetCapabilities(ctx, &repb.GetCapabilitiesRequest{InstanceName: s.settings.Instance})
		return err
	})
	return answer, err
}

func (s *server) checkCapabilities() error {
	const sha256 = repb.DigestFunction_SHA256
	cache, execution := s.capabilities.GetCacheCapabilities(), s.capabilities.GetExecutionCapabilities()
	oldest := cmp.Or(s.capabilities.GetDeprecatedApiVersion().GetMajor(), s.capabilities.GetLowApiVersion().GetMajor())
	if oldest > 2 {
		return fmt.Errorf("it needs version %d of the API, and ortbuild speaks version 2", oldest)
	}
	// An endpoint for execution alone may say nothing of its storage.
	if (cache != nil || s == s.cache) && !slices.Contains(cache.GetDigestFunctions(), sha256) {
		return errors.New("it does not name blobs by SHA-256")
	}
	hashes := execution.GetDigestFunction() == sha256 || slices.Contains(execution.GetDigestFunctions(), sha256)
	if s == s.workers && (!execution.GetExecEnabled() || !hashes) {
		s.stopExecuting("give it as --remote-cache, or check --remote-instance", "it does not offer execution with SHA-256")
	}
	if s == s.cache && s.settings.Upload && !cache.GetActionCacheUpdateCapabilities().GetUpdateEnabled() {
		s.stopUploading("it does not take results from this client")
	}
	return nil
}

// batchLimit returns the most bytes of blobs that one call may carry.
func (s *server) batchLimit() int64 {
	if limit := s.capabilities.GetCacheCapabilities().GetMaxBatchTotalSizeBytes(); limit > 0 {
		return min(limit, maxBatch)
	}
	return maxBatch
}

// describe words an error of gRPC's, or of our own, for a message.
func describe(err error) string {
	if answer, ok := status.FromError(err); ok {
		return fmt.Sprintf("%s (%s)", cmp.Or(answer.Message(), "the call failed"), answer.Code())
	}
	return err.Error()
}
