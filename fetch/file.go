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
	"ortbuild/internal/api/source"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// File is a file in the store. Nobody may change it.
type File struct{ Path, SHA256 string }

// File returns the file at spec.URLs. For one without a hash, the origin is asked.
func (f *Fetcher) File(ctx context.Context, name string, spec source.Spec) (File, error) {
	sum, err := f.obtain(ctx, name, spec, f.hasFile)
	if err != nil {
		return File{}, err
	}
	return File{f.shelf.find(files, sum), sum}, nil
}

func (f *Fetcher) hasFile(sum string) bool {
	store.Touch(f.shelf.find(files, sum))
	return f.shelf.intact(files, sum)
}

// fileKey names what a spec's file is remembered under. Beside a hash it holds
// the file's name, so that a new version with the old hash is not quietly served the old file.
func fileKey(spec source.Spec) string {
	if spec.Hash.IsZero() {
		return urlKey(spec)
	}
	return hashKey(spec.Hash, spec.Location())
}

func urlKey(spec source.Spec) string { return key("url", spec.Address(), spec.Access.Range) }

func hashKey(hash source.Hash, address string) string {
	return key("hash", hash.String(), baseName(address))
}

// confirmationKey names the SHA-256 that an address gave when a pin was last checked against it.
func confirmationKey(spec source.Spec) string { return key("confirmed", spec.Location(), spec.Mark()) }

func baseName(address string) string { return cmpath.URLName(filepath.ToSlash(address)) }

// knownSum returns the SHA-256 that the store has for a spec, or "" if it has none that is usable.
func (f *Fetcher) knownSum(spec source.Spec, usable func(sum string) bool) string {
	keys := []string{fileKey(spec)}
	switch {
	case isLocal(spec):
		return ""
	case spec.Pinned > source.Certain:
		keys = []string{confirmationKey(spec), urlKey(spec)}
	case !spec.Hash.IsZero():
		keys = append(keys, hashKey(spec.Hash, spec.Address()))
	}
	for _, name := range keys {
		var sum string
		if f.shelf.recall(name, &sum) && sum != "" && (spec.Pinned <= source.Certain || sum == spec.Hash.Hex) && usable(sum) {
			return sum
		}
	}
	return ""
}

var errNoSource = errors.New("neither a URL nor a repository is given")

// obtain returns the SHA-256 of spec's file. It brings the file into the store, unless usable says that what is there will do.
func (f *Fetcher) obtain(ctx context.Context, name string, spec source.Spec, usable func(sum string) bool) (string, error) {
	switch {
	case len(spec.URLs) == 0:
		return "", errNoSource
	case spec.Hash.IsZero() && !isLocal(spec):
		return f.current(ctx, name, spec, usable)
	case spec.Pinned != source.Likely:
		return f.fixed(ctx, name, spec, usable, false)
	}
	trusted := spec
	trusted.Pinned = source.Certain
	sum, err := f.fixed(ctx, name, spec, usable, f.knownSum(trusted, usable) != "")
	if _, mismatch := errors.AsType[*source.MismatchError](err); err == nil || mismatch || ctx.Err() != nil {
		return sum, err
	}
	if !f.options.Offline && f.knownSum(trusted, usable) == "" {
		return "", err
	}
	if !f.options.Offline {
		f.warn(err, "%s: %s could not be asked, so the pinned copy is used", name, spec.Location())
	}
	return f.fixed(ctx, name, trusted, usable, false)
}

// fixed is obtain for a file that has a hash or is on this machine. spare is as in transfer.Request.
func (f *Fetcher) fixed(ctx context.Context, name string, spec source.Spec, usable func(sum string) bool, spare bool) (string, error) {
	if sum := f.knownSum(spec, usable); sum != "" {
		return sum, nil
	}
	unlock, err := f.shelf.lock(ctx, fileKey(spec))
	if err != nil {
		return "", err
	}
	defer unlock()
	if sum := f.knownSum(spec, usable); sum != "" {
		return sum, nil
	}
	got, err := f.bring(ctx, name, spec, answer{}, spare)
	if err != nil {
		return "", err
	}
	if spec.Pinned > source.Certain {
		err = f.shelf.remember(confirmationKey(spec), got.Content)
	}
	return got.Content, errors.Join(err, f.shelf.remember(fileKey(spec), got.Content))
}

