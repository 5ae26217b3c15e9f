package e2e

import (
	"os/exec"
	"strings"
	"testing"
)

// layers lists the packages from the top down, as docs/architecture.md does. An
// entry covers the packages below its folder too, unless a longer entry does.
var layers = [][]string{
	{"ortbuild", "ortbuild/internal/cli"},
	{"ortbuild/internal/cli/ui"},
	{"ortbuild/orchestrator"},
	{"ortbuild/orchestrator/internal/inspect"},
	{"ortbuild/orchestrator/internal/deliver"},
	{"ortbuild/orchestrator/internal/configure"},
	{"ortbuild/orchestrator/internal/generate"},
	{"ortbuild/orchestrator/internal/build"},
	{"ortbuild/internal/cmake/commands", "ortbuild/internal/cmake/modules", "ortbuild/internal/cmake/tool", "ortbuild/internal/cmake/stdlib"},
	{"ortbuild/internal/cmake/interp", "ortbuild/internal/cmake/genex"},
	{"ortbuild/fetch", "ortbuild/toolchain"},
	{"ortbuild/internal/actor"},
	{"ortbuild/internal/observe"},
	{"ortbuild/internal/cmake", "ortbuild/platforms", "ortbuild/internal/store"},
	{"ortbuild/internal/api"},
	{"ortbuild/internal/base"},
}

func layerOf(pkg string) (layer int) {
	longest := 0
	for i, entries := range layers {
		for _, entry := range entries {
			if within(pkg, entry) && len(entry) > longest {
				layer, longest = i, len(entry)
			}
		}
	}
	return layer
}

func within(pkg, folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") }

func TestImportsKeepToTheLayers(t *testing.T) {
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	soleImporters := map[string]string{
		"github.com/hashicorp/go-getter": "ortbuild/fetch",
		"google.golang.org/grpc":         "ortbuild/orchestrator/internal/build/remote",
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		pkg := fields[0]
		if !within(pkg, "ortbuild") {
			continue
		}
		if pkg != "ortbuild" && layerOf(pkg) == 0 && !within(pkg, "ortbuild/internal/cli") {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range fields[1:] {
			if within(imported, "ortbuild") && layerOf(imported) < layerOf(pkg) {
				t.Errorf("%s imports %s, from a layer above it", pkg, imported)
			}
			for library, owner := range soleImporters {
				if within(imported, library) && !within(pkg, owner) {
					t.Errorf("%s imports %s, which is for %s alone", pkg, imported, owner)
				}
			}
		}
	}
}
