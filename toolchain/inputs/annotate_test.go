package inputs

import (
	"runtime"
	"strings"
	"testing"

	"ortbuild/internal/api/action"
)

func TestAnnotate(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the expected flags are those for ELF")
	}
	const (
		maps   = "-fdebug-prefix-map=/s/=" + SourcePlaceholder + "/ -fdebug-prefix-map=/b=" + BuildPlaceholder + " "
		gnu    = maps + "-Xassembler " + uncompressed + " "
		macros = "-fmacro-prefix-map=/s/=./ -fmacro-prefix-map=/b=. "
		temps  = "--objdir-as-tempdir "
	)
	host := "-Xcompiler=" + strings.Join(strings.Fields(gnu), " -Xcompiler=") + " "
	for _, c := range []struct {
		id, flags, added    string
		relocatable, pinned bool
	}{
		{id: "GNU", flags: "-O2"},
		{id: "GNU", flags: "-g", added: gnu},
		{id: "GNU", flags: "-g -g0"},
		{id: "GNU", flags: "-g -fmacro-prefix-map=/s=.", added: gnu},
		{id: "GNU", flags: "-g --coverage", pinned: true},
		{id: "GNU", flags: "-g -gsplit-dwarf", pinned: true},
		{id: "GNU", flags: "-g -Wa,--compress-debug-sections", pinned: true},
		{id: "GNU", flags: "-g @flags", pinned: true},
		{id: "GNU", flags: "-g -Winvalid-pch", pinned: true},
		{id: "GNU", flags: "-O2", relocatable: true, added: macros},
		{id: "GNU", flags: "-g", relocatable: true, added: gnu + macros},
		{id: "GNU", flags: "-g -flto", relocatable: true, added: macros, pinned: true},
		{id: "Clang", flags: "-gdwarf-4", added: maps},
		{id: "Clang", flags: "-g -fdebug-prefix-map=/s=/mine", pinned: true},
		{id: "Clang", flags: "-g -grecord-command-line", pinned: true},
		{id: "Clang", flags: "-g --target=arm64-apple-macos12", pinned: true},
		{id: "NVIDIA", flags: "-gencode x", added: temps},
		{id: "NVIDIA", flags: "-Xcompiler=-Wall,-g", added: temps + host},
		{id: "NVIDIA", flags: "-g -G", added: temps, pinned: true},
		{id: "NVIDIA", flags: "-g --keep", pinned: true},
	} {
		a := sampleAction(action.Compile, action.Tool{ID: c.id, Language: "C"}, c.flags)
		Annotate(&action.Graph{SourceDir: "/s", BuildDir: "/b", Actions: []*action.Action{a}}, Options{Relocatable: c.relocatable})
		if got := strings.Join(a.Commands[0].Args[1:], " "); got != c.added+c.flags {
			t.Errorf("%s %s became %s", c.id, c.flags, got)
		}
		if pinned := Describe(a, &fakeWorld{}).NamesFolders; pinned != c.pinned {
			t.Errorf("%s %s: NamesFolders is %v", c.id, c.flags, pinned)
		}
		plain := strings.Join(withoutPlaceholders(a.Commands[0]).Args[1:], " ")
		if want := strings.NewReplacer(host, "", gnu, "", maps, "").Replace(c.added) + c.flags; plain != want {
			t.Errorf("%s %s is %s without placeholders", c.id, c.flags, plain)
		}
	}
}
