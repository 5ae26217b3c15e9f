package store

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
	"testing/iotest"

	"ortbuild/internal/base/digest"
)

func TestLargeContentIsCopiedWholeOrNotAtAll(t *testing.T) {
	data := make([]byte, 3*largeChunk+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{0, largeChunk - 1, largeChunk, largeChunk + 1, 2 * largeChunk, len(data)} {
		s, content := Open(t.TempDir()), data[:size]
		blob, err := s.PutReader(iotest.HalfReader(bytes.NewReader(content)))
		var back bytes.Buffer
		if err = errors.Join(err, s.WriteTo(&back, blob.Digest)); err != nil || blob != (Blob{digest.Bytes(content), int64(size)}) || !bytes.Equal(back.Bytes(), content) {
			t.Errorf("%d bytes: stored as %v, and %d came back: %v", size, blob, back.Len(), err)
		}
		if _, err := s.PutReader(io.MultiReader(bytes.NewReader(content), iotest.ErrReader(io.ErrUnexpectedEOF))); err == nil {
			t.Errorf("%d bytes that were cut short were stored", size)
		}
	}
}
