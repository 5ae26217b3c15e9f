package engine

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
	"ortbuild/internal/test/testenv"
	"ortbuild/toolchain/inputs"
)

// debugFiles returns the working folder and the files that an object's debug information names.
func (p *project) debugFiles(object string) []string {
	file, err := elf.Open(object)
	p.must(err)
	defer file.Close()
	data, err := file.DWARF()
	p.must(err)
	unit, err := data.Reader().Next()
	p.must(err)
	lines, err := data.LineReader(unit)
	p.must(err)
	dir := unit.Val(dwarf.AttrCompDir).(string)
	names := []string{dir}
	for _, f := range lines.Files() {
		if f == nil {
			continue
		}
		name := inputs.Absolute(dir, f.Name)
		if rest := strings.TrimPrefix(name, dir); strings.HasPrefix(rest, p.src+"/") {
			name = rest // for DWARF 5, package dwarf puts the folder before an absolute name too
		}
		names = append(names, name)
	}
	return names
}

func TestDebugInformationNamesTheRealFolders(t *testing.T) {
	for name, c := range map[string]struct {
		flags, hidden, out  string // hidden flags are a launcher's
		relocatable, shared bool
	}{
		"default":           {flags: "-g", shared: true},
		"dwarf 4":           {flags: "-gdwarf-4", shared: true},
		"macros":            {flags: "-g3", shared: true},
		"relocatable":       {flags: "-g", relocatable: true, shared: true},
		"in the source":     {flags: "-g", out: ".", shared: true},
		"around the source": {flags: "-g", out: "..", shared: true},
		"beside the source": {flags: "-g", out: "../s-build", shared: true},
		"compressed":        {flags: "-g -gz"},
		"compressed unseen": {flags: "-g", hidden: "-Wa,--compress-debug-sections"},
		"map of its own":    {flags: "-g -fdebug-prefix-map=/elsewhere=/x"},
	} {
		for _, compiler := range [][2]string{{"gcc", "GNU"}, {"clang", "Clang"}} {
			t.Run(name+"/"+compiler[0], func(t *testing.T) {
				t.Parallel()
				cache, program := store.Open(t.TempDir()), testenv.Need(t, compiler[0])
				for i := range 2 {
					p := checkout(t, cache)
					p.src += strings.Repeat("/longer", i) + "/s"
					p.out = p.path("out" + strings.Repeat("2", i))
					if c.out != "" {
						p.out = path.Join(p.src, c.out)
					}
					p.BuildDir, p.options.Relocatable = p.out, c.relocatable
					p.write("a.c", "#include <made.h>\nint f(void) { return made(); }\n")
					p.must(os.MkdirAll(p.out+"/gen", 0o777))
					p.must(os.WriteFile(p.out+"/gen/made.h", []byte("static int made(void) { return 1; }\n"), 0o666))
					p.write("launcher", "#!/bin/sh\nexec \"$@\" "+c.hidden+"\n")
					a := p.compile("a.c", c.flags+" -I"+p.out+"/gen")
					a.Tool.Path, a.Tool.ID = program, compiler[1]
					a.Commands[0].Args = append([]string{p.path("launcher"), program}, a.Commands[0].Args[1:]...)

					made := func(want string) []byte {
						p.build(want)
						names := p.debugFiles(a.Outputs[0])
						if names[0] != p.out || !slices.Contains(names, p.path("a.c")) || !slices.Contains(names, p.out+"/gen/made.h") {
							t.Fatalf("checkout %d names %q", i, names)
						}
						object, err := os.ReadFile(a.Outputs[0])
						p.must(err)
						p.build("")
						p.must(os.Remove(a.Outputs[0]))
						return object
					}
					first := "a.c.o"
					if c.shared && i == 1 {
						first = "(a.c.o)"
					}
					object, restored := made(first), made("(a.c.o)")
					p.VerifyHits = true
					if fresh := made("a.c.o"); !bytes.Equal(object, fresh) || !bytes.Equal(restored, fresh) {
						t.Errorf("in checkout %d the stored object is not the one that compiling gives", i)
					}
				}
			})
		}
	}
}

// The map of the build folder also takes a folder whose name only starts alike.
func TestFolderNamedLikeTheBuildFolder(t *testing.T) {
	first := newProject(t)
	second := checkout(t, first.Store)
	first.out = t.TempDir() + "/out"
	first.BuildDir = first.out
	header := first.out + "-deps/part.h"
	first.must(os.MkdirAll(path.Dir(header), 0o777))
	first.must(os.WriteFile(header, []byte("int part(void) { return 1; }\n"), 0o666))
	for _, p := range []*project{first, second} {
		p.write("a.c", "#include <part.h>\n")
		p.compile("a.c", "-g -I"+path.Dir(header))
		p.build("a.c.o")
		if names := p.debugFiles(p.out + "/a.c.o"); !slices.Contains(names, header) {
			t.Errorf("the object names %q", names)
		}
	}
}

func TestDamagedPortableObjectIsAMiss(t *testing.T) {
	p := newProject(t)
	p.write("a.c", "int v;\n")
	p.compile("a.c", "-g")
	p.build("a.c.o")
	object := p.read("out/a.c.o")
	results, _, err := Used(t.Context(), p.Request)
	p.must(err)
	result, _ := p.Store.GetResult(results[0])
	if result.Files[0].Digest == digest.Bytes([]byte(object)) {
		t.Fatal("the store holds the object with the real folders")
	}
	name := result.Files[0].Digest.String()
	p.must(os.WriteFile(path.Join(p.Store.Dir(), "v1/cas", name[:2], name), make([]byte, result.Files[0].Size), 0o666))
	p.must(os.Remove(p.path("out/a.c.o")))
	p.build("a.c.o")
	if p.read("out/a.c.o") != object {
		t.Error("the object changed")
	}
}
