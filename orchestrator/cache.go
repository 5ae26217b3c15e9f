package orchestrator

import (
	"context"

	"ortbuild/internal/api/report"
	"ortbuild/internal/store"
)

// CacheStats measures the store.
func (s *Session) CacheStats(ctx context.Context) (report.Cache, error) {
	stats, err := s.store.Stats(ctx)
	return report.Cache{
		Version: report.Version, Dir: s.store.Dir(), Limit: s.store.Limit, Bytes: stats.Bytes(),
		Blobs: usage(stats.Blobs), Results: usage(stats.Results), Records: usage(stats.Records), Sources: usage(stats.Sources),
	}, err
}

// CollectCache removes the least recently used entries of the store until it
// holds at most limit bytes; a negative limit means the store's own.
func (s *Session) CollectCache(ctx context.Context, limit int64) (removed, kept report.Usage, err error) {
	if limit < 0 {
		limit = s.store.Limit
	}
	gone, left, err := s.store.GC(ctx, limit)
	return usage(gone), usage(left), err
}

// VerifyCache reads the store's results, blobs and fetched sources, and removes and lists the damaged ones.
func (s *Session) VerifyCache(ctx context.Context) (checked int, damaged []string, err error) {
	if checked, damaged, err = s.store.Verify(ctx); err != nil {
		return checked, damaged, err
	}
	sources, changed, err := s.fetcher.Verify(ctx)
	return checked + sources, append(damaged, changed...), err
}

func usage(u store.Usage) report.Usage { return report.Usage(u) }
