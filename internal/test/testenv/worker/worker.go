// Package worker runs a real server of the Remote Execution API for tests and
// benchmarks: Bazel's reference worker, compiled from Debian's source package.
//
// As shipped it listens on every interface, and it runs any command for anyone.
// So its source is changed to listen on loopback alone, and it is not started
// unless that change took.
package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
)

// Where the packages bazel-bootstrap and bazel-bootstrap-source put what it needs.
const (
	jar     = "/usr/share/bazel/A-server.jar"
	sources = "/usr/src/bazel-bootstrap/src/tools/remote/src/main/java"
)

// Needs names what Installed looks for.
const Needs = "a JDK and Debian's bazel-bootstrap and bazel-bootstrap-source"

// Installed reports whether this machine can run the server.
func Installed() bool {
	_, noJar := os.Stat(jar)
	_, noSources := os.Stat(sources)
	_, noCompiler := exec.LookPath("javac")
	return errors.Join(noJar, noSources, noCompiler) == nil
}

// Server is one that is running.
type Server struct {
	URL     string
	Storage string // the folder of its blobs and results
	Work    string // the folder below which its actions run

	kill  context.CancelFunc
	ended chan struct{}
}

// Start starts a server that keeps its files in dir, and runs so many actions at once.
func Start(ctx context.Context, dir string, jobs int) (*Server, error) {
	classes, err := compile(ctx)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	s := &Server{URL: "grpc://" + address.String(), Storage: filepath.Join(dir, "cas"), Work: filepath.Join(dir, "work"), ended: make(chan struct{})}
	if err := errors.Join(os.MkdirAll(s.Storage, 0o777), os.MkdirAll(s.Work, 0o777)); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	ctx, s.kill = context.WithCancel(ctx)
	go func() {
		defer close(s.ended)
		defer log.Close()
		_, err := proc.Run(ctx, proc.Spec{Stdout: log, Stderr: log, Args: []string{
			"java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", classes + ":" + jar, "com.google.devtools.build.remote.worker.RemoteWorker",
			fmt.Sprint("--listen_port=", address.Port), "--cas_path=" + s.Storage, "--work_path=" + s.Work, fmt.Sprint("--jobs=", jobs),
		}})
		fmt.Fprintln(log, "ended:", err)
	}()
	for {
		if connection, err := net.Dial("tcp", address.String()); err == nil {
			return s, connection.Close()
		}
		select {
		case <-s.ended:
			text, _ := os.ReadFile(log.Name())
			return nil, fmt.Errorf("the server did not start:\n%s", text)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Kill ends the server and its actions, and returns when they are gone.
func (s *Server) Kill() {
	s.kill()
	<-s.ended
}

// compile returns a folder of the server's classes, which it keeps for the next time.
func compile(ctx context.Context) (string, error) {
	texts, err := loopbackSources()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	classes := filepath.Join(cache, "ortbuild-toolchains", "worker-"+digest.Strings(fmt.Sprint(texts)).String()[:16])
	if _, err := os.Stat(classes); err == nil {
		return classes, nil
	}
	if err := os.MkdirAll(filepath.Dir(classes), 0o777); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(classes), "compiling")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	javac := exec.CommandContext(ctx, "javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-cp", jar, "-d", ".")
	javac.Dir = scratch
	for name, text := range texts {
		if err := os.WriteFile(filepath.Join(scratch, name), []byte(text), 0o666); err != nil {
			return "", err
		}
		javac.Args = append(javac.Args, name)
	}
	if output, err := javac.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compiling the server: %w\n%s", err, output)
	}
	if err := os.Rename(scratch, classes); err != nil && !errors.Is(err, fs.ErrExist) { // another process may have been quicker
		return "", err
	}
	return classes, nil
}

// loopbackSources returns the server's files by name, with both of its listeners bound to loopback.
func loopbackSources() (map[string]string, error) {
	texts := map[string]string{}
	err := filepath.WalkDir(sources, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".java" {
			return err
		}
		text, err := os.ReadFile(path)
		texts[entry.Name()] = string(text)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("the server needs %s: %w", Needs, err)
	}
	const main = "RemoteWorker.java"
	texts[main] = strings.NewReplacer(
		"NettyServerBuilder.forPort(workerOptions.listenPort)", `NettyServerBuilder.forAddress(new java.net.InetSocketAddress("127.0.0.1", workerOptions.listenPort))`,
		"b.bind(remoteWorkerOptions.httpListenPort)", `b.bind("127.0.0.1", remoteWorkerOptions.httpListenPort)`,
	).Replace(texts[main])
	if strings.Count(texts[main], `"127.0.0.1"`) != 2 {
		return nil, errors.New("this version of " + main + " cannot be bound to loopback, so it is not started")
	}
	return texts, nil
}
