package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
)

// sourceGrace protects fetched sources that a running build may be reading:
// unlike a blob's, their loss in mid-use would not be a mere miss.
const sourceGrace = 24 * time.Hour

// Usage counts entries and their bytes.
type Usage struct {
	Count int   `json:"count"`
	Bytes int64 `json:"bytes"`
}

func (u *Usage) add(size int64) { u.Count, u.Bytes = u.Count+1, u.Bytes+size }

// Stats is what a store holds.
type Stats struct{ Blobs, Results, Records, Sources Usage }

// Bytes returns the size of everything.
func (s Stats) Bytes() int64 {
	return s.Blobs.Bytes + s.Results.Bytes + s.Records.Bytes + s.Sources.Bytes
}

type entry struct {
	area, path string
	size       int64
	used       time.Time
}

// entries lists the given areas, all of which keep their entries two levels down.
func (s *Store) entries(ctx context.Context, areas ...string) ([]entry, error) {
	var all []entry
	for _, area := range areas {
		groups, err := os.ReadDir(filepath.Join(s.dir, area))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, group := range groups {
			folder := filepath.Join(s.dir, area, group.Name())
			members, _ := os.ReadDir(folder) // what is no folder, or has just gone, holds nothing
			for _, member := range members {
				info, err := member.Info()
				if err != nil || !isEntry(area, group.Name(), info) {
					continue
				}
				found := entry{area, filepath.Join(folder, member.Name()), info.Size(), info.ModTime()}
				if info.IsDir() {
					found.size = treeSize(found.path)
				}
				all = append(all, found)
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// isEntry reports whether something in one of an area's folders has the name and the type that
// ortbuild gives to what it puts there. The store's folder may hold files of the user's too.
func isEntry(area, group string, info fs.FileInfo) bool {
	const keyLength, sumLength, shortSumLength = 32, 64, 12
	name := info.Name()
	rest := strings.TrimLeft(name, "0123456789abcdef")
	digits, isFile := len(name)-len(rest), info.Mode().IsRegular()
	if area != sourceArea {
		return isFile && digits == sumLength && rest == "" && group == name[:2]
	}
	switch group {
	case "files":
		return isFile && digits == sumLength && rest == ""
	case "names":
		return isFile && digits == keyLength && rest == ""
	case "trees", "partial":
		return info.IsDir() && digits == keyLength && rest == ""
	case "scratch":
		return info.IsDir() && digits == keyLength && strings.HasPrefix(rest, "-")
	case "rejected":
		return isFile && digits == shortSumLength && strings.HasPrefix(rest, "-")
	}
	return false
}

func treeSize(root string) (size int64) {
	_ = filepath.WalkDir(root, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			if info, err := d.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

// Stats measures the store.
func (s *Store) Stats(ctx context.Context) (Stats, error) {
	var stats Stats
	usage := map[string]*Usage{blobArea: &stats.Blobs, resultArea: &stats.Results, recordArea: &stats.Records, sourceArea: &stats.Sources}
	all, err := s.entries(ctx, blobArea, resultArea, recordArea, sourceArea)
	for _, e := range all {
		usage[e.area].add(e.size)
	}
	return stats, err
}

// GC removes the least recently used entries until at most limit bytes are
// left. Fetched sources used within the last day stay.
func (s *Store) GC(ctx context.Context, limit int64) (removed, kept Usage, err error) {
	all, err := s.entries(ctx, blobArea, resultArea, recordArea, sourceArea)
	if err != nil {
		return removed, kept, err
	}
	slices.SortFunc(all, func(a, b entry) int { return a.used.Compare(b.used) })
	for _, e := range all {
		kept.add(e.size)
	}
	for _, e := range all {
		if kept.Bytes <= limit || ctx.Err() != nil {
			break
		}
		if e.area == sourceArea && time.Since(e.used) < sourceGrace {
			continue
		}
		failure := s.remove(e)
		if filetree.InUse(failure) {
			continue
		}
		if failure != nil && !errors.Is(failure, fs.ErrNotExist) {
			err = failure
			continue
		}
		removed.add(e.size)
		kept.Count, kept.Bytes = kept.Count-1, kept.Bytes-e.size
	}
	s.removeAbandoned()
	s.removeSuperseded(ctx)
	return removed, kept, errors.Join(err, ctx.Err())
}

func (s *Store) remove(e entry) error {
	if e.area != sourceArea {
		return os.Remove(e.path)
	}
	// A tree must vanish at once, or an interrupted removal would leave half of it in use.
	doomed := s.temporaryName()
	if err := inFolder(doomed, func() error { return filetree.Rename(e.path, doomed) }); err != nil {
		return err
	}
	return os.RemoveAll(doomed)
}

// removeAbandoned removes what killed writers left behind.
func (s *Store) removeAbandoned() {
	folder := filepath.Join(s.dir, tempArea)
	members, _ := os.ReadDir(folder)
	for _, member := range members {
		if info, err := member.Info(); err == nil && strings.HasSuffix(member.Name(), temporaryEnding) && time.Since(info.ModTime()) > useResolution {
			os.RemoveAll(filepath.Join(folder, member.Name()))
		}
	}
}

// removeSuperseded removes the results and records of the first release. Nothing
// reads them, and they spell out the arguments of commands, which may be secrets.
func (s *Store) removeSuperseded(ctx context.Context) {
	all, _ := s.entries(ctx, "v1/ac", "v1/records") // what stays is tried again next time
	for _, e := range all {
		os.Remove(e.path)
		os.Remove(filepath.Dir(e.path)) // once it is empty
	}
}

// Tidy keeps the store near its Limit. It is cheap: it collects only when all
// users together have added a tenth of the limit since the last time.
func (s *Store) Tidy(ctx context.Context) error {
	added := s.added.Swap(0)
	if added == 0 {
		return nil
	}
	s.removeSuperseded(ctx)
	tally := filepath.Join(s.dir, filepath.Dir(tempArea), "added")
	earlier, _ := os.ReadFile(tally)
	// An update lost to a race, or a damaged number, only delays a collection.
	before, _ := strconv.ParseInt(string(earlier), 10, 64)
	added += max(before, 0)
	if added < s.Limit/10 {
		return os.WriteFile(tally, strconv.AppendInt(nil, added, 10), 0o666)
	}
	os.Remove(tally)
	_, _, err := s.GC(ctx, s.Limit-s.Limit/10)
	return err
}

// Verify reads every blob, result and record, and removes and lists the damaged ones.
func (s *Store) Verify(ctx context.Context) (checked int, damaged []string, err error) {
	all, err := s.entries(ctx, blobArea, resultArea, recordArea)
	if err != nil {
		return 0, nil, err
	}
	for _, e := range all {
		if err := ctx.Err(); err != nil {
			return checked, damaged, err
		}
		intact, err := e.intact()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		checked++
		if !intact {
			damaged = append(damaged, e.path)
			if err := os.RemoveAll(e.path); err != nil {
				return checked, damaged, fmt.Errorf("cannot remove a damaged entry: %w", err)
			}
		}
	}
	return checked, damaged, nil
}

func (e entry) intact() (bool, error) {
	name, err := digest.Parse(filepath.Base(e.path))
	if err != nil {
		return false, err
	}
	if e.area == blobArea {
		sum, _, err := digest.File(e.path)
		return sum == name, err
	}
	data, err := os.ReadFile(e.path)
	_, ok := openEntry(name, data)
	return ok, err
}
