package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"ortbuild/internal/api/report"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/store"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/orchestrator/internal/build/graphfile"
	"ortbuild/orchestrator/internal/configure/probe"
)

// ExportCache writes to one file what the store holds for this folder's build
// and those nested in it: results, their lists of headers, and probes.
func (f *Folder) ExportCache(ctx context.Context, file string) (report.Bundle, error) {
	selection, err := f.usedEntries(ctx)
	if err != nil {
		return report.Bundle{}, err
	}
	if len(selection.Results) == 0 {
		return report.Bundle{}, diag.Errorf(nil, "nothing has been built in %s", f.Dir()).WithHint("build first, with the same flags")
	}
	var stats store.Stats
	err = filetree.ReplaceWith(file, func(temporary string) error {
		to, err := os.Create(temporary)
		if err != nil {
			return err
		}
		stats, err = f.session.store.Export(ctx, to, selection)
		return errors.Join(err, to.Close())
	})
	if err != nil {
		return report.Bundle{}, fmt.Errorf("cannot write %s: %w", file, err)
	}
	return bundleOf(stats), nil
}

func (f *Folder) usedEntries(ctx context.Context) (store.Selection, error) {
	probes := map[digest.Digest][]byte{}
	selection := store.Selection{Records: map[string]map[digest.Digest][]byte{probe.PortableKind: probes}}
	err := filepath.WalkDir(f.Dir()+"/", func(name string, entry fs.DirEntry, _ error) error {
		name = filepath.ToSlash(name)
		dir := path.Dir(name)
		if entry == nil || !entry.IsDir() || name != path.Dir(stateFile(dir)) {
			return ctx.Err()
		}
		request := f.buildRequest(nil)
		request.BuildDir, request.Graph = dir, nil
		results, manifests, err := engine.Used(ctx, request)
		if err != nil && !errors.Is(err, graphfile.ErrMissing) {
			return err
		}
		selection.Results = slices.Concat(selection.Results, results, manifests)
		maps.Copy(probes, f.session.probes.Export(dir))
		return fs.SkipDir
	})
	return selection, err
}

// ImportCache adds to the store what ExportCache wrote.
func (s *Session) ImportCache(ctx context.Context, file string) (report.Bundle, error) {
	from, err := os.Open(file)
	if err != nil {
		return report.Bundle{}, fmt.Errorf("cannot import: %w", err)
	}
	defer from.Close()
	stats, err := s.store.Import(ctx, from, engine.MergeManifests)
	if err != nil {
		return report.Bundle{}, diag.Errorf(nil, "cannot import %s: %w", file, err).WithHint("builds work without it; export it again")
	}
	return bundleOf(stats), s.store.Tidy(ctx)
}

func bundleOf(stats store.Stats) report.Bundle {
	return report.Bundle{Results: stats.Results.Count, Probes: stats.Records.Count, Bytes: stats.Blobs.Bytes}
}
