package remote

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"path"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/genproto/googleapis/bytestream"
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

// resource names a blob for ByteStream. The instance's name is the server's business, and stays as it is.
func (s *server) resource(kind string, blob store.Blob) string {
	name := path.Join(kind, blob.Digest.String(), fmt.Sprint(blob.Size))
	if s.settings.Instance == "" {
		return name
	}
	return s.settings.Instance + "/" + name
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
	var answer *repb.BatchReadBlobsResponse
	err := s.transfer(ctx, total, total, func(ctx context.Context, _ progress) (err error) {
		answer, err = s.cas.BatchReadBlobs(ctx, question)
		return err
	})
	if err != nil {
		return err
	}
	for _, w := range batch {
		i := slices.IndexFunc(answer.Responses, func(r *repb.BatchReadBlobsResponse_Response) bool { return fromWire(r.Digest) == w.Blob })
		if i < 0 {
			return errors.New("the server left a blob out of its answer")
		}
		data := answer.Responses[i].Data
		s.received.Add(int64(len(data)))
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

func (s *server) readStream(ctx context.Context, w wanted) error {
	return s.transfer(ctx, w.Size, min(w.Size, maxBatch), func(ctx context.Context, moved progress) error {
		stream, err := s.streams.Read(ctx, &bytestream.ReadRequest{ResourceName: s.resource("blobs", w.Blob)})
		if err != nil {
			return err
		}
		content := &verifier{want: w.Blob, hash: sha256.New(), next: func() ([]byte, error) {
			piece, err := stream.Recv()
			moved(len(piece.GetData()))
			s.received.Add(int64(len(piece.GetData())))
			return piece.GetData(), err
		}}
		if err = w.take(content); content.err != nil && !errors.Is(content.err, io.EOF) {
			return content.err // as the server put it
		}
		return err
	})
}

// verifier reads a blob piece by piece, and no further than its size.
type verifier struct {
	want store.Blob
	next func() ([]byte, error)
	hash hash.Hash
	size int64
	rest []byte
	err  error
}

func (v *verifier) Read(buffer []byte) (int, error) {
	for len(v.rest) == 0 && v.err == nil {
		v.rest, v.err = v.next()
		v.hash.Write(v.rest)
		v.size += int64(len(v.rest))
		if v.size > v.want.Size || errors.Is(v.err, io.EOF) && v.want != (store.Blob{Digest: digest.Digest(v.hash.Sum(nil)), Size: v.size}) {
			v.err = errDamaged
		}
	}
	if v.err != nil {
		return 0, v.err
	}
	n := copy(buffer, v.rest)
	v.rest = v.rest[n:]
	return n, nil
}
