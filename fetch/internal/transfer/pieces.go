package transfer

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
)

// pieces is a partial download: one file for each attempt, named by the offset
// at which it starts. Wherever a process is killed, they spell a prefix of the file.
type pieces struct{ dir string }

func (p pieces) path(offset int64) string { return filepath.Join(p.dir, strconv.FormatInt(offset, 10)) }

func (p pieces) list() (paths []string, size int64) {
	for {
		info, err := os.Stat(p.path(size))
		if err != nil || info.Size() == 0 {
			return paths, size
		}
		paths, size = append(paths, p.path(size)), size+info.Size()
	}
}

func (p pieces) size() int64 {
	_, size := p.list()
	return size
}

// tail returns the last bytes that have arrived, at most limit.
func (p pieces) tail(limit int64) ([]byte, error) {
	paths, _ := p.list()
	if len(paths) == 0 {
		return nil, nil
	}
	file, err := os.Open(paths[len(paths)-1])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	tail := make([]byte, min(size, limit))
	_, err = file.ReadAt(tail, size-int64(len(tail)))
	return tail, err
}

// validator returns the ETag or the date of the file that the pieces are of, or "".
func (p pieces) validator() string {
	text, _ := os.ReadFile(filepath.Join(p.dir, "validator"))
	return string(text)
}

func (p pieces) setValidator(text string) error {
	return os.WriteFile(filepath.Join(p.dir, "validator"), []byte(text), 0o666)
}

// discard removes everything, the first piece first so that the rest is out of reach.
func (p pieces) discard() error {
	_ = os.Remove(p.path(0))
	return errors.Join(os.RemoveAll(p.dir), os.MkdirAll(p.dir, 0o777))
}

// join returns the whole file, and whether it was made of several pieces.
func (p pieces) join() (string, bool, error) {
	paths, _ := p.list()
	if len(paths) <= 1 {
		return p.path(0), false, nil
	}
	whole, err := os.Create(filepath.Join(p.dir, "whole"))
	if err != nil {
		return "", false, err
	}
	for _, path := range paths {
		piece, err := os.Open(path)
		if err == nil {
			_, err = io.Copy(whole, piece)
			piece.Close()
		}
		if err != nil {
			return "", false, errors.Join(err, whole.Close())
		}
	}
	return whole.Name(), true, whole.Close()
}
