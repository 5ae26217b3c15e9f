package orchestrator

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/test/testenv"
)

// BenchmarkRememberedChecks configures a project of twenty checks in a new session, with all answers in the store.
func BenchmarkRememberedChecks(b *testing.B) {
	testenv.Need(b, "cc")
	source := filepath.ToSlash(b.TempDir())
	text := "cmake_minimum_required(VERSION 3.25)\nproject(checks C CXX)\ninclude(CheckSymbolExists)\n"
	for i := range 20 {
		text += fmt.Sprintf("check_symbol_exists(%s stdio.h HAVE_%d)\n", []string{"puts", fmt.Sprint("absent", i)}[i%2], i)
	}
	if err := os.WriteFile(source+"/CMakeLists.txt", []byte(text), 0o644); err != nil {
		b.Fatal(err)
	}
	program, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	settings := request.Settings{WorkDir: source, Env: os.Environ(), Program: program, CacheDir: filepath.ToSlash(b.TempDir())}
	configure := func() {
		session := NewSession(settings, event.Discard)
		defer session.Close()
		folder, err := session.Configure(b.Context(), request.Configuration{SourceDir: source, Fresh: true})
		if err != nil {
			b.Fatal(err)
		}
		folder.Close()
	}
	configure()
	for b.Loop() {
		configure()
	}
}
