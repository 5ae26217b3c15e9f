package tool

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"ortbuild/internal/base/archive"
	"ortbuild/internal/cmake/cmpath"
)

type tarOptions struct {
	action         rune
	verbose, touch bool
	packing        archive.Packing
	names          []string
}

func parseTar(in *invocation) (o tarOptions, err error) {
	for _, letter := range strings.TrimPrefix(in.args[0], "-") {
		switch letter {
		case 'c', 'x', 't':
			o.action = letter
		case 'v':
			o.verbose = true
		case 'z':
			o.packing.Compression = "gzip"
		case 'j':
			o.packing.Compression = "bzip2"
		case 'J':
			o.packing.Compression = "xz"
		case 'f':
		default:
			fmt.Fprintf(in.stderr, "warning: cmake -E tar ignores the letter %c\n", letter)
		}
	}
	options := true
	for _, arg := range in.args[2:] {
		switch option, operand, _ := strings.Cut(arg, "="); {
		case !options || !strings.HasPrefix(arg, "--"):
			o.names = append(o.names, arg)
		case arg == "--":
			options = false
		case arg == "--zstd":
			o.packing.Compression = "zstd"
		case arg == "--touch":
			o.touch = true
		case option == "--format":
			o.packing.Format = operand
		case option == "--mtime":
			o.packing.ModTime, err = archive.ParseTime(operand)
		case option == "--files-from":
			var listed []string
			listed, err = namesFrom(in.path(operand))
			o.names = append(o.names, listed...)
		default:
			err = fmt.Errorf("unknown option %s", arg)
		}
		if err != nil {
			return o, err
		}
	}
	return o, nil
}

func namesFrom(file string) ([]string, error) {
	data, err := os.ReadFile(file)
	var listed []string
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		name, explicit := strings.CutPrefix(line, "--add-file=")
		if !explicit && strings.HasPrefix(line, "-") {
			return nil, fmt.Errorf("%s has the line %s; write --add-file=%[2]s for a file of that name", file, line)
		}
		listed = append(listed, name)
	}
	return listed, err
}

func tar(in *invocation) error {
	o, err := parseTar(in)
	if err != nil {
		return err
	}
	file, selection := in.path(in.args[1]), cmpath.NewSelection(o.names)
	switch o.action {
	case 'c':
		members, err := archive.Collect(in.dir, o.names...)
		if err != nil {
			return err
		}
		for _, member := range members {
			if o.verbose {
				fmt.Fprintln(in.stdout, member.Name)
			}
		}
		return archive.Create(in.ctx, file, members, o.packing)
	case 'x':
		err = archive.Extract(in.ctx, file, in.dir, archive.Options{Touch: o.touch, Select: func(entry archive.Entry) bool {
			selected := selection.Selects(entry.Name)
			if selected && o.verbose {
				fmt.Fprintln(in.stdout, "x", entry.Name)
			}
			return selected
		}})
	case 't':
		err = archive.Walk(file, func(entry archive.Entry, _ io.Reader) error {
			if !selection.Selects(entry.Name) {
				return nil
			}
			if o.verbose {
				fmt.Fprintf(in.stdout, "%s %9d %s ", entry.Mode, entry.Size, entry.ModTime.Format("2006-01-02 15:04"))
			}
			_, err := fmt.Fprintln(in.stdout, entry.Name)
			return err
		})
	default:
		return errors.New("one of the letters c (create), x (extract) and t (list) is needed")
	}
	return cmp.Or(err, selection.Missing())
}
