package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"path"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

// resource names a blob for ByteStream. The instance's name is the server's business, and stays as it is.
func (s *server) resource(upload string, blob store.Blob) string {
	kind := "blobs"
	if s.streamsZstd() {
		kind = "compressed-blobs/zstd"
	}
	name := path.Join(upload, kind, blob.Digest.String(), fmt.Sprint(blob.Size))
	if s.settings.Instance == "" {
		return name
	}
	return s.settings.Instance + "/" + name
}

// readStream hands over a blob as one stream, however many calls it takes.
func (s *server) readStream(ctx context.Context, w wanted) error {
	ctx, cancel := context.WithCancel(ctx)
	from, to := io.Pipe()
	var receiving sync.WaitGroup
	receiving.Go(func() {
		var err error
		defer func() { to.CloseWithError(err) }()
		defer diag.Recover(&err)
		err = s.receive(ctx, w.Blob, to)
	})
	content := &verifier{want: w.Blob, from: from, hash: sha256.New()}
	err := w.take(content)
	cancel()
	from.Close()
	receiving.Wait()
	return cmp.Or(content.err, err) // as the server put it
}

// receive copies a blob, and goes on where a cut stream stopped. Offsets count uncompressed bytes.
func (s *server) receive(ctx context.Context, blob store.Blob, to io.Writer) error {
	var offset int64
	return s.judgeRead(s.transfer(ctx, blob.Size, min(blob.Size, maxBatch), func(ctx context.Context, moved progress) error {
		stream, err := s.streams.Read(ctx, &bytestream.ReadRequest{ResourceName: s.resource("", blob), ReadOffset: offset})
		if err != nil {
			return err
		}
		wire := &streamReader{stream: stream, moved: func(bytes int) {
			moved(bytes)
			s.received.Add(int64(bytes))
		}}
		copied, err := unpack(to, wire, s.streamsZstd())
		offset += copied
		switch {
		case err == nil, isCut(wire.err) && offset == blob.Size:
			return nil
		case isCut(wire.err) && copied > 0:
			return errResume
		case wire.err != nil && !errors.Is(wire.err, io.EOF):
			return wire.err
		}
		return errDamaged // it does not unpack; or the reader has left, and sees no error
	}))
}

func unpack(to io.Writer, from io.Reader, compressed bool) (int64, error) {
	if !compressed {
		return io.Copy(to, from)
	}
	decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return 0, err
	}
	defer decoder.Close()
	return io.Copy(to, decoder)
}

type streamReader struct {
	stream bytestream.ByteStream_ReadClient
	moved  progress
	rest   []byte
	err    error
}

func (r *streamReader) Read(buffer []byte) (int, error) {
	for len(r.rest) == 0 {
		piece, err := r.stream.Recv()
		if err != nil {
			r.err = err
			return 0, err
		}
		r.rest = piece.Data
		r.moved(len(r.rest))
	}
	n := copy(buffer, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// verifier reads a blob no further than its size, and fails in place of the end if the content is wrong.
type verifier struct {
	want store.Blob
	from io.Reader
	hash hash.Hash
	size int64
	err  error // never io.EOF
}

func (v *verifier) Read(buffer []byte) (int, error) {
	n, err := v.from.Read(buffer)
	v.hash.Write(buffer[:n])
	v.size += int64(n)
	ended := errors.Is(err, io.EOF)
	if v.size > v.want.Size || ended && v.want != (store.Blob{Digest: digest.Digest(v.hash.Sum(nil)), Size: v.size}) {
		n, err, ended = 0, errDamaged, false
	}
	if !ended {
		v.err = err
	}
	return n, err
}

// writeStream uploads a blob. After a cut it sends what the server has not kept. A compressed
// upload starts again, since the API does not say how the kept part of one is counted.
func (s *server) writeStream(ctx context.Context, o offered) error {
	name, furthest := "", int64(0)
	return s.transfer(ctx, o.Size, min(o.Size, maxBatch), func(ctx context.Context, moved progress) error {
		var kept int64
		if name != "" && !s.streamsZstd() {
			state, _ := s.streams.QueryWriteStatus(ctx, &bytestream.QueryWriteStatusRequest{ResourceName: name})
			if state.GetComplete() {
				return nil
			}
			kept = min(max(state.GetCommittedSize(), 0), o.Size)
		}
		if kept == 0 {
			name = s.resource("uploads/"+newUUID(), o.Blob)
		}
		err := s.send(ctx, o, &streamWriter{name: name, skip: kept, offset: kept, moved: moved})
		switch {
		case isCut(err) && kept > furthest:
			furthest = kept
			return errResume
		case isCut(err) && status.Code(err) != codes.Unavailable:
			return status.Error(codes.Aborted, status.Convert(err).Message())
		}
		return err
	})
}

func (s *server) send(ctx context.Context, o offered, w *streamWriter) (err error) {
	w.stream, err = s.streams.Write(ctx)
	if err != nil {
		return err
	}
	start := w.offset
	err = pack(w, o, s.streamsZstd())
	if err == nil {
		err = w.send(nil, true)
	}
	s.sent.Add(w.offset - start)
	// A server ends the stream early if it refuses the blob, or has got it from someone else.
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	answer, err := w.stream.CloseAndRecv()
	if err != nil {
		return err
	}
	const hadItCompressed = -1
	if kept := answer.CommittedSize; kept == o.Size || s.streamsZstd() && (kept == w.offset || kept == hadItCompressed) {
		return nil
	}
	return fmt.Errorf("the server kept %d of a blob's %d bytes", answer.CommittedSize, o.Size)
}

func pack(to io.Writer, o offered, compressed bool) error {
	if !compressed {
		return o.write(to)
	}
	encoder, err := zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	if err != nil {
		return err
	}
	err = o.write(encoder)
	if err != nil {
		return err
	}
	return encoder.Close()
}

// streamWriter holds back the last piece, which must be marked as such and go only if the content proved right.
type streamWriter struct {
	stream bytestream.ByteStream_WriteClient
	name   string
	moved  progress
	skip   int64 // bytes still to come that the server has
	offset int64
	held   []byte
}

func (w *streamWriter) Write(data []byte) (int, error) {
	skipped := min(w.skip, int64(len(data)))
	w.skip -= skipped
	for piece := range slices.Chunk(data[skipped:], stride) {
		if err := w.send(bytes.Clone(piece), false); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// send sends the piece that is held, and holds next.
func (w *streamWriter) send(next []byte, last bool) (err error) {
	if len(w.held) > 0 || last {
		err = w.stream.Send(&bytestream.WriteRequest{ResourceName: w.name, WriteOffset: w.offset, Data: w.held, FinishWrite: last})
		w.moved(len(w.held))
		w.name, w.offset = "", w.offset+int64(len(w.held))
	}
	w.held = next
	return err
}
