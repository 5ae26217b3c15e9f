package orchestrator

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/observe"
	"ortbuild/orchestrator/internal/generate/graphviz"
)

const compileDatabase = "compile_commands.json"

// LinkCompileDatabase makes the folder's database the one that tools find from the sources. It replaces a link, but no file.
func (f *Folder) LinkCompileDatabase() error {
	source := f.config.SourceDir
	if filetree.Same(source, f.Dir()) {
		return nil
	}
	link := path.Join(source, compileDatabase)
	info, err := os.Lstat(link)
	if err == nil && info.Mode()&fs.ModeSymlink == 0 {
		return diag.Errorf(nil, "%s is no link, and stays as it is", link).WithHint("remove it, or give clangd --compile-commands-dir=%s", f.Dir())
	}
	_ = os.Remove(link) // if it stays, the next call says so
	target := path.Join(cmpath.Between(observe.ResolveLinks(source), observe.ResolveLinks(f.Dir())), compileDatabase)
	if err := os.Symlink(filepath.FromSlash(target), link); err != nil {
		return diag.Errorf(nil, "cannot link the compilation database: %w", err).WithHint("give clangd --compile-commands-dir=%s", f.Dir())
	}
	inform(f.events, "linked %s to %s", link, target)
	return nil
}

// drawGraph answers --graphviz, with the options of the build folder or else of the source folder.
func (e *evaluation) drawGraph(ctx context.Context) error {
	if e.config.CMake == nil || e.config.CMake.Graphviz == "" {
		return nil
	}
	var options map[string]string
	for _, dir := range []string{e.Dir(), e.config.SourceDir} {
		script := path.Join(dir, graphviz.OptionsFile)
		if _, err := os.Stat(script); err != nil {
			continue
		}
		var err error
		if options, err = e.session.runGenerated(ctx, script, nil, e.env); err != nil {
			return err
		}
		break
	}
	return graphviz.Write(e.config.CMake.Graphviz, e.planner.Project, options)
}
