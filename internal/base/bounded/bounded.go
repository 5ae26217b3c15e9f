// Package bounded takes in a program's output, however long, in bounded memory.
package bounded

import (
	"fmt"
	"os"
)

// Ends keeps the start and the end of what is written to it.
type Ends struct {
	// Size is how many bytes of each are kept.
	Size       int
	head, tail []byte
	written    int64
}

func (e *Ends) Write(data []byte) (int, error) {
	e.written += int64(len(data))
	room := min(len(data), e.Size-len(e.head))
	e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...)
	if len(e.tail) > 2*e.Size {
		e.tail = e.tail[:copy(e.tail, e.tail[len(e.tail)-e.Size:])]
	}
	return len(data), nil
}

// String returns both ends, with a line between them that tells how much is missing, if anything is.
func (e *Ends) String() string {
	tail := e.tail[max(0, len(e.tail)-e.Size):]
	dropped := e.written - int64(len(e.head)+len(tail))
	if dropped == 0 {
		return string(e.head) + string(tail)
	}
	return string(e.head) + fmt.Sprintf("\n[%d bytes of output were dropped]\n", dropped) + string(tail)
}

// spoolMemory is how much a Spool holds before it turns to a file.
const spoolMemory = 4 << 20

// Spool keeps all that is written to it: in memory while that is little, and
// then in a temporary file that only this user can read. Close it when done.
type Spool struct {
	data []byte
	file *os.File
	err  error
}

func (s *Spool) Write(data []byte) (int, error) {
	s.data = append(s.data, data...)
	if len(s.data) > spoolMemory {
		s.flush()
	}
	return len(data), s.err
}

func (s *Spool) flush() {
	if s.file == nil && s.err == nil {
		s.file, s.err = os.CreateTemp("", "ortbuild-output-")
	}
	if s.err == nil {
		_, s.err = s.file.Write(s.data)
	}
	s.data = s.data[:0]
}

// Content returns all that was written: as data, or else as the name of a file that lasts until Close.
func (s *Spool) Content() (data []byte, file string, err error) {
	if s.file == nil {
		return s.data, "", s.err
	}
	s.flush()
	return nil, s.file.Name(), s.err
}

// Close removes the temporary file.
func (s *Spool) Close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}
