package host

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe"
)

const (
	// placeMark stands for the build folder. No text has it.
	placeMark = "\x00"
	// largestResult bounds what a process that is kept prints and writes, together.
	largestResult = 16 << 20
)

// portable spells a text as it would read for any build folder, and local undoes that.
func (p *pure) portable(text string) string { return strings.ReplaceAll(text, p.BuildDir, p.place) }
func (p *pure) local(text string) string    { return strings.ReplaceAll(text, placeMark, p.BuildDir) }

// result is what a process printed on its two outputs, and then what it wrote, in the order of its footprint.
type result []content

type content struct {
	Data []byte
	// Text says that Data is portable. In any other, a path of another length would move all that follows it.
	Text bool
	Mode fs.FileMode
}

func (p *pure) newContent(data []byte) content {
	if bytes.Contains(data, []byte(placeMark)) {
		return content{Data: data}
	}
	return content{Data: []byte(p.portable(string(data))), Text: true}
}

func (p *pure) dataOf(c content) []byte {
	if c.Text {
		return []byte(p.local(string(c.Data)))
	}
	return c.Data
}

func (c content) digest() digest.Digest {
	return digest.Strings(string(c.Data), fmt.Sprint(c.Text, c.Mode))
}

func (r result) digest() digest.Digest {
	var parts []string
	for _, c := range r {
		parts = append(parts, c.digest().String())
	}
	return digest.Strings(parts...)
}

// collect returns the result of a run that began at start. It does not fit if it is large, shows
// the clock, or has a locked folder or a file that was given an old time.
func (p *pure) collect(writes []observe.Write, stdout, stderr []byte, start time.Time) (made result, fits bool) {
	room := int64(largestResult - len(stdout) - len(stderr))
	if room < 0 {
		return nil, false
	}
	made = result{p.newContent(stdout), p.newContent(stderr)}
	for _, w := range writes {
		info, err := os.Lstat(p.local(w.Path))
		if err != nil || info.Size() > room || info.IsDir() && info.Mode().Perm()&0o700 != 0o700 || info.ModTime().Before(start.Add(-clockSlack)) {
			return nil, false
		}
		var data []byte
		if !info.IsDir() {
			if data, err = os.ReadFile(p.local(w.Path)); err != nil {
				return nil, false
			}
		}
		file := p.newContent(data)
		file.Mode, room = info.Mode(), room-int64(len(data))
		made = append(made, file)
	}
	signs := observe.SignsOfClock(time.Since(start))
	return made, room >= 0 && !slices.ContainsFunc(made, func(c content) bool { return signs.In(c.Data) })
}

// restore does what the process did, and returns what an observer would have reported.
func (p *pure) restore(used footprint, made result, spec proc.Spec) (*observe.Report, error) {
	report := &observe.Report{}
	for _, read := range used.Reads {
		read.Path = p.local(read.Path)
		report.Reads = append(report.Reads, read.Again())
	}
	var names []string
	for i, w := range used.Writes { // sorted, so a folder comes before what it holds
		w.Path = p.local(w.Path)
		if err := p.restoreFile(w.Path, made[2+i]); err != nil {
			return report, err
		}
		report.Writes, names = append(report.Writes, w), append(names, w.Path)
	}
	if err := filetree.EvenTimes(names); err != nil {
		return report, err
	}
	for i, output := range []io.Writer{spec.Stdout, spec.Stderr} {
		if data := p.dataOf(made[i]); output != nil && len(data) > 0 {
			if _, err := output.Write(data); err != nil {
				return report, err
			}
		}
	}
	return report, nil
}

func (p *pure) restoreFile(name string, c content) error {
	if !c.Mode.IsDir() {
		return replaceFile(name, p.dataOf(c), c.Mode&permissionBits)
	}
	if err := os.Mkdir(name, 0o700); err != nil {
		return err
	}
	return os.Chmod(name, c.Mode&permissionBits)
}

// keepingWriter keeps what passes through it, up to a little more than largestResult.
type keepingWriter struct {
	next io.Writer    // may be nil
	kept bytes.Buffer // which grows in fewer steps than a slice, and so leaves less garbage
}

func (w *keepingWriter) Write(data []byte) (int, error) {
	if w.kept.Len() <= largestResult {
		w.kept.Write(data)
	}
	if w.next == nil {
		return len(data), nil
	}
	return w.next.Write(data)
}

func (w *keepingWriter) Reset() {
	w.kept.Reset()
	reset(w.next)
}
