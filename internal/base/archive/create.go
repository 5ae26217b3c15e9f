package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"ortbuild/internal/base/filetree"
)

// Member is a file, folder or symbolic link to pack.
type Member struct {
	Name string // in the archive, with forward slashes
	Path string // on disk
}

// Packing says how Create writes an archive.
type Packing struct {
	// Format is "paxr" (also ""), "pax", "gnutar", "zip", or "raw" for one file's bare content.
	Format string
	// Compression is "none" (also ""), "gzip", "bzip2", "xz" or "zstd". A zip takes none.
	Compression string
	// Level is from 1 to 9, or to 19 for zstd; 0 is the default.
	Level int
	// ModTime, unless zero, is the time of every member.
	ModTime time.Time
	// Reproducible makes the bytes depend on names, content and the executable
	// bit alone: members are sorted, belong to root, have plain permissions, and
	// date from ModTime or else from 1980, the first year that a zip can hold.
	Reproducible bool
}

// Collect returns the members for names, which are relative to dir or absolute, and for all below them.
func Collect(dir string, names ...string) ([]Member, error) {
	var members []Member
	for _, name := range names {
		root := filepath.Join(dir, name)
		if filepath.IsAbs(name) {
			root = filepath.Clean(name)
			if relative, err := filepath.Rel(dir, name); err == nil {
				name = relative
			}
		}
		name = strings.TrimSuffix(filepath.ToSlash(name), "/")
		err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
			below, _ := filepath.Rel(root, file)
			member := Member{Name: strings.TrimPrefix(name+"/"+filepath.ToSlash(below), "./"), Path: file}
			if below == "." {
				member.Name = strings.TrimPrefix(name, "./")
			}
			if member.Name != "." {
				members = append(members, member)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// Create writes an archive. The file appears only once it is whole.
func Create(ctx context.Context, file string, members []Member, packing Packing) error {
	members = slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.Path == filepath.Clean(file) })
	if packing.Reproducible {
		slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
		if packing.ModTime.IsZero() {
			packing.ModTime = time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC)
		}
	}
	return filetree.Place(file, func(partial string) error {
		output, err := os.Create(partial)
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", file, errors.Unwrap(err))
		}
		buffered := bufio.NewWriterSize(output, 1<<16)
		return errors.Join(packing.write(ctx, buffered, members), buffered.Flush(), output.Close())
	})
}

func (p Packing) write(ctx context.Context, output io.Writer, members []Member) error {
	compressed, err := p.compressor(output)
	if err != nil {
		return err
	}
	var add func(header *tar.Header) (io.Writer, error)
	finish := func() error { return nil }
	switch p.Format {
	case "", "paxr", "pax", "gnutar":
		writer := tar.NewWriter(compressed)
		add, finish = func(header *tar.Header) (io.Writer, error) { return writer, writer.WriteHeader(header) }, writer.Close
	case "zip":
		if p.Compression != "" && p.Compression != "none" {
			return errors.New("a zip archive takes no compression of another kind")
		}
		writer := zip.NewWriter(compressed)
		add, finish = func(header *tar.Header) (io.Writer, error) { return addToZip(writer, header) }, writer.Close
	case "raw":
		if len(members) != 1 {
			return errors.New("the raw format holds exactly one file")
		}
		add = func(*tar.Header) (io.Writer, error) { return compressed, nil }
	default:
		return fmt.Errorf("archives cannot be written in the format %q; the formats are paxr, pax, gnutar, zip and raw", p.Format)
	}
	for _, member := range members {
		if err := errors.Join(ctx.Err(), p.pack(member, add)); err != nil {
			return err
		}
	}
	return errors.Join(finish(), compressed.Close())
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }

func (p Packing) compressor(output io.Writer) (io.WriteCloser, error) {
	if p.Level < 0 || p.Level > 19 || p.Level > 9 && p.Compression != "zstd" {
		return nil, fmt.Errorf("the compression level %d is not between 0 and 9 (19 for zstd)", p.Level)
	}
	switch p.Compression {
	case "", "none":
		return uncompressed{output}, nil
	case "gzip":
		if p.Level == 0 {
			return gzip.NewWriter(output), nil
		}
		return gzip.NewWriterLevel(output, p.Level)
	case "bzip2":
		return bzip2.NewWriter(output, &bzip2.WriterConfig{Level: p.Level})
	case "xz":
		return xz.NewWriter(output)
	case "zstd":
		if p.Level == 0 {
			return zstd.NewWriter(output)
		}
		return zstd.NewWriter(output, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(p.Level)))
	}
	return nil, fmt.Errorf("unknown compression %q; the known ones are none, gzip, bzip2, xz and zstd", p.Compression)
}

func (p Packing) pack(member Member, add func(*tar.Header) (io.Writer, error)) error {
	header, err := p.header(member)
	if err != nil {
		return err
	}
	content, err := add(header)
	if err != nil || header.Typeflag != tar.TypeReg {
		return err
	}
	file, err := os.Open(member.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(content, file)
	return err
}

func (p Packing) header(member Member) (*tar.Header, error) {
	info, err := os.Lstat(member.Path)
	if err != nil {
		return nil, err
	}
	link, _ := os.Readlink(member.Path) // "" unless it is one
	header, err := tar.FileInfoHeader(info, filepath.ToSlash(link))
	if err != nil {
		return nil, fmt.Errorf("cannot pack %s: %w", member.Path, err)
	}
	header.Name = path.Clean(member.Name)
	if info.IsDir() {
		header.Name += "/"
	}
	if !p.ModTime.IsZero() {
		header.ModTime = p.ModTime
	}
	header.ModTime, header.AccessTime, header.ChangeTime = header.ModTime.Truncate(time.Second), time.Time{}, time.Time{}
	if p.Reproducible {
		header.Uid, header.Gid, header.Uname, header.Gname = 0, 0, "", ""
		header.Mode = 0o644
		if info.Mode()&0o100 != 0 {
			header.Mode = 0o755
		}
	}
	switch p.Format {
	case "gnutar":
		header.Format = tar.FormatGNU
	case "pax":
		header.Format = tar.FormatPAX
	}
	return header, nil
}

func addToZip(writer *zip.Writer, header *tar.Header) (io.Writer, error) {
	entry := &zip.FileHeader{Name: header.Name, Modified: header.ModTime.UTC()}
	entry.SetMode(header.FileInfo().Mode())
	if header.Typeflag == tar.TypeReg {
		entry.Method = zip.Deflate
	}
	content, err := writer.CreateHeader(entry)
	if err == nil && header.Typeflag == tar.TypeSymlink {
		_, err = io.WriteString(content, header.Linkname)
	}
	return content, err
}

// ParseTime reads a time for Packing.ModTime: a date with or without a time of day and a zone, or @SECONDS.
func ParseTime(text string) (time.Time, error) {
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && text[0] == '@' {
		return time.Unix(seconds, 0), nil
	}
	for _, layout := range []string{
		time.RFC3339, time.DateTime, time.DateTime + " MST", time.DateTime + "MST", time.DateTime + " -0700", "2006-01-02T15:04:05",
		time.DateOnly, time.DateOnly + " MST", time.DateOnly + "MST", time.RFC1123, time.RFC1123Z, time.UnixDate,
	} {
		if when, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return when, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time; write it as 2024-12-31 23:59:59 UTC", text)
}
