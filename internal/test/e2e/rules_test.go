package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests hold the rules of docs/architecture.md, by reading the product's own source.

type sourceFile struct {
	name   string
	text   string
	syntax *ast.File
	places *token.FileSet
}

func (f sourceFile) at(node ast.Node) token.Position { return f.places.Position(node.Pos()) }

// productFiles parses the Go files below some folders, without tests and what only serves them.
func productFiles(t *testing.T, folders ...string) (files []sourceFile) {
	places := token.NewFileSet()
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(name string, _ fs.DirEntry, err error) error {
			name = filepath.ToSlash(name)
			if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || within(name, "internal/test") {
				return err
			}
			text, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			syntax, err := parser.ParseFile(places, name, text, parser.SkipObjectResolution)
			files = append(files, sourceFile{name, string(text), syntax, places})
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(files) == 0 {
		t.Fatalf("no files in %v", folders)
	}
	return files
}

func wholeProduct(t *testing.T) []sourceFile {
	return productFiles(t, "orchestrator", "internal", "fetch", "toolchain", "platforms")
}

func forbid(t *testing.T, files []sourceFile, pattern, why string) {
	t.Helper()
	expression := regexp.MustCompile(pattern)
	for _, f := range files {
		for i, line := range strings.Split(f.text, "\n") {
			if found := expression.FindString(line); found != "" {
				t.Errorf("%s:%d: %q, but %s", f.name, i+1, found, why)
			}
		}
	}
}

func TestEngineNamesNoCompiler(t *testing.T) {
	forbid(t, productFiles(t, "orchestrator/internal/build/engine"),
		`(?i:cmake|gcc|clang|nvcc|cuda|msvc|\bcxx|c\+\+|compiler|linker|preprocess|ptx|notfound"|\.gch)|action\.(Compile|Link|Archive)|\.Tool\.|"ortbuild/toolchain`,
		"the engine knows programs only through package actor")
}

// A file's time and inode are what a second, differing answer would have to rest on.
func TestOnlyObserveDecidesWhatStillHolds(t *testing.T) {
	files := productFiles(t, "orchestrator/internal/build", "orchestrator/internal/generate",
		"orchestrator/internal/configure/probe", "orchestrator/internal/deliver/testrun", "toolchain/inputs")
	files = append(files, slices.DeleteFunc(productFiles(t, "orchestrator"), func(f sourceFile) bool {
		return !strings.HasSuffix(f.name, "/staleness.go") && !strings.HasSuffix(f.name, "/host/record.go")
	})...)
	forbid(t, files, `\.ModTime\(\)|\.Modified\b|\.Inode\b|quickio\.Stamp`, "only package observe judges a file by its stamp")
}

func TestNoCodeNamesAProject(t *testing.T) {
	files := slices.DeleteFunc(wholeProduct(t), func(f sourceFile) bool { return within(f.name, "internal/cli") }) // whose help has examples
	forbid(t, files, `(?i:onnxruntime|pytorch|mindspore|sentencepiece)|OCOS_`, "what is particular to a project belongs in its profile")
}

func TestRenamesWaitForAScanner(t *testing.T) {
	files := slices.DeleteFunc(wholeProduct(t), func(f sourceFile) bool { return within(f.name, "internal/base/filetree") })
	forbid(t, files, `\bos\.Rename\(`, "on Windows a scanner may hold the file, and only filetree.Rename waits for it")
}

func TestNoGlobalState(t *testing.T) {
	files := wholeProduct(t)
	forbid(t, files, `os\.(Setenv|Unsetenv|Chdir|Clearenv)\(`, "many configurations share one process")
	globals := map[string][]string{}
	for _, f := range files {
		for _, declaration := range f.syntax.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok && group.Tok == token.VAR {
				for _, spec := range group.Specs {
					for _, name := range spec.(*ast.ValueSpec).Names {
						globals[path.Dir(f.name)] = append(globals[path.Dir(f.name)], name.Name)
					}
				}
			}
		}
	}
	for _, f := range files {
		for _, declaration := range f.syntax.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || function.Name.Name == "init" {
				continue
			}
			locals := localNames(function)
			for _, target := range assignedIn(function) {
				if name := rootOf(target); name != "_" && !locals[name] && slices.Contains(globals[path.Dir(f.name)], name) {
					t.Errorf("%s: %s is changed, but is shared by all configurations", f.at(target), name)
				}
			}
		}
	}
}

func localNames(function *ast.FuncDecl) map[string]bool {
	names := map[string]bool{}
	ast.Inspect(function, func(node ast.Node) bool {
		var declared []*ast.Ident
		switch node := node.(type) {
		case *ast.Field:
			declared = node.Names
		case *ast.ValueSpec:
			declared = node.Names
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				names[rootOf(target)] = names[rootOf(target)] || node.Tok == token.DEFINE
			}
		case *ast.RangeStmt:
			names[rootOf(node.Key)], names[rootOf(node.Value)] = true, true
		}
		for _, name := range declared {
			names[name.Name] = true
		}
		return true
	})
	return names
}

func assignedIn(function *ast.FuncDecl) (targets []ast.Expr) {
	ast.Inspect(function, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.CallExpr: // a table that is filled once is as good as a constant
			method, isMethod := node.Fun.(*ast.SelectorExpr)
			return !isMethod || method.Sel.Name != "Do" || rootOf(method.X) == "parallel"
		case *ast.AssignStmt:
			targets = append(targets, node.Lhs...)
		case *ast.IncDecStmt:
			targets = append(targets, node.X)
		}
		return true
	})
	return targets
}

// rootOf returns the variable that an expression such as a.b[c] starts from, or "".
func rootOf(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return rootOf(e.X)
	case *ast.IndexExpr:
		return rootOf(e.X)
	case *ast.IndexListExpr:
		return rootOf(e.X)
	case *ast.StarExpr:
		return rootOf(e.X)
	}
	return ""
}

func TestFilesAndTypesStaySmall(t *testing.T) {
	const maxLines, maxMethods = 600, 80
	methods := map[string]int{}
	for _, f := range wholeProduct(t) {
		if lines := strings.Count(f.text, "\n"); lines > maxLines {
			t.Errorf("%s has %d lines", f.name, lines)
		}
		for _, declaration := range f.syntax.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && function.Recv != nil {
				methods[path.Dir(f.name)+"."+rootOf(function.Recv.List[0].Type)]++
			}
		}
	}
	for name, count := range methods {
		if count > maxMethods {
			t.Errorf("%s has %d methods", name, count)
		}
	}
}