// current is obtain for a remote file without a hash.
func (f *Fetcher) current(ctx context.Context, name string, spec source.Spec, usable func(sum string) bool) (string, error) {
	before := f.knownSum(spec, usable)
	q := question{name: name, key: fileKey(spec), spec: spec, usable: usable, instead: spec.Location() + " could not be asked, so the copy"}
	if f.options.Offline || !f.options.Refresh && spec.Asking != source.Live {
		q.stored.Content = before
	}
	q.put = func(last answer) (answer, error) { return f.bring(ctx, name, spec, last, q.stored.Content != "") }
	now, err := f.ask(ctx, q)
	if err != nil || before != "" && (before == now.Content || spec.Asking == source.Peek) {
		return now.Content, err
	}
	return now.Content, f.shelf.remember(fileKey(spec), now.Content)
}

// bring gets spec's file from the first place that has it, unless that still has the one of the last answer.
func (f *Fetcher) bring(ctx context.Context, name string, spec source.Spec, last answer, spare bool) (got answer, err error) {
	err = f.search(ctx, spec.URLs, spec, func(at place) error {
		if local, isLocal := source.LocalPath(at.address); isLocal {
			got, err = f.bringLocal(local, spec, last)
			return err
		}
		got, err = f.download(ctx, name, at, spec, last, spare)
		return err
	})
	if err != nil {
		return answer{}, err
	}
	// Locking an address turns it into a SHA-256, which must find the same file.
	return got, f.shelf.remember(hashKey(source.Hash{Algorithm: "SHA256", Hex: got.Content}, spec.Location()), got.Content)
}

// bringLocal copies a file of this machine into the store, unless it is still that of the last answer.
func (f *Fetcher) bringLocal(local string, spec source.Spec, last answer) (answer, error) {
	view, name := observe.NewView(observe.Options{}), filepath.ToSlash(local)
	if known := observe.DecodeRecord(last.Local); len(known.Answers) == 1 && known.Answers[0].Name == name {
		if reason, _ := view.Check(known, observe.Tolerance{}); reason == "" {
			return last, nil
		}
	}
	before := observe.Record{Answers: []observe.Answer{view.AskCheaply(name, 0)}}
	file, err := f.copyIn(local, spec)
	return answer{Content: file.SHA256, Local: before.Encode()}, err
}

func (f *Fetcher) download(ctx context.Context, name string, at place, spec source.Spec, last answer, spare bool) (got answer, err error) {
	report, err := f.begin(ctx, name, at)
	if err != nil {
		return answer{}, err
	}
	defer func() { report.end(err) }()
	request := transfer.Request{
		URL: at.address, Access: at.access, Env: f.options.Env, Verified: !spec.Hash.IsZero(), Spare: spare, Unless: last.Version,
		Dir:      f.shelf.path(partial, key(fileKey(spec), at.shown())),
		Patience: f.patience, Progress: report.progress, Retrying: report.retrying,
	}
	for again := true; ; again = false {
		arrived, err := transfer.Get(ctx, request)
		if errors.Is(err, transfer.ErrUnchanged) {
			_ = os.Remove(request.Dir)
			return last, nil
		}
		if err != nil {
			return answer{}, err
		}
		file, err := f.admit(arrived.File, at.shown(), spec.Hash)
		_ = os.RemoveAll(request.Dir)
		if _, mismatch := errors.AsType[*source.MismatchError](err); !mismatch || !arrived.Resumed || !again {
			return answer{Content: file.SHA256, Version: arrived.Version}, err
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

// admit moves a file that came from address, given redacted, into the store, or aside if its hash is wrong.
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
		return File{}, &source.MismatchError{URL: address, Expected: expected, Actual: actual, KeptAt: kept}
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
		second = source.NewHasher(algorithm)
		if second == nil {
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
