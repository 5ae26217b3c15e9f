package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// tree is a project to measure on. It is never built in place.
type tree struct {
	name      string
	dir       string
	sources   int // 0 unless it is generated
	inFortran bool
	edited    string // relative to dir
	defines   []string
	switches  []string // for the matrix row
	origin    *origin  // of its dependencies; nil unless it is the fetchTree
}

func (t tree) huge() bool { return t.sources >= 10000 }

func obtainTree(ctx context.Context, name, dir, edited string, defines []string) (t tree, err error) {
	if name == fetchTree {
		return serveDependencies(ctx, dir)
	}
	if name == fortranTree {
		t = tree{name: "200 Fortran modules", dir: dir, inFortran: true, defines: append([]string{"-DCMAKE_BUILD_TYPE=Release"}, defines...)}
		return t, generateFortran(dir, 200)
	}
	if count, notNumber := strconv.Atoi(name); notNumber == nil && count > 0 {
		t = tree{name: humanize.Comma(int64(count)) + " sources", dir: dir, sources: count, edited: "lib0/src/s0.c", defines: defines}
		return t, generate(dir, count)
	}
	t = tree{name: filepath.Base(name), edited: edited, defines: defines}
	if pkg, debian := strings.CutPrefix(name, "apt:"); debian {
		t.name, t.defines = pkg, append([]string{"-DCMAKE_BUILD_TYPE=Release"}, defines...)
		t.dir, err = fetchPackage(ctx, pkg, dir)
	} else {
		t.dir, err = filepath.Abs(name)
	}
	if err != nil || t.edited != "" {
		return t, err
	}
	sources, _ := filepath.Glob(filepath.Join(t.dir, "src", "*.c*"))
	if len(sources) == 0 {
		return t, fmt.Errorf("%s has no src/*.c*; name a source with -edit", t.name)
	}
	t.edited, err = filepath.Rel(t.dir, sources[0])
	return t, err
}

func fetchPackage(ctx context.Context, name, dir string) (string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	fetch := exec.CommandContext(ctx, "apt-get", "source", "-qq", name)
	fetch.Dir = dir
	if output, err := fetch.CombinedOutput(); err != nil {
		return "", fmt.Errorf("apt-get source %s: %w (it needs deb-src lines and dpkg-dev)\n%s", name, err, output)
	}
	lists, _ := filepath.Glob(filepath.Join(dir, "*", "CMakeLists.txt"))
	if len(lists) == 0 {
		return "", fmt.Errorf("the package %s has no CMakeLists.txt", name)
	}
	return filepath.Dir(lists[0]), nil
}

// generate writes a program made of static libraries of a hundred C sources.
// Each source includes its library's header, those of the libraries below it,
// and two private ones, and is as cheap to compile as a source can be, so that
// the build tool's own work shows. Every object reaches the link.
func generate(dir string, sources int) (err error) {
	const perLibrary, privateHeaders = 100, 10
	write := func(name, format string, args ...any) {
		file := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, fmt.Appendf(nil, format, args...), 0o666))
	}
	var subdirectories, libraries, includes, calls string
	for l := 0; l*perLibrary < sources && err == nil; l++ {
		lib, count := fmt.Sprint("lib", l), min(perLibrary, sources-l*perLibrary)
		below, link := "", ""
		if l > 0 {
			below = fmt.Sprintf("#include <lib%d/api.h>\n", (l-1)/4)
			link = fmt.Sprintf("target_link_libraries(%s PUBLIC lib%d)\n", lib, (l-1)/4)
		}
		write(lib+"/include/"+lib+"/api.h", "#pragma once\n%sint %s_0(void);\n", below, lib)
		for h := range privateHeaders {
			write(fmt.Sprintf("%s/src/detail%d.h", lib, h), "#pragma once\n#define DETAIL%d %d\n", h, h)
		}
		var list string
		for i := range count {
			next, first, second := fmt.Sprintf("%s_%d", lib, (i+1)%count), i%privateHeaders, i/privateHeaders%privateHeaders
			write(fmt.Sprintf("%s/src/s%d.c", lib, i),
				"#include <%s/api.h>\n#include \"detail%d.h\"\n#include \"detail%d.h\"\nint %s(void);\nint %s_%d(void) { return LEVEL > DETAIL%d ? %s() : 0; }\n",
				lib, first, second, next, lib, i, first, next)
			list += fmt.Sprintf("  src/s%d.c\n", i)
		}
		write(lib+"/CMakeLists.txt", "add_library(%[1]s STATIC\n%[2]s)\ntarget_include_directories(%[1]s PUBLIC include)\n"+
			"target_compile_definitions(%[1]s PRIVATE LEVEL=%[3]d)\n%[4]s", lib, list, privateHeaders+l, link)
		subdirectories += "add_subdirectory(" + lib + ")\n"
		libraries += " " + lib
		includes += "#include <" + lib + "/api.h>\n"
		calls += " + " + lib + "_0()"
	}
	write("main.c", "%sint main(int count, char **words) { return count > 100 ? 0%s : 0; }\n", includes, calls)
	write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(generated C)\n%sadd_executable(app main.c)\ntarget_link_libraries(app PRIVATE%s)\n",
		subdirectories, libraries)
	return err
}
