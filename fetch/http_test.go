package fetch_test

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ortbuild/fetch"
	"ortbuild/internal/api/source"
	"ortbuild/internal/test/testenv/upstream"
)

func newFetcher(t *testing.T, options fetch.Options) *fetch.Fetcher {
	if options.StoreDir == "" {
		options.StoreDir = t.TempDir()
	}
	options.Env = append(upstream.Env(t), options.Env...)
	fetcher := fetch.New(options)
	fetcher.Patience().Backoff = time.Millisecond
	t.Cleanup(fetcher.Close)
	return fetcher
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func hashOf(algorithm string, data []byte) source.Hash {
	hasher := source.NewHasher(algorithm)
	hasher.Write(data)
	return source.Sum(algorithm, hasher)
}

func at(urls ...string) source.Spec { return source.Spec{URLs: urls} }

func wantFile(t *testing.T, fetcher *fetch.Fetcher, spec source.Spec, want []byte) {
	t.Helper()
	file, err := fetcher.File(t.Context(), "x", spec)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(file.Path); !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes that are not the %d expected", len(got), len(want))
	}
}

func wantCode(t *testing.T, fetcher *fetch.Fetcher, spec source.Spec, code int) error {
	t.Helper()
	_, err := fetcher.File(t.Context(), "x", spec)
	if failed, ok := errors.AsType[*source.TransferError](err); !ok || failed.Code != code {
		t.Fatalf("got %v, want a transfer error with code %d", err, code)
	}
	return err
}

// breakOff sends the start of a file that it announces whole.
func breakOff(w http.ResponseWriter, content []byte, sent int) {
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = w.Write(content[:sent])
	w.(http.Flusher).Flush()
}

func serveRange(w http.ResponseWriter, r *http.Request, content []byte) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

// Each server breaks off its first answer. No hash is given, so only the checks on resuming can keep the file right.
func TestResumeFromMisbehavingServers(t *testing.T) {
	content, other := noise(1, 50_000), noise(2, 50_000)
	partial := func(w http.ResponseWriter, first int, body []byte) {
		w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, first+len(body)-1, len(content)))
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write(body)
	}
	for name, c := range map[string]struct {
		resume   func(w http.ResponseWriter, r *http.Request, first int)
		requests int32
	}{
		"honest":            {func(w http.ResponseWriter, r *http.Request, _ int) { serveRange(w, r, content) }, 2},
		"ignores the range": {func(w http.ResponseWriter, _ *http.Request, _ int) { _, _ = w.Write(content) }, 3},
		"another range":     {func(w http.ResponseWriter, _ *http.Request, first int) { partial(w, first+7, content[first+7:]) }, 3},
		"lies of its range": {func(w http.ResponseWriter, _ *http.Request, first int) {
			partial(w, first, content[:len(content)-first])
		}, 3},
		"another file": {func(w http.ResponseWriter, _ *http.Request, first int) { partial(w, first, other[first:]) }, 3},
		"refuses the range": {func(w http.ResponseWriter, _ *http.Request, _ int) {
			w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
		}, 3},
		"short ranges": {func(w http.ResponseWriter, _ *http.Request, first int) {
			partial(w, first, content[first:min(first+4256, len(content))])
		}, 9},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			server := upstream.Serve(t)
			server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				w.Header().Set("ETag", `"v1"`)
				first := 0
				if requests.Add(1) == 1 {
					breakOff(w, content, 20_000)
				} else if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &first); err == nil {
					c.resume(w, r, first)
				} else {
					_, _ = w.Write(content)
				}
			})
			wantFile(t, newFetcher(t, fetch.Options{}), at(server.URL+"/f"), content)
			if got := requests.Load(); got != c.requests {
				t.Errorf("%d requests, want %d", got, c.requests)
			}
		})
	}
}

func TestALaterRunResumes(t *testing.T) {
	content, server, store := noise(1, 50_000), upstream.Serve(t), t.TempDir()
	spec := at(server.URL + "/f")
	spec.Hash = hashOf("SHA1", content)
	server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Header.Get("Range") == "" {
			breakOff(w, content, 30_000)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	_ = wantCode(t, newFetcher(t, fetch.Options{StoreDir: store}), spec, source.CodeHTTP)
	server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.Header.Get("Range") == "" {
			t.Error("the download began again")
		}
		serveRange(w, r, content)
	})
	wantFile(t, newFetcher(t, fetch.Options{StoreDir: store}), spec, content)
}

func TestWrongBytesBeforeAResumeCostOneMoreDownload(t *testing.T) {
	content, server := noise(1, 50_000), upstream.Serve(t)
	var once sync.Once
	server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		answer := func() { serveRange(w, r, content) }
		once.Do(func() { answer = func() { breakOff(w, append([]byte("bad"), content[3:]...), 20_000) } })
		answer()
	})
	spec := at(server.URL + "/f")
	spec.Hash = hashOf("MD5", content)
	wantFile(t, newFetcher(t, fetch.Options{}), spec, content)
}

