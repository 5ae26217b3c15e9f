package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

var errDamaged = errors.New("a blob does not match its digest")

func blobOf(data []byte) store.Blob {
	return store.Blob{Digest: digest.Bytes(data), Size: int64(len(data))}
}

func toWire(blob store.Blob) *repb.Digest {
	return &repb.Digest{Hash: blob.Digest.String(), SizeBytes: blob.Size}
}

// fromWire returns, for a digest that is malformed, a blob that no content matches.
func fromWire(d *repb.Digest) store.Blob {
	sum, _ := digest.Parse(d.GetHash())
	return store.Blob{Digest: sum, Size: max(d.GetSizeBytes(), 0)}
}

// inBatches sorts items into batches that the server takes, and those too large for any.
func inBatches[T any](items []T, limit int64, size func(T) int64) (batches [][]T, large []T) {
	const framing = 128 // a digest and the fields around it
	var room int64
	for _, item := range items {
		switch need := size(item) + framing; {
		case need > limit:
			large = append(large, item)
		case need > room:
			batches, room = append(batches, []T{item}), limit-need
		default:
			batches[len(batches)-1], room = append(batches[len(batches)-1], item), room-need
		}
	}
	return batches, large
}

// wanted is a blob to download.
type wanted struct {
	store.Blob
	inline []byte // what came with the result, if anything
	// take reads the content, again from the start if it is called again. A
	// read fails, at the latest in place of the end, if the content is wrong.
	take func(io.Reader) error
}

// into returns a blob to download into memory.
func into(data *[]byte, d *repb.Digest, inline []byte) wanted {
	w := wanted{Blob: fromWire(d), inline: inline, take: func(content io.Reader) (err error) {
		*data, err = io.ReadAll(content)
		return err
	}}
	if d == nil { // what a command printed may come without a digest
		w.Blob = blobOf(inline)
	}
	return w
}

func (s *server) download(ctx context.Context, blobs ...wanted) error {
	var missing []wanted
	for _, w := range blobs {
		if blobOf(w.inline) != w.Blob { // the empty blob is always at hand
			missing = append(missing, w)
		} else if err := w.take(bytes.NewReader(w.inline)); err != nil {
			return err
		} else {
			s.received.Add(w.Size)
		}
	}
	batches, streamed := inBatches(missing, s.batchLimit(), func(w wanted) int64 { return w.Size })
	for _, batch := range batches {
		if !s.noBatchRead.Load() {
			err := s.readBatch(ctx, batch)
			if err == nil {
				continue
			}
			if status.Code(err) != codes.Unimplemented {
				return err
			}
			s.noBatchRead.Store(true)
		}
		streamed = append(streamed, batch...)
	}
	for _, w := range streamed {
		if err := s.checked(w.Blob, s.readStream(ctx, w)); err != nil {
			return err
		}
	}
	return nil
}

// checked notes what a failed download says of a blob, so that a later upload sends it again. It returns err.
func (s *server) checked(blob store.Blob, err error) error {
	if err != nil {
		s.blobs.Delete(blob)
	}
	if errors.Is(err, errDamaged) || status.Code(err) == codes.DataLoss {
		s.damaged.Store(blob, nil)
		s.warn("damage", "tell whoever runs the server", "the server %s holds a damaged copy of the blob %s, which is not used", s.url, blob.Digest)
	}
	return err
}

func (s *server) readBatch(ctx context.Context, batch []wanted) error {
	question, total := &repb.BatchReadBlobsRequest{InstanceName: s.settings.Instance}, int64(0)
	for _, w := range batch {
		question.Digests, total = append(question.Digests, toWire(w.Blob)), total+w.Size
	}
	if s.streamsZstd() {
		question.AcceptableCompressors = []repb.Compressor_Value{repb.Compressor_IDENTITY, repb.Compressor_ZSTD}
	}
	var answer *repb.BatchReadBlobsResponse
	err := s.transfer(ctx, total, total, func(ctx context.Context, _ progress) (err error) {
		answer, err = s.cas.BatchReadBlobs(ctx, question)
		return err
	})
	if err != nil {
		return s.judgeRead(err)
	}
	for _, w := range batch {
		i := slices.IndexFunc(answer.Responses, func(r *repb.BatchReadBlobsResponse_Response) bool { return fromWire(r.Digest) == w.Blob })
		if i < 0 {
			return errors.New("the server left a blob out of its answer")
		}
		data := answer.Responses[i].Data
		s.received.Add(int64(len(data)))
		if answer.Responses[i].Compressor == repb.Compressor_ZSTD {
			data = s.codec.decompress(data)
		}
		if err = status.ErrorProto(answer.Responses[i].Status); err == nil && blobOf(data) != w.Blob {
			err = errDamaged
		} else if err == nil {
			err = w.take(bytes.NewReader(data))
		}
		if s.checked(w.Blob, err) != nil {
			return err
		}
	}
	return nil
}
