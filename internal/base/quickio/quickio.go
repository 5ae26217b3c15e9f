// Package quickio describes, reads and writes regular files with the fewest system
// calls. Package os spends five more on each file to offer it to the poller,
// which is a sixth of a build that copies thousands of small objects from the store.
package quickio

import (
	"errors"
	"io"
)

// Head returns at most limit bytes from the start of a file.
func Head(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, limit)
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return data[:n], err
}
