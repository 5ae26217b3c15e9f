package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"ortbuild/internal/base/digest"
)

func TestLargeContentIsCopiedWholeOrNotAtAll(t *testing.T) {
	data := make([]byte, 3*largeChunk+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{0, largeChunk - 1, largeChunk, largeChunk + 1, 2 * largeChunk, len(data)} {
		s, content := Open(t.TempDir()), data[:size]
		blob, err := s.PutReader(iotest.HalfReader(bytes.NewReader(content)))
		var back bytes.Buffer
		if err = errors.Join(err, s.WriteTo(&back, blob.Digest)); err != nil || blob != (Blob{digest.Bytes(content), int64(size)}) || !bytes.Equal(back.Bytes(), content) {
			t.Errorf("%d bytes: stored as %v, and %d came back: %v", size, blob, back.Len(), err)
		}
		if _, err := s.PutReader(io.MultiReader(bytes.NewReader(content), iotest.ErrReader(io.ErrUnexpectedEOF))); err == nil {
			t.Errorf("%d bytes that were cut short were stored", size)
		}
	}
}

// On Btrfs, XFS and APFS the copy is a clone. TMPDIR chooses the file system.
func TestALargeCopyIsAFileOfItsOwnAndIsChecked(t *testing.T) {
	s, out := Open(t.TempDir()), filepath.Join(t.TempDir(), "new/out")
	data := bytes.Repeat([]byte("large"), worthCloning)
	blob, err := s.Put(data)
	must(t, err)
	stored, longAgo := s.path(blobArea, blob.Digest), time.Now().Add(-2*useResolution)
	must(t, os.Chtimes(stored, longAgo, longAgo))
	damage := func(path string) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(t, err)
		_, err = file.WriteAt([]byte("x"), worthCloning)
		must(t, errors.Join(err, file.Close()))
	}
	for range 2 { // the damage to the first copy must not reach the second
		_, err := s.CopyOut(blob, out, 0o777)
		must(t, err)
		if got, _ := os.ReadFile(out); !bytes.Equal(got, data) {
			t.Fatal("the copy differs")
		}
		for _, path := range []string{out, stored} {
			info, err := os.Stat(path)
			must(t, err)
			if time.Since(info.ModTime()) > useResolution || runtime.GOOS != "windows" && (info.Mode()&0o100 != 0) != (path == out) {
				t.Errorf("%s has the time %v and the mode %v", path, info.ModTime(), info.Mode())
			}
		}
		damage(out)
	}
	damage(stored)
	_, err = s.CopyOut(blob, out, 0o666)
	if _, left := os.Stat(out); !errors.Is(err, ErrMiss) || left == nil || s.Has(blob) {
		t.Errorf("a damaged blob gave %v; the copy: %v; still stored: %v", err, left, s.Has(blob))
	}
}

func TestACopyRunsAtOnceWhileOtherProgramsStart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the program is a shell script")
	}
	s, dir := Open(t.TempDir()), t.TempDir()
	blob, err := s.Put([]byte("#!/bin/sh\n"))
	must(t, err)
	var users sync.WaitGroup
	for user := range 16 {
		users.Go(func() {
			for round := range 25 {
				program := fmt.Sprintf("%s/%d-%d", dir, user, round)
				_, err := s.CopyOut(blob, program, 0o777)
				if err = errors.Join(err, exec.Command(program).Run()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	users.Wait()
}