func TestStallEndsAnAttemptButSlownessDoesNot(t *testing.T) {
	content, server := noise(1, 4000), upstream.Serve(t)
	var requests atomic.Int32
	server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if r.URL.Path == "/silent" || requests.Add(1) == 1 {
			<-r.Context().Done()
			return
		}
		for i := 0; i < len(content); i += 100 {
			_, _ = w.Write(content[i : i+100])
			w.(http.Flusher).Flush()
			time.Sleep(20 * time.Millisecond)
		}
	})
	stallingAfter := func(silence time.Duration) *fetch.Fetcher {
		fetcher := newFetcher(t, fetch.Options{})
		fetcher.Patience().Stall = silence
		return fetcher
	}
	wantFile(t, stallingAfter(500*time.Millisecond), at(server.URL+"/slow"), content)
	_ = wantCode(t, stallingAfter(20*time.Millisecond), at(server.URL+"/silent"), source.CodeTimeout)
	limited := at(server.URL + "/silent")
	limited.Access.Timeout = 20 * time.Millisecond
	_ = wantCode(t, newFetcher(t, fetch.Options{}), limited, source.CodeTimeout)
}

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	server := upstream.Serve(t)
	server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
	})
	for status, want := range map[int]int{404: 1, 403: 1, 429: 5, 503: 5} {
		_ = wantCode(t, newFetcher(t, fetch.Options{}), at(fmt.Sprint(server.URL, "/", status)), source.CodeHTTP)
		if got := len(server.Requests()); got != want {
			t.Errorf("status %d: %d requests, want %d", status, got, want)
		}
	}
}

func TestTheAddressIsSentAsWritten(t *testing.T) {
	server := upstream.Serve(t)
	server.Meddle(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { _, _ = io.WriteString(w, r.RequestURI) })
	const path = "/a//b%2Fc.zip?z=1&archive=zip&checksum=x&a=%7e"
	wantFile(t, newFetcher(t, fetch.Options{}), at(server.URL+path), []byte(path))
}

func TestEveryHashAlgorithm(t *testing.T) {
	content, server := noise(1, 100), upstream.Serve(t)
	spec := at(server.Put(t, "f", content))
	for algorithm := range strings.FieldsSeq(source.Algorithms) {
		fetcher := newFetcher(t, fetch.Options{})
		spec.Hash = hashOf(algorithm, content)
		wantFile(t, fetcher, spec, content)
		spec.Hash = hashOf(algorithm, nil)
		_, err := fetcher.File(t.Context(), "x", spec)
		mismatch, ok := errors.AsType[*source.MismatchError](err)
		if !ok || mismatch.Actual != hashOf(algorithm, content) || mismatch.URL != spec.URLs[0] {
			t.Fatalf("%s: %v", algorithm, err)
		}
		if kept, _ := os.ReadFile(mismatch.KeptAt); !bytes.Equal(kept, content) {
			t.Errorf("%s: the file was not kept", algorithm)
		}
	}
}

func TestLaterURLsStandInForBadOnes(t *testing.T) {
	content, server := noise(1, 100), upstream.Serve(t)
	spec := at(server.URL+"/absent", server.Put(t, "wrong", noise(2, 100)), server.Put(t, "right", content))
	spec.Hash = hashOf("SHA256", content)
	wantFile(t, newFetcher(t, fetch.Options{}), spec, content)
}

func TestANewVersionWithTheOldHashIsAMismatch(t *testing.T) {
	server, fetcher := upstream.Serve(t), newFetcher(t, fetch.Options{})
	spec := source.Spec{URLs: []string{server.Put(t, "v1", []byte("1"))}, Hash: hashOf("SHA256", []byte("1"))}
	wantFile(t, fetcher, spec, []byte("1"))
	spec.URLs = []string{server.Put(t, "v2", []byte("2"))}
	if _, err := fetcher.File(t.Context(), "x", spec); err == nil {
		t.Error("the old file was served")
	}
}

