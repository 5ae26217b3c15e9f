package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Go can write neither format. Each holds top/f, an executable with "text", and top/link to it.
const (
	sampleBzip2    = "QlpoOTFBWSZTWaczMfkAAK17kNGAAEBAAP+AAEzjLd5ABEAAKCAAkg2qaU9T0Q0Ymj1BmoxoEUiI9IGgHqAeoBYefLCM2Oc/OWCVAB0muYNm5WisDoHA3SGdzjSJlnC9AL2FbnYwhxrXhkb2KNRkrnDFowz3kpQIXK5QHEY1vimGatGCXmGU3zkjifhKZ4OZmcEaaGtHbUVNsBLcXckU4UJCnMzH5A=="
	sampleSevenZip = "N3q8ryccAAMUNWUPkwAAAAAAAAAiAAAAAAAAAMktHqYAOhlLeBMtHMKf//zPkAAAAIEzB64Pzt0HYQkqrtViZNtPpJt61ji0ejSy+huAXLZaftmgq7iXMqllBenOVOHditrHTHo341n1buwLzqvWeV+KG0rq5lvsw94gDNOpqGbYnlU2a2Cp0soUNqPFNlpAH3mf6fTgBQL6mmfYwyK40KBA9/7TSPhzGGt1j1Rd//bvKAAXBg8BCYCEAAcLAQABIwMBAQVdAACAAAyAvwoBwQ907wAA"
)

const sampleYear = 2020

func file(name string) tar.Header {
	return tar.Header{Name: name, Mode: 0o755, Size: 4, ModTime: time.Date(sampleYear, 6, 1, 0, 0, 0, 0, time.UTC)}
}

func link(name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
}

func hardLink(name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}
}

func tarOf(headers ...tar.Header) []byte {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, header := range headers {
		_ = writer.WriteHeader(&header)
		_, _ = writer.Write([]byte("text")[:header.Size])
	}
	_ = writer.Close()
	return packed.Bytes()
}

func zipOf(headers ...tar.Header) []byte {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, header := range headers {
		entry := &zip.FileHeader{Name: header.Name, Method: zip.Deflate, Modified: header.ModTime}
		entry.SetMode(header.FileInfo().Mode())
		content, _ := writer.CreateHeader(entry)
		_, _ = io.WriteString(content, "text"[:header.Size]+header.Linkname)
	}
	_ = writer.Close()
	return packed.Bytes()
}

func samples() map[string][]byte {
	headers := []tar.Header{file("top/f"), link("top/link", "f")}
	all := map[string][]byte{"tar": tarOf(headers...), "zip": zipOf(headers...)}
	all["bzip2"], _ = base64.StdEncoding.DecodeString(sampleBzip2)
	all["7z"], _ = base64.StdEncoding.DecodeString(sampleSevenZip)
	for name, open := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
		"xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
		"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		var packed bytes.Buffer
		writer, _ := open(&packed)
		_, _ = writer.Write(all["tar"])
		_ = writer.Close()
		all[name] = packed.Bytes()
	}
	return all
}

// unpack extracts into the folder "out" of a new one, from a file whose name says nothing.
func unpack(t *testing.T, data []byte, options Options) (outer, content string, err error) {
	outer = t.TempDir()
	if err := os.WriteFile(filepath.Join(outer, "download"), data, 0o666); err != nil {
		t.Fatal(err)
	}
	content, err = ExtractSource(t.Context(), filepath.Join(outer, "download"), filepath.Join(outer, "out"), options)
	return outer, content, err
}

func TestFormats(t *testing.T) {
	for name, data := range samples() {
		_, dir, err := unpack(t, data, Options{})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		text, _ := os.ReadFile(filepath.Join(dir, "link"))
		target, _ := os.Readlink(filepath.Join(dir, "link"))
		info, err := os.Stat(filepath.Join(dir, "f"))
		if err != nil || string(text) != "text" || target != "f" || info.Mode()&0o100 == 0 || info.ModTime().Year() > sampleYear {
			t.Errorf("%s: text %q, link %q, file %v, %v", name, text, target, info, err)
		}
	}
}

func TestTopFolder(t *testing.T) {
	for want, headers := range map[string][]tar.Header{
		"top": {file("./top/a"), file(".DS_Store"), hardLink("top/b", "./top/a"), {Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "x"}}},
		"out": {file("top/a"), file(".hidden")},
	} {
		if _, dir, err := unpack(t, tarOf(headers...), Options{}); err != nil || filepath.Base(dir) != want {
			t.Errorf("got %s, %v; want %s", dir, err, want)
		}
	}
}

func TestNothingLeavesTheFolder(t *testing.T) {
	for blamed, data := range map[string][]byte{
		"../evil":      tarOf(file("../evil")),
		"a/../../evil": zipOf(file(`a\..\..\evil`)),
		"/evil":        tarOf(file("/evil")),
		"up":           zipOf(link("up", ".."), file("up/evil")),
		"absolute":     tarOf(link("absolute", "/")),
		"hard":         tarOf(hardLink("hard", "../download")),
		"chained":      tarOf(link("here", "."), link("chained", "here/.."), file("chained/evil")),
		"moved":        tarOf(file("x"), link("a/b", "../download"), hardLink("moved", "a/b")),
		"top/sibling":  tarOf(link("top/sibling", "../other")),
		"pipe":         tarOf(tar.Header{Name: "pipe", Typeflag: tar.TypeFifo}),
	} {
		outer, _, err := unpack(t, data, Options{})
		if err == nil || !strings.Contains(err.Error(), `"`+blamed+`"`) {
			t.Errorf("%s: got %v", blamed, err)
		}
		if _, err := os.Lstat(filepath.Join(outer, "evil")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: a file was written outside", blamed)
		}
	}
}

func TestLimits(t *testing.T) {
	data := tarOf(file("a"), file("b"), file("c"))
	for options, refused := range map[[2]int64]bool{{12, 3}: false, {11, 3}: true, {12, 2}: true} {
		if _, _, err := unpack(t, data, Options{MaxBytes: options[0], MaxEntries: options[1]}); (err != nil) != refused {
			t.Errorf("limits %v: %v", options, err)
		}
	}
}

// A damaged archive that has checksums gives an error or the right content, and never a panic.
func TestDamage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := samples()
	for _, name := range []string{"gzip", "bzip2", "zstd", "xz", "7z"} {
		for range 20 {
			data := bytes.Clone(all[name])
			if at := random.IntN(len(data)); random.IntN(2) == 0 {
				data = data[:at]
			} else {
				data[at] ^= 1 << random.IntN(8)
			}
			if _, dir, err := unpack(t, data, Options{}); err == nil {
				if text, _ := os.ReadFile(filepath.Join(dir, "link")); string(text) != "text" {
					t.Errorf("%s: %x unpacked to %q", name, data, text)
				}
			}
		}
	}
}
