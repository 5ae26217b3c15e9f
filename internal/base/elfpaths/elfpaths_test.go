//go:build linux

package elfpaths

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/test/testenv"
)

const (
	oldFolder = "/an-old-folder"
	program   = "#include \"part.h\"\nint total(struct pair *p) { return first(p) + p->second; }\n"
)

// compile returns the object of a source whose folder the debug information calls folder.
func compile(t testing.TB, command, source, folder string) []byte {
	dir, words := t.TempDir(), strings.Fields(command)
	must(t, os.Mkdir(dir+"/include", 0o777))
	must(t, os.WriteFile(dir+"/include/part.h", []byte("struct pair { int first, second; };\nstatic int first(struct pair *p) { return p->first; }\n"), 0o666))
	must(t, os.WriteFile(dir+"/a.c", []byte(source), 0o666))
	cmd := exec.Command(testenv.Need(t, words[0]), append(words[1:], "-fdebug-prefix-map="+dir+"="+folder, "-I"+dir+"/include", "-c", dir+"/a.c")...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	object, err := os.ReadFile(dir + "/a.o")
	must(t, err)
	return object
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// describe lists an object's code, and the texts and lines of its debug information, as the standard library reads them.
func describe(t *testing.T, object []byte) string {
	file, err := elf.NewFile(bytes.NewReader(object))
	must(t, err)
	var text strings.Builder
	code, err := file.Section(".text").Data()
	must(t, err)
	fmt.Fprintf(&text, "%x\n", code)
	data, err := file.DWARF()
	must(t, err)
	for entries := data.Reader(); ; {
		entry, err := entries.Next()
		must(t, err)
		if entry == nil {
			return text.String()
		}
		for _, field := range entry.Field {
			if value, ok := field.Val.(string); ok {
				fmt.Fprintln(&text, entry.Tag, field.Attr, value)
			}
		}
		if entry.Tag != dwarf.TagCompileUnit {
			continue
		}
		lines, err := data.LineReader(entry)
		must(t, err)
		var row dwarf.LineEntry
		for err = lines.Next(&row); !errors.Is(err, io.EOF); err = lines.Next(&row) {
			must(t, err)
			fmt.Fprintln(&text, row.Address, row.File.Name, row.Line)
		}
	}
}

func TestRewriteGivesWhatTheCompilerWould(t *testing.T) {
	commands := []string{"cc -g", "cc -g3 -O2", "cc -gdwarf-4", "cc -gdwarf-2", "clang -gdwarf-4 -gdwarf64 -target x86_64-linux"}
	// Package dwarf cannot read Clang's DWARF 5 for these big-endian machines.
	commands = append(commands, "clang -gdwarf-4 -target powerpc64-linux", "clang -gdwarf-4 -target s390x-linux")
	for _, machine := range []string{"x86_64", "i386", "aarch64", "armv7"} {
		commands = append(commands, "clang -gdwarf-4 -target "+machine+"-linux", "clang -gdwarf-5 -target "+machine+"-linux")
	}
	for _, command := range commands {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			object := compile(t, command, program, oldFolder)
			original := slices.Clone(object)
			for _, folder := range []string{"/s", "/the same size!", strings.Repeat("/löng", 60)} {
				rewritten, err := Rewrite(object, []Replacement{{oldFolder, folder}})
				must(t, err)
				got, want := describe(t, rewritten), describe(t, compile(t, command, program, folder))
				if got != want || !strings.Contains(got, folder+"/a.c") || bytes.Contains(rewritten, []byte(oldFolder)) {
					t.Errorf("got\n%swant\n%s", got, want)
				}
			}
			if !bytes.Equal(object, original) {
				t.Error("the argument was changed")
			}
		})
	}
}

func TestMoreSectionsThanTheHeaderCounts(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for i := range int(elf.SHN_LORESERVE) {
		fmt.Fprintf(&source, "__asm__(\".pushsection .s%d; .popsection\");\n", i)
	}
	source.WriteString(program)
	object := compile(t, "cc -g", source.String(), oldFolder)
	rewritten, err := Rewrite(object, []Replacement{{oldFolder, "/new"}})
	must(t, err)
	if got, want := describe(t, rewritten), strings.ReplaceAll(describe(t, object), oldFolder, "/new"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ command, source, reason string }{
		{"cc -g", `const char *text = "` + oldFolder + `";`, "outside the paths"},
		{"cc -g -gz", program + strings.Repeat("int a_long_name_that_compresses_well_a_long_name_that_compresses_well;", 2), "compressed"},
		{"gcc -g -flto", program, "intermediate code"},
		{"cc -g -gsplit-dwarf", program, "split"},
		{"clang -g -target arm64-apple-macos12", program, "not an ELF file"},
		{"clang -g -fintegrated-as -target sparc64-linux", program, "not known"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			_, err := Rewrite(compile(t, c.command, c.source, oldFolder), []Replacement{{oldFolder, "/new"}})
			if err == nil || !strings.Contains(err.Error(), c.reason) {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func samples(t testing.TB) [][]byte {
	return [][]byte{compile(t, "cc -g", program, oldFolder), compile(t, "cc -gdwarf-4", program, oldFolder)}
}

// checkAnyInput requires that Rewrite returns, and that no old text is left in what it accepts.
func checkAnyInput(t *testing.T, object []byte) {
	rewritten, err := Rewrite(object, []Replacement{{oldFolder, "/new"}, {"include", "a/longer/name"}})
	if err == nil && bytes.Contains(rewritten, []byte(oldFolder)) {
		t.Error("the old folder is still there")
	}
}

func TestDamagedObjects(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, object := range samples(t) {
		for size := range object {
			checkAnyInput(t, object[:size:size])
		}
		for range 20000 {
			damaged := slices.Clone(object)
			for range 1 + random.IntN(4) {
				damaged[random.IntN(len(damaged))] = []byte{0, 1, 0xff, byte(random.Uint32())}[random.IntN(4)]
			}
			checkAnyInput(t, damaged)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	for _, object := range samples(f) {
		f.Add(object)
	}
	f.Fuzz(checkAnyInput)
}