func TestCredentials(t *testing.T) {
	origin, elsewhere := upstream.Serve(t), upstream.Serve(t)
	echo := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		user, password, _ := r.BasicAuth()
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, elsewhere.URL+"/echo", http.StatusFound)
		case "/here":
			http.Redirect(w, r, "echo", http.StatusTemporaryRedirect)
		case "/loop":
			http.Redirect(w, r, "loop", http.StatusFound)
		case "/denied":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprintf(w, "%s:%s:%s%s", user, password, r.Header.Get("X-Key"), r.Referer())
		}
	}
	origin.Meddle(echo)
	elsewhere.Meddle(echo)
	fetcher := newFetcher(t, fetch.Options{})
	given := source.Access{User: "u", Password: "p", Headers: []string{"X-Key: k"}}
	wantFile(t, fetcher, source.Spec{URLs: []string{origin.URL + "/here"}, Access: given}, []byte("u:p:k"))
	wantFile(t, fetcher, source.Spec{URLs: []string{origin.URL + "/away"}, Access: given}, []byte("::"))
	wantFile(t, newFetcher(t, fetch.Options{Mirror: elsewhere.URL}), source.Spec{URLs: []string{origin.URL + "/echo"}, Access: given}, []byte("::"))
	_ = wantCode(t, fetcher, at(origin.URL+"/loop"), source.CodeRedirects)

	inURL := strings.Replace(origin.URL, "//", "//me:hunter2@", 1)
	wantFile(t, fetcher, at(inURL+"/echo"), []byte("me:hunter2:"))
	if err := wantCode(t, fetcher, at(inURL+"/denied?private_token=hunter2"), source.CodeHTTP); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a secret is shown: %v", err)
	}

	home := t.TempDir()
	upstream.Write(t, home, upstream.Files{"logins": "machine 127.0.0.1 login n password secret\n"})
	fetcher = newFetcher(t, fetch.Options{Env: []string{"NETRC=" + filepath.Join(home, "logins")}})
	wantFile(t, fetcher, at(origin.URL+"/echo"), []byte("n:secret:"))
	wantFile(t, fetcher, at(inURL+"/echo"), []byte("me:hunter2:"))
	wantFile(t, fetcher, source.Spec{URLs: []string{inURL + "/echo"}, Access: source.Access{Netrc: "REQUIRED"}}, []byte("n:secret:"))
	wantFile(t, fetcher, source.Spec{URLs: []string{origin.URL + "/echo"}, Access: source.Access{Netrc: "IGNORED"}}, []byte("::"))
}

func TestCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok")) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	dir := t.TempDir()
	upstream.Write(t, dir, upstream.Files{"ca": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
	authority, urls, plain := filepath.Join(dir, "ca"), []string{server.URL + "/f"}, newFetcher(t, fetch.Options{})
	_ = wantCode(t, plain, at(urls...), source.CodeCertificate)
	_ = wantCode(t, plain, source.Spec{URLs: urls, Access: source.Access{CAFile: authority + "x"}}, source.CodeBadCAFile)
	wantFile(t, plain, source.Spec{URLs: urls, Access: source.Access{CAFile: authority}}, []byte("ok"))
	wantFile(t, plain, source.Spec{URLs: urls, Access: source.Access{Insecure: true}}, []byte("ok"))
	wantFile(t, newFetcher(t, fetch.Options{Env: []string{"SSL_CERT_FILE=" + authority}}), at(urls...), []byte("ok"))
}

// Each Fetcher stands for a process of one run: they share nothing but the store.
func TestOneDownloadForAllWhoAsk(t *testing.T) {
	server, store := upstream.Serve(t), t.TempDir()
	spec := at(server.Put(t, "a.tgz", upstream.Tarball(upstream.Files{"f": "x"})))
	var asking sync.WaitGroup
	for range 4 {
		fetcher := newFetcher(t, fetch.Options{StoreDir: store, Run: "one"})
		for range 4 {
			asking.Go(func() {
				tree, err := fetcher.Tree(t.Context(), "a", spec)
				if got, _ := os.ReadFile(filepath.Join(tree.Dir, "f")); err != nil || string(got) != "x" {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
	}
	asking.Wait()
	if requests := server.Requests(); len(requests) != 1 {
		t.Errorf("requests: %v", requests)
	}
}

func TestAnErrorPageIsNotRemembered(t *testing.T) {
	server, store := upstream.Serve(t), t.TempDir()
	spec := at(server.Put(t, "a.tgz", []byte("<html>please log in</html>")))
	if _, err := newFetcher(t, fetch.Options{StoreDir: store}).Tree(t.Context(), "a", spec); err == nil || !strings.Contains(err.Error(), "<html>") {
		t.Fatalf("got %v", err)
	}
	server.Put(t, "a.tgz", upstream.Tarball(upstream.Files{"f": "x"}))
	if _, err := newFetcher(t, fetch.Options{StoreDir: store}).Tree(t.Context(), "a", spec); err != nil {
		t.Error(err)
	}
}

func TestVerifyRemovesChangedEntries(t *testing.T) {
	server, store := upstream.Serve(t), t.TempDir()
	spec := at(server.Put(t, "a.tgz", upstream.Tarball(upstream.Files{"f": "x"})))
	fetcher := newFetcher(t, fetch.Options{StoreDir: store})
	tree, _ := fetcher.Tree(t.Context(), "a", spec)
	if checked, damaged, err := fetcher.Verify(t.Context()); checked != 2 || damaged != nil || err != nil {
		t.Fatalf("checked %d, damaged %v, %v", checked, damaged, err)
	}
	upstream.Write(t, tree.Dir, upstream.Files{"f": "edited"})
	foreign := upstream.Files{"sources/files/notes.txt": "mine", "sources/trees/oak/leaf": "mine", "sources/trees/cafe/menu": "mine"}
	upstream.Write(t, store, foreign)
	if _, damaged, _ := fetcher.Verify(t.Context()); len(damaged) != 1 {
		t.Fatalf("damaged: %v", damaged)
	}
	for name := range foreign {
		if _, err := os.Stat(filepath.Join(store, name)); err != nil {
			t.Error(err)
		}
	}
	wantTree(t, newFetcher(t, fetch.Options{StoreDir: store, Offline: true}), spec, "f", "x")
}
