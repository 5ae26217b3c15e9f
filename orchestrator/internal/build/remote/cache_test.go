//go:build unix

package remote

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

func TestFreshMachineRunsNothing(t *testing.T) {
	t.Parallel()
	f := newFake(t, func(f *fake) { f.instance = "team/main" })
	flags := []string{"--remote-cache", f.url(), "--remote-instance", "team/main"}
	first := newMachine(t, smallProject()).build(flags...).counted(4, 0, 0).warned("")
	first.require(f.count("UpdateActionResult")+f.count("BatchUpdateBlobs")+f.count("Write") == 0, "it uploaded unasked")
	first.build().require(!strings.Contains(first.output, "configuring again") && first.report.Actions.UpToDate == 4, "the server is part of the configuration")
	// What the local store serves is uploaded too.
	must(t, os.RemoveAll(first.dir+"/build"))
	first.build(append(flags, "--remote-upload")...).counted(0, 0, 4).warned("")
	first.require(first.report.Remote.BytesSent > 0, "no bytes are counted")

	m := newMachine(t, smallProject()).build(flags...).counted(0, 0, 4).warned("").sameArtifacts(first.artifacts()).prints("42")
	m.require(m.probes == 0 && m.report.Remote.Hits == 4 && m.report.Remote.BytesReceived > 0, "%d probes, %+v", m.probes, m.report.Remote)
	m.require(strings.Contains(m.output, "Remote: 4 cache hits"), "the summary lacks the hits")

	// A header that is found earlier is a miss, and its list joins the first one's.
	shadowed := smallProject().with(files{"first/value.h": "#define VALUE 7\n"})
	newMachine(t, shadowed).build(append(flags, "--remote-upload")...).counted(3, 0, 1).prints("7")
	newMachine(t, shadowed).build(flags...).counted(0, 0, 4).prints("7")
	m.forget().build(flags...).counted(0, 0, 4).prints("42")

	victim := m.dir + "/victim"
	f.locked(func() {
		for _, result := range f.results {
			if len(result.OutputFiles) > 0 {
				result.OutputFiles = append(result.OutputFiles, &repb.OutputFile{Path: "0001-" + url.PathEscape(victim), Digest: result.OutputFiles[0].Digest})
			}
		}
	})
	m.forget().build(flags...).counted(4, 0, 0).prints("42")
	_, err := os.Stat(victim)
	m.require(err != nil, "an undeclared output was written")
}

func TestSharedProbeHoldsOnlyForTheSameFiles(t *testing.T) {
	t.Parallel()
	f, outside := newFake(t, nil), t.TempDir()
	project := files{"CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(probing C)
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ` + outside + `)
check_symbol_exists(FEATURE feature.h HAVE)
message(STATUS "have=[${HAVE}]")
`}
	// The header is large, so that a local record knows it by its inode and times alone.
	padding := "/*" + strings.Repeat(" ", 300<<10) + "*/\n"
	for _, step := range []struct {
		macro, answer string
		probes        int
	}{{"FEATURE", "1", 2}, {"FEATURE", "1", 0}, {"NOTHING", "", 1}, {"FEATURE", "1", 0}} {
		must(t, os.WriteFile(outside+"/feature.h", []byte(padding+"#define "+step.macro+" 1\n"), 0o666))
		m := newMachine(t, project).build("--remote-cache", f.url(), "--remote-upload")
		m.require(m.probes == step.probes && strings.Contains(m.output, "have=["+step.answer+"]"), "%d probes ran for %+v", m.probes, step)
	}
}

func TestNestedBuildInheritsTheServer(t *testing.T) {
	t.Parallel()
	f, project := newFake(t, nil), files{"CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(outer NONE)
include(ExternalProject)
ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner INSTALL_COMMAND "")
`}
	for name, text := range smallProject() {
		project["inner/"+name] = text
	}
	m := newMachine(t, project).build("--remote-exec", f.url(), "--remote-property", "pool=big").warned("")
	m.require(f.count("Execute") == 2 && f.actions[0].Platform.Properties[0].Value == "big", "the nested build did not use the workers")
	m.run("cache", "export", "-B", "../build", "../bundle")
	m.require(strings.Contains(m.output, "Exported 4 results"), "the export lacks the nested build")
}

// client is a Client with a store of its own, whose warnings are kept.
type client struct {
	*Client
	t        *testing.T
	mu       sync.Mutex
	warnings []string
}

func newClient(t *testing.T, settings request.Remote) *client {
	c := &client{t: t}
	if settings.Timeout == 0 {
		settings.Timeout = time.Minute
	}
	c.Client = New(settings, store.Open(t.TempDir()), func(e event.Event) {
		if warning, ok := e.(event.Diagnostic); ok {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.warnings = append(c.warnings, warning.Message)
		}
	})
	t.Cleanup(c.Close)
	return c
}

func (c *client) warned(words string) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.warnings) != min(len(words), 1) || !strings.Contains(strings.Join(c.warnings, ""), words) {
		c.t.Fatalf("the warnings are %q, want only %q", c.warnings, words)
	}
}

// offer publishes a result of one file under the digest of its content.
func (c *client) offer(content []byte) digest.Digest { return c.offerFile(content, string(content)) }

func (c *client) offerFile(content []byte, output string) digest.Digest {
	blob, err := c.store.Put(content)
	must(c.t, err)
	c.Publish(blob.Digest, &store.Result{Files: []store.File{{Name: "\x00B/a b.o", Blob: blob}}, Output: output})
	c.Flush(c.t.Context())
	return blob.Digest
}

func (c *client) has(key digest.Digest) bool {
	_, found := c.Fetch(c.t.Context(), key)
	return found
}

