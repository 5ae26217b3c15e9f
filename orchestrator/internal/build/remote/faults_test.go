//go:build unix

package remote

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/api/request"
	"ortbuild/internal/test/testenv"
)

// reservePort returns an address on loopback for another program to listen on. A connection
// stays open there, so that the system does not give the port to another test's server first.
func reservePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	t.Cleanup(func() { near.Close() })
	far, err := listener.Accept()
	must(t, err)
	t.Cleanup(func() { far.Close() })
	return listener.Addr().String()
}

// behindNginx returns the URL of a real nginx, on loopback, that leads to f and resets a stream after 600 ms of silence.
func behindNginx(t *testing.T, f *fake) string {
	nginx, dir := testenv.Need(t, "nginx"), t.TempDir()
	address := reservePort(t)
	must(t, os.WriteFile(dir+"/nginx.conf", fmt.Appendf(nil, `daemon off; master_process off; pid pid; events {}
http {
	access_log off; client_max_body_size 0;
	client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
	server { listen %s http2; location / { grpc_pass %s; grpc_read_timeout 600ms; grpc_send_timeout 600ms; } }
}`, address, f.address), 0o666))
	server := exec.CommandContext(t.Context(), nginx, "-p", dir, "-c", "nginx.conf", "-e", "errors")
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			connection.Close()
			return "grpc://" + address
		}
	}
	log, _ := os.ReadFile(dir + "/errors")
	t.Fatalf("nginx did not start: %s", log)
	return ""
}

func TestCompileOutlastsTheProxysPatience(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "sha256sum")
	const cuts = maxAttempts + 1
	f := newFake(t, func(f *fake) {
		f.running = func(stream operations, run runner) (*repb.ActionResult, error) {
			result := sync.OnceValue(run) // on a slow machine the stream is cut before it ends
			f.locked(func() { f.pending = result })
			if f.count("WaitExecution") > 0 {
				return result(), nil
			}
			<-stream.Context().Done()
			return nil, stream.Context().Err()
		}
		f.waiting = func(stream operations) {
			if f.count("WaitExecution") < cuts {
				_ = announce(stream, repb.ExecutionStage_EXECUTING)
				<-stream.Context().Done()
			}
		}
	})
	m := newMachine(t, smallProject())
	m.build("--remote-exec", behindNginx(t, f), "--remote-jobs", "1").counted(2, 2, 0).warned("").prints("42")
	m.require(f.count("WaitExecution") >= cuts, "the calls were %v", f.calls)
}

func offerZstd(f *fake) {
	zstd := []repb.Compressor_Value{repb.Compressor_ZSTD}
	f.capabilities.CacheCapabilities.SupportedCompressors, f.capabilities.CacheCapabilities.SupportedBatchUpdateCompressors = zstd, zstd
}

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{2}).Read(content)
	return content
}

func TestCutTransfersGoOnWhereTheyStopped(t *testing.T) {
	t.Parallel()
	const stretch = 200 << 10
	content := noise((maxAttempts + 1) * stretch)
	for name, compressed := range map[string]bool{"plain": false, "zstd": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, func(f *fake) {
				f.stallAfter = stretch
				if compressed {
					offerZstd(f)
					f.put(content) // the API does not say how much of a compressed upload counts as kept
				}
			})
			url := behindNginx(t, f)
			writer, reader := newClient(t, request.Remote{Cache: url, Upload: true}), newClient(t, request.Remote{Cache: url})
			key := writer.offerFile(content, "")
			writer.warned("")
			if !reader.has(key) || reader.TakeTraffic().BytesReceived > 2*int64(len(content)) || f.count("Read") <= maxAttempts {
				t.Errorf("the calls were %v", f.calls)
			}
			reader.warned("")
		})
	}
}

func TestZstdIsUsedWhereOffered(t *testing.T) {
	t.Parallel()
	for _, size := range []int{fakeBatchLimit / 2, 1 << 20} {
		f, content := newFake(t, offerZstd), bytes.Repeat([]byte("abcd"), size/4)
		settings := request.Remote{Cache: f.url(), Upload: true}
		writer, reader := newClient(t, settings), newClient(t, settings)
		key := writer.offerFile(content, "")
		found := reader.has(key)
		sent, received := writer.TakeTraffic().BytesSent, reader.TakeTraffic().BytesReceived
		if !found || max(sent, received) > int64(size/4) {
			t.Errorf("of %d bytes: found %v, %d sent, %d received", size, found, sent, received)
		}
		f.locked(func() { f.blobs[key.String()] = bytes.Repeat(content, 8) })
		reader = newClient(t, settings)
		if reader.has(key) {
			t.Error("a blob that unpacks to more than its size was taken")
		}
		reader.warned("damaged copy")
	}
}

// refusing answers the calls whose names start with one of the prefixes.
func refusing(code codes.Code, prefixes ...string) func(context.Context, string) error {
	return func(_ context.Context, method string) error {
		for _, prefix := range prefixes {
			if strings.HasPrefix(method, prefix) {
				return status.Error(code, "not you")
			}
		}
		return nil
	}
}

func TestNoRefusalOfWritesStopsReading(t *testing.T) {
	t.Parallel()
	for _, code := range []codes.Code{codes.Unauthenticated, codes.PermissionDenied, codes.Unavailable, codes.Internal, codes.Unknown} {
		t.Run(code.String(), func(t *testing.T) {
			t.Parallel()
			open := newFake(t, nil)
			key := newClient(t, request.Remote{Cache: open.url(), Upload: true}).offer([]byte("kept"))
			f := newFake(t, func(f *fake) {
				f.blobs, f.results, f.intercept = open.blobs, open.results, refusing(code, "Update", "BatchUpdate", "Write")
			})
			c := newClient(t, request.Remote{Cache: behindNginx(t, f), Upload: true})
			for i := range 2 * maxErrors {
				c.offer([]byte{byte(i)})
			}
			c.warned("not you")
			if !c.has(key) || c.Uploading() {
				t.Errorf("uploading %v; the calls were %v", c.Uploading(), f.calls)
			}
		})
	}
}

func TestFailingExecutorLeavesTheCacheInUse(t *testing.T) {
	t.Parallel()
	for _, code := range []codes.Code{codes.Unavailable, codes.Unauthenticated} {
		t.Run(code.String(), func(t *testing.T) {
			t.Parallel()
			f := newFake(t, func(f *fake) { f.intercept = refusing(code, "Execute") })
			url := behindNginx(t, f)
			newMachine(t, smallProject()).build("--remote-exec", url, "--remote-upload").counted(4, 0, 0).warned("not you")
			newMachine(t, smallProject()).build("--remote-exec", url).counted(0, 0, 4).prints("42")
		})
	}
}

func TestLastFailuresOfADyingServerHaveNoWarningOfTheirOwn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		call, warning string
		dies          bool
	}{
		{"Execute", "some compiles run here", false},
		{"Execute", "going on without the server", true},
		{"UpdateActionResult", "going on without the server", true},
	} {
		t.Run(c.call+" "+c.warning, func(t *testing.T) {
			t.Parallel()
			var dead atomic.Bool
			f := newFake(t, func(f *fake) {
				f.intercept = func(_ context.Context, method string) error {
					switch {
					case dead.Load():
						return status.Error(codes.Unavailable, "gone")
					case method == c.call:
						dead.Store(c.dies)
						return status.Error(codes.Internal, "interrupted")
					}
					return nil
				}
			})
			newMachine(t, smallProject()).build("--remote-exec", f.url(), "--remote-upload").warned(c.warning).prints("42")
		})
	}
}
