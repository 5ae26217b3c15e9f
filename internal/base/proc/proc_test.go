//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func shell(script string) Spec { return Spec{Args: []string{"sh", "-c", script}} }

func TestExits(t *testing.T) {
	if exit, err := Run(t.Context(), shell("exit 3")); err != nil || exit.Code != 3 || exit.PeakMemory < 100<<10 {
		t.Errorf("%+v, %v", exit, err)
	}
	if exit, err := Run(t.Context(), shell("kill -9 $$")); err != nil || exit.Code != -1 || exit.Signal != Killed {
		t.Errorf("%+v, %v", exit, err)
	}
}

func TestProgramIsFoundOnTheSpecsPath(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/only-here", []byte("exit 4\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	if exit, err := Run(t.Context(), Spec{Args: []string{"only-here"}, Env: []string{"PATH=/nowhere", "PATH=" + dir}}); exit.Code != 4 {
		t.Errorf("%+v, %v", exit, err)
	}
	if _, err := Run(t.Context(), Spec{Args: []string{"sh"}, Env: []string{"PATH=" + dir}}); !errors.Is(err, exec.ErrNotFound) {
		t.Error(err)
	}
}

func TestPipeline(t *testing.T) {
	var output strings.Builder
	last := shell("head -n 2; exit 5")
	last.Stdout = &output
	exits, err := Pipeline(t.Context(), []Spec{shell("yes"), shell("tr y n"), last})
	if err != nil || output.String() != "n\nn\n" || exits[2].Code != 5 {
		t.Fatalf("%q, %+v, %v", output.String(), exits, err)
	}
	if _, err := Pipeline(t.Context(), []Spec{shell("yes"), {Args: []string{"no-such-program"}}}); !errors.Is(err, exec.ErrNotFound) {
		t.Fatal(err)
	}
}

// The pipe reaches its end only when every process that holds it is gone.
func TestCancelEndsGrandchildrenThatIgnoreTheRequest(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = reader.Read(make([]byte, 6))
		cancel()
	}()
	spec := shell("(trap '' TERM; echo ready; sleep 20; echo survived) & wait")
	spec.Stdout = writer
	if _, err := Run(ctx, spec); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	writer.Close()
	if rest, _ := io.ReadAll(reader); len(rest) > 0 {
		t.Fatalf("read %q", rest)
	}
}
