// Package archive reads tar (plain, gzip, bzip2, xz, zstd), zip and 7z files,
// recognising each by its content. Unpacking keeps symbolic links, modes and
// times, never touches anything outside its folder, and stops at stated limits.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/bodgit/sevenzip"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// ErrNotArchive is wrapped by the error for a file of no known format.
var ErrNotArchive = errors.New("not a tar, zip or 7z archive")

// Entry is one member of an archive.
type Entry struct {
	Name     string // as stored
	Mode     fs.FileMode
	Size     int64
	ModTime  time.Time
	Link     string // a symbolic link's text, or the entry that a hard link repeats
	HardLink bool
}

// Visitor is given each entry and, for a regular file, its content.
type Visitor func(entry Entry, content io.Reader) error

// Walk visits the entries of an archive in their stored order.
func Walk(path string, visit Visitor) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	stream := bufio.NewReaderSize(file, 1<<16)
	magic, _ := stream.Peek(6)
	switch {
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")), bytes.HasPrefix(magic, []byte("PK\x05\x06")):
		return walkZip(file, info.Size(), visit)
	case bytes.HasPrefix(magic, []byte("7z\xbc\xaf\x27\x1c")):
		return walkSevenZip(file, info.Size(), visit)
	case len(magic) == 0:
		return fmt.Errorf("%w: it is empty", ErrNotArchive)
	}
	plain, err := decompress(stream, magic)
	if err != nil {
		return err
	}
	defer plain.Close()
	return walkTar(plain, visit)
}

func decompress(stream io.Reader, magic []byte) (io.ReadCloser, error) {
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(stream)
	case bytes.HasPrefix(magic, []byte("BZh")):
		return io.NopCloser(bzip2.NewReader(stream)), nil
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")):
		reader, err := xz.NewReader(stream)
		return io.NopCloser(reader), err
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		reader, err := zstd.NewReader(stream)
		if err != nil {
			return nil, err
		}
		return reader.IOReadCloser(), nil
	}
	return io.NopCloser(stream), nil
}

func walkTar(plain io.Reader, visit Visitor) error {
	stream := bufio.NewReaderSize(plain, 1<<16)
	peeked, err := stream.Peek(24)
	if len(peeked) == 0 {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	start := string(peeked)
	reader := tar.NewReader(stream)
	for first := true; ; first = false {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			// A compressor's checksum follows the padding; reading on is what checks it.
			_, err = io.CopyN(io.Discard, stream, 1<<20)
			if errors.Is(err, io.EOF) || errors.Is(err, gzip.ErrHeader) {
				return nil
			}
			return err
		case first && (errors.Is(err, tar.ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF)):
			return fmt.Errorf("%w: it starts with %q", ErrNotArchive, start)
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		entry := Entry{
			Name: header.Name, Mode: header.FileInfo().Mode(), Size: header.Size, ModTime: header.ModTime,
			Link: header.Linkname, HardLink: header.Typeflag == tar.TypeLink,
		}
		if err := visit(entry, reader); err != nil {
			return err
		}
	}
}

func walkZip(file io.ReaderAt, size int64, visit Visitor) error {
	reader, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	reader.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	for _, member := range reader.File {
		if err := visitMember(member.Name, member.FileInfo(), member.Open, visit); err != nil {
			return err
		}
	}
	return nil
}

func walkSevenZip(file io.ReaderAt, size int64, visit Visitor) error {
	reader, err := sevenzip.NewReader(file, size)
	if err != nil {
		return err
	}
	for _, member := range reader.File {
		if err := visitMember(member.Name, member.FileInfo(), member.Open, visit); err != nil {
			return err
		}
	}
	return nil
}

// visitMember serves zip and 7z, which hold a link's text as its content and,
// when made on Windows, may divide names with backslashes.
func visitMember(name string, info fs.FileInfo, open func() (io.ReadCloser, error), visit Visitor) error {
	entry := Entry{Name: strings.ReplaceAll(name, `\`, "/"), Mode: info.Mode(), Size: info.Size(), ModTime: info.ModTime()}
	if entry.Mode.IsDir() || strings.HasSuffix(entry.Name, "/") {
		entry.Mode = fs.ModeDir | entry.Mode.Perm() | entry.Mode.Perm()&0o444>>2
		return visit(entry, nil)
	}
	content, err := open()
	if err != nil {
		return fmt.Errorf("entry %q: %w", name, err)
	}
	defer content.Close()
	if entry.Mode&fs.ModeSymlink != 0 {
		const longestLink = 4096
		text, err := io.ReadAll(io.LimitReader(content, longestLink))
		if err != nil {
			return fmt.Errorf("entry %q: %w", name, err)
		}
		entry.Link = string(text)
	}
	return visit(entry, content)
}
