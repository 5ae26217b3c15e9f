package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"ortbuild/fetch/internal/transfer"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/source"
	"ortbuild/internal/store"
)

// File is a file in the store. Nobody may change it.
type File struct{ Path, SHA256 string }

// File returns the file at spec.URLs. One without a hash is downloaded anew,
// unless the Fetcher is offline and has it from before.
func (f *Fetcher) File(ctx context.Context, name string, spec source.Spec) (File, error) {
	file, err := f.file(ctx, name, spec, !spec.Hash.IsZero())
	if _, offline := errors.AsType[*source.OfflineError](err); offline {
		return f.file(ctx, name, spec, true)
	}
	return file, err
}

// fileKey names what a spec's file is remembered under. Beside a hash it holds
// the file's name, so that a new version with the old hash is not quietly served the old file.
func fileKey(spec source.Spec) string {
	if spec.Hash.IsZero() {
		return key("url", spec.Location(), spec.Access.Range)
	}
	return key("hash", spec.Hash.String(), baseName(spec.Location()))
}

func baseName(address string) string { return cmpath.URLName(filepath.ToSlash(address)) }

// knownSum returns the SHA-256 that a remote spec stood for when it was last fetched, or "".
func (f *Fetcher) knownSum(spec source.Spec) (sum string) {
	if isLocal(spec) || !f.shelf.recall(fileKey(spec), &sum) {
		return ""
	}
	return sum
}

var errNoSource = errors.New("neither a URL nor a repository is given")

// file returns spec's file; with reuse, the one fetched before if it is still intact.
func (f *Fetcher) file(ctx context.Context, name string, spec source.Spec, reuse bool) (File, error) {
	if len(spec.URLs) == 0 {
		return File{}, errNoSource
	}
	stored := func() (File, bool) {
		if !reuse {
			return File{}, false
		}
		sum := f.knownSum(spec)
		if sum == "" || !f.shelf.intact(files, sum) {
			return File{}, false
		}
		store.Touch(f.shelf.path(files, sum))
		return File{f.shelf.path(files, sum), sum}, true
	}
	if file, ok := stored(); ok {
		return file, nil
	}
	unlock, err := f.shelf.lock(ctx, fileKey(spec))
	if err != nil {
		return File{}, err
	}
	defer unlock()
	file, ok := stored()
	if ok {
		return file, nil
	}
	err = f.search(ctx, spec.URLs, spec.Access, false, func(at place) (err error) {
		if local, isLocal := source.LocalPath(at.address); isLocal {
			file, err = f.copyIn(local, spec)
		} else {
			file, err = f.download(ctx, name, at, spec)
		}
		return err
	})
	if err != nil {
		return File{}, err
	}
	// Locking an address turns it into a SHA-256, which must find the same file.
	pinned := spec
	pinned.Hash = source.Hash{Algorithm: "SHA256", Hex: file.SHA256}
	if pinned.Hash != spec.Hash {
		err = f.shelf.remember(fileKey(pinned), file.SHA256)
	}
	return file, errors.Join(err, f.shelf.remember(fileKey(spec), file.SHA256))
}

func (f *Fetcher) download(ctx context.Context, name string, at place, spec source.Spec) (file File, err error) {
	report, err := f.begin(ctx, name, at.address)
	if err != nil {
		return File{}, err
	}
	defer func() { report.end(err) }()
	request := transfer.Request{
		URL: at.address, Access: at.access, Env: f.options.Env, Verified: !spec.Hash.IsZero(),
		Dir:      f.shelf.path(partial, key(fileKey(spec), source.Redact(at.address))),
		Patience: f.patience, Progress: report.progress, Retrying: report.retrying,
	}
	for again := true; ; again = false {
		arrived, resumed, err := transfer.Get(ctx, request)
		if err != nil {
			return File{}, err
		}
		file, err := f.admit(arrived, at.address, spec.Hash)
		_ = os.RemoveAll(request.Dir)
		if _, mismatch := errors.AsType[*source.MismatchError](err); !mismatch || !resumed || !again {
			return file, err
		}
		report.retrying("the resumed download has the wrong hash")
	}
}

// copyIn stores a local file. What is checked is the copy, since the original can change.
func (f *Fetcher) copyIn(local string, spec source.Spec) (File, error) {
	original, err := os.Open(local)
	if err != nil {
		return File{}, &source.TransferError{URL: local, Code: source.CodeNoFile, Reason: errors.Unwrap(err).Error()}
	}
	defer original.Close()
	work, err := f.shelf.workspace(fileKey(spec))
	if err != nil {
		return File{}, err
	}
	defer os.RemoveAll(work)
	duplicate, err := os.Create(filepath.Join(work, "file"))
	if err != nil {
		return File{}, err
	}
	_, err = io.Copy(duplicate, section(original, spec.Access.Range))
	if err := errors.Join(err, duplicate.Close()); err != nil {
		return File{}, &source.TransferError{URL: local, Code: source.CodeNoFile, Reason: err.Error()}
	}
	return f.admit(duplicate.Name(), local, spec.Hash)
}

// section returns the part of a file that the bytes of a Range header name.
func section(file *os.File, bytes string) io.Reader {
	if bytes == "" {
		return file
	}
	from, to, _ := strings.Cut(bytes, "-")
	first, _ := strconv.ParseInt(from, 10, 64)
	last, err := strconv.ParseInt(to, 10, 64)
	if err != nil {
		last = math.MaxInt64 - 1
	}
	return io.NewSectionReader(file, first, last-first+1)
}

// admit moves a file that came from address into the store, or aside if its hash is wrong.
func (f *Fetcher) admit(arrived, address string, expected source.Hash) (File, error) {
	sum, actual, err := hashFile(arrived, expected.Algorithm)
	if err != nil {
		return File{}, err
	}
	if actual != expected {
		kept, err := f.shelf.place(arrived, rejected, sum[:12]+"-"+baseName(address))
		if err != nil {
			return File{}, err
		}
		return File{}, &source.MismatchError{URL: source.Redact(address), Expected: expected, Actual: actual, KeptAt: kept}
	}
	stored, err := f.shelf.place(arrived, files, sum)
	return File{stored, sum}, err
}

// hashFile returns a file's SHA-256 and, unless algorithm is "", that hash of it too.
func hashFile(path, algorithm string) (sum string, other source.Hash, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", source.Hash{}, err
	}
	defer file.Close()
	first := sha256.New()
	second, both := first, io.Writer(first)
	if algorithm != "" && algorithm != "SHA256" {
		if second = source.NewHasher(algorithm); second == nil {
			return "", source.Hash{}, fmt.Errorf("%s is not one of the hash algorithms %s", algorithm, source.Algorithms)
		}
		both = io.MultiWriter(first, second)
	}
	if _, err := io.Copy(both, file); err != nil {
		return "", source.Hash{}, err
	}
	if algorithm != "" {
		other = source.Sum(algorithm, second)
	}
	return source.Sum("SHA256", first).Hex, other, nil
}