func failing(method string, err error) func(*fake) {
	return func(f *fake) {
		f.intercept = func(_ context.Context, called string) error {
			if strings.HasPrefix(called, method) {
				return err
			}
			return nil
		}
	}
}

func TestBlobsOfEverySizeTravel(t *testing.T) {
	t.Parallel()
	random := rand.NewChaCha8([32]byte{1})
	for _, prepare := range []func(*fake){nil, offerZstd, failing("Batch", status.Error(codes.Unimplemented, ""))} {
		f := newFake(t, prepare)
		writer, reader := newClient(t, request.Remote{Cache: f.url(), Upload: true}), newClient(t, request.Remote{Cache: f.url()})
		for _, size := range []int{0, 1, fakeBatchLimit - 200, fakeBatchLimit, maxInline + 1, stride, 3*stride + 1} {
			content := make([]byte, size)
			_, _ = random.Read(content)
			key := writer.offer(content)
			result, found := reader.Fetch(t.Context(), key)
			stored, err := reader.store.Get(key)
			if !found || err != nil || !bytes.Equal(stored, content) || result.Output != string(content) || result.Files[0].Name != "\x00B/a b.o" {
				t.Fatalf("%d bytes did not arrive (%v, %v)", size, found, err)
			}
		}
		writer.warned("")
		reader.warned("")
	}
}

func TestWrongOrLostBlobIsAMiss(t *testing.T) {
	t.Parallel()
	for _, size := range []int{100, 2 * fakeBatchLimit} {
		for name, spoil := range map[string]func([]byte) []byte{
			"changed": bytes.ToUpper, "short": func(b []byte) []byte { return b[1:] }, "long": func(b []byte) []byte { return append(b, 0) }, "gone": nil,
		} {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				f, content := newFake(t, nil), bytes.Repeat([]byte("a"), size)
				settings := request.Remote{Cache: f.url(), Upload: true}
				key, reader := newClient(t, settings).offer(content), newClient(t, settings)
				warning := ""
				f.locked(func() {
					delete(f.blobs, key.String())
					if spoil != nil {
						f.blobs[key.String()], warning = spoil(content), "damaged copy"
					}
				})
				if first, again := reader.has(key), reader.has(key); first || again || reader.store.Has(blobOf(content)) {
					t.Fatal("it was taken")
				}
				reader.warned(warning)
				reader.offer(content)
				if !newClient(t, settings).has(key) {
					t.Fatal("uploading again did not mend it")
				}
			})
		}
	}
}

func TestUselessServerIsGivenUp(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	stalling := func(method string, pause time.Duration) func(*fake) {
		return func(f *fake) {
			f.intercept = func(ctx context.Context, called string) error {
				if called == method {
					select {
					case <-ctx.Done():
					case <-time.After(pause):
					}
				}
				return nil
			}
		}
	}
	for name, c := range map[string]struct {
		prepare func(*fake)
		warning string
	}{
		"silent from the start": {stalling("GetCapabilities", time.Hour), "did not answer"},
		"silent later":          {stalling("GetActionResult", time.Hour), "did not answer"},
		"slow":                  {stalling("GetActionResult", timeout/4), "too slow"},
		"unavailable":           {failing("GetActionResult", status.Error(codes.Unavailable, "resting")), "resting"},
		"always failing":        {failing("GetActionResult", status.Error(codes.Internal, "broken")), "broken"},
		"another hash":          {func(f *fake) { f.capabilities.CacheCapabilities.DigestFunctions[0] = repb.DigestFunction_BLAKE3 }, "SHA-256"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, c.prepare)
			reader := newClient(t, request.Remote{Cache: f.url(), Timeout: timeout})
			for i := range 100 {
				reader.has(digest.Digest{byte(i)})
			}
			reader.warned(c.warning)
			if f.count("GetActionResult") > maxErrors {
				t.Fatalf("it was asked %d times", f.count("GetActionResult"))
			}
		})
	}
}

func TestPassingTroubleIsRetried(t *testing.T) {
	t.Parallel()
	advised, err := status.New(codes.Internal, "").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(time.Millisecond)})
	must(t, err)
	var calls atomic.Int32
	f := newFake(t, func(f *fake) {
		f.intercept = func(context.Context, string) error {
			return []error{nil, status.Error(codes.Unavailable, ""), advised.Err()}[calls.Add(1)%3]
		}
	})
	writer := newClient(t, request.Remote{Cache: f.url(), Upload: true})
	key := digest.Digest{1}
	writer.Publish(key, &store.Result{Output: "text"})
	writer.Flush(t.Context())
	if !writer.has(key) {
		t.Fatal("the result did not arrive")
	}
	writer.warned("")
}

func TestRefusedUploadsLeaveReadingAlone(t *testing.T) {
	t.Parallel()
	for warning, prepare := range map[string]func(*fake){
		"does not take results": func(f *fake) { f.capabilities.CacheCapabilities.ActionCacheUpdateCapabilities = nil },
		"read-only key":         failing("Update", status.Error(codes.PermissionDenied, "read-only key")),
		"larger than":           func(f *fake) { f.capabilities.CacheCapabilities.MaxCasBlobSizeBytes = 500 },
	} {
		f := newFake(t, prepare)
		writer := newClient(t, request.Remote{Cache: f.url(), Upload: true})
		writer.offer(make([]byte, 600))
		if writer.has(writer.offer(make([]byte, 700))) || f.count("GetActionResult") != 1 || f.count("UpdateActionResult") > 1 {
			t.Errorf("%s: the calls were %v", warning, f.calls)
		}
		writer.warned(warning)
	}
}
