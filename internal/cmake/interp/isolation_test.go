package interp_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Whatever the interpreter learnt past its Host would be missing from the record of the configuration's inputs.
func TestOnlyTheHostReachesTheWorld(t *testing.T) {
	// Of these packages only the names listed may be used.
	allowed := map[string]string{
		"os": "PathListSeparator LinkError", "os/exec": "ErrNotFound", "os/user": "", "net": "", "net/http": "",
		"math/rand": "", "math/rand/v2": "", "crypto/rand": "", "golang.org/x/sys/cpu": "", "golang.org/x/sys/unix": "",
		"runtime": "GOOS GOARCH GC", "ortbuild/internal/base/quickio": "", "ortbuild/internal/base/filetree": "", "ortbuild/internal/observe": "Entry",
	}
	forbidden := map[string]string{
		"time": "Now Since Until Sleep After", "path/filepath": "Abs EvalSymlinks Glob Walk WalkDir", "ortbuild/platforms": "Host",
		"ortbuild/internal/base/proc": "Run Pipeline LookPath", "ortbuild/internal/base/digest": "File",
	}
	err := filepath.WalkDir("..", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "tool" { // cmake -E is a program of its own
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			return err
		}
		imports := map[string]string{}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imports[path.Base(strings.TrimSuffix(imported, "/v2"))] = imported
		}
		for node := range ast.Preorder(file) {
			use, _ := node.(*ast.SelectorExpr)
			if use == nil {
				continue
			}
			if left, ok := use.X.(*ast.Ident); ok {
				imported := imports[left.Name]
				only, isRestricted := allowed[imported]
				if isRestricted && !slices.Contains(strings.Fields(only), use.Sel.Name) || slices.Contains(strings.Fields(forbidden[imported]), use.Sel.Name) {
					t.Errorf("%s uses %s.%s, and should ask the Host", positions.Position(use.Pos()), left.Name, use.Sel.Name)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
