package modules

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"ortbuild/internal/test/testenv"
)

func TestUnchangedIsWhatThePreprocessorGives(t *testing.T) {
	compiler, random := testenv.Need(t, "gfortran"), rand.New(rand.NewPCG(1, 2))
	plain := []string{"\n", "\n\n", " ", "\t", "x = 1", "! it's", `"a`, "a // b", "*/", "&", "C", "linux", "unix", "include 'no'", "a_b", "%:", "$"}
	active := []string{"/*", "#if 0", "\\", "__LINE__", "_OPENMP", "NAME", "\r", "\n\n\n\n\n\n\n\n\n", "??="}
	taken := 0
	for round := range 80 {
		var text []byte
		for range 1 + random.IntN(30) {
			text = append(text, plain[random.IntN(len(plain))]...)
		}
		if round%4 == 0 {
			text = append(text, " "+active[round/4%len(active)]+" x"...)
		}
		text = append(text, '\n')
		file := filepath.ToSlash(filepath.Join(t.TempDir(), []string{"a.f", "a.F90"}[round%2]))
		args := []string{"-cpp", "-DNAME=1", "-O2", "-fopenmp", "-E", file}
		ours := Unchanged(file, text, args)
		if ours == nil {
			continue
		}
		taken++
		if err := os.WriteFile(file, text, 0o666); err != nil {
			t.Fatal(err)
		}
		theirs, err := exec.Command(compiler, args...).Output()
		if err != nil || !bytes.Equal(ours, theirs) {
			t.Errorf("for %q, gfortran gives %q (%v)", text, theirs, err)
		}
	}
	if taken < 30 {
		t.Errorf("only %d sources were spared the preprocessor", taken)
	}
}
