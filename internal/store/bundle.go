package store

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"ortbuild/internal/base/digest"
)

// A bundle is part of a store as one file: a line with its format, then a zstd
// stream of items, each a header and its content. The last item's name is the
// digest of all that came before it.
const (
	bundleTitle   = "ortbuild cache bundle "
	bundleVersion = "1"
	maxEntrySize  = 256 << 20
)

type itemKind byte

const (
	blobItem itemKind = iota + 1
	resultItem
	recordItem
	endItem
)

type itemHeader struct {
	Kind itemKind
	Name digest.Digest
	Size int64
}

var errDamagedBundle = errors.New("it is damaged or cut short")

// Selection is what to export.
type Selection struct {
	Results []digest.Digest // with their blobs; those that the store lacks are left out
	// Records are written as given, by kind and key.
	Records map[string]map[digest.Digest][]byte
}

// Export writes a bundle, and returns what it holds. Only results with files are counted.
func (s *Store) Export(ctx context.Context, to io.Writer, selection Selection) (stats Stats, err error) {
	if _, err := io.WriteString(to, bundleTitle+bundleVersion+"\n"); err != nil {
		return stats, err
	}
	packed, err := zstd.NewWriter(to)
	if err != nil {
		return stats, err
	}
	defer func() { err = errors.Join(err, packed.Close()) }()
	hash := sha256.New()
	w := &bundleWriter{store: s, to: io.MultiWriter(packed, hash), written: map[digest.Digest]bool{}}
	for _, key := range selection.Results {
		if err := errors.Join(w.result(key), ctx.Err()); err != nil {
			return stats, err
		}
	}
	for kind, records := range selection.Records {
		for key, value := range records {
			if err := w.entry(recordItem, recordName(kind, key), value); err != nil {
				return stats, err
			}
			w.stats.Records.add(int64(len(value)))
		}
	}
	return w.stats, w.entry(endItem, digest.Digest(hash.Sum(nil)), nil)
}

type bundleWriter struct {
	store   *Store
	to      io.Writer
	written map[digest.Digest]bool
	stats   Stats
}

func (w *bundleWriter) entry(kind itemKind, name digest.Digest, value []byte) error {
	err := binary.Write(w.to, binary.LittleEndian, itemHeader{kind, name, int64(len(value))})
	if err == nil {
		_, err = w.to.Write(value)
	}
	return err
}

func (w *bundleWriter) result(key digest.Digest) error {
	value, found := w.store.getEntry(resultArea, key)
	result, intact := decodeResult(value)
	if !found || !intact || w.written[key] {
		return nil
	}
	w.written[key] = true
	for _, file := range result.Files { // what has gone into the stream cannot be taken back
		if !w.written[file.Digest] && (!w.store.Has(file.Blob) || w.store.WriteTo(io.Discard, file.Digest) != nil) {
			return nil
		}
	}
	for _, file := range result.Files {
		if w.written[file.Digest] {
			continue
		}
		w.written[file.Digest] = true
		w.stats.Blobs.add(file.Size)
		if err := errors.Join(binary.Write(w.to, binary.LittleEndian, itemHeader{blobItem, file.Digest, file.Size}), w.store.WriteTo(w.to, file.Digest)); err != nil {
			return err
		}
	}
	if len(result.Files) > 0 {
		w.stats.Results.add(int64(len(value)))
	}
	return w.entry(resultItem, key, value)
}

// Import adds a bundle to the store. No result or record is added unless the
// whole of it is intact. A result without files is a list, which merge joins
// with the store's own, or nil; if it returns nil, that stays.
func (s *Store) Import(ctx context.Context, from io.Reader, merge func(old, added *Result) *Result) (stats Stats, err error) {
	buffered := bufio.NewReader(from)
	line, _ := buffered.ReadSlice('\n')
	version, isBundle := strings.CutPrefix(strings.TrimSuffix(string(line), "\n"), bundleTitle)
	if !isBundle {
		return stats, errors.New("it was not written by `ortbuild cache export`")
	}
	if version != bundleVersion {
		return stats, fmt.Errorf("its format has version %.10q, and this ortbuild reads version %s", version, bundleVersion)
	}
	unpacked, err := zstd.NewReader(buffered)
	if err != nil {
		return stats, err
	}
	defer unpacked.Close()
	entries, err := s.readItems(ctx, unpacked, &stats.Blobs)
	if err != nil {
		return stats, err
	}
	for header, value := range entries {
		switch result, intact := decodeResult(value); {
		case header.Kind == recordItem:
			stats.Records.add(header.Size)
			err = s.putEntry(recordArea, header.Name, value)
		case !intact:
			err = errDamagedBundle
		case len(result.Files) > 0:
			stats.Results.add(header.Size)
			err = s.PutResult(header.Name, result)
		default:
			old, _ := s.GetResult(header.Name)
			if merged := merge(old, result); merged != nil {
				err = s.PutResult(header.Name, merged)
			}
		}
		if err != nil {
			return stats, err
		}
	}
	return stats, nil
}

// readItems stores the blobs, which can do no harm under their own digests, and returns the other items.
func (s *Store) readItems(ctx context.Context, from io.Reader, blobs *Usage) (map[itemHeader][]byte, error) {
	hash, entries := sha256.New(), map[itemHeader][]byte{}
	from = io.TeeReader(&endOnError{from: from}, hash)
	for ctx.Err() == nil {
		var header itemHeader
		sum := digest.Digest(hash.Sum(nil))
		if binary.Read(from, binary.LittleEndian, &header) != nil {
			return nil, errDamagedBundle
		}
		switch content := io.LimitReader(from, header.Size); {
		case header.Kind == endItem && header.Name == sum:
			return entries, nil
		case header.Kind == blobItem:
			blob, err := s.PutReader(content)
			if err != nil {
				return nil, err
			}
			blobs.add(blob.Size)
			if blob != (Blob{header.Name, header.Size}) {
				return nil, errDamagedBundle
			}
		case (header.Kind == resultItem || header.Kind == recordItem) && header.Size <= maxEntrySize:
			entries[header], _ = io.ReadAll(content) // if it is short, no end follows
		default:
			return nil, errDamagedBundle
		}
	}
	return nil, ctx.Err()
}

// endOnError makes a stream that cannot be read look cut short, which tells its faults from those of the store's disk.
type endOnError struct {
	from  io.Reader
	ended bool
}

func (e *endOnError) Read(buffer []byte) (n int, err error) {
	if !e.ended {
		n, err = e.from.Read(buffer)
	}
	e.ended = e.ended || err != nil
	if e.ended {
		return n, io.EOF
	}
	return n, nil
}
