package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/store"
)

var errTooLarge = errors.New("a file is larger than the server takes")

// offered is a blob to upload.
type offered struct {
	store.Blob
	// write sends the content, and fails at the end if that was not the blob's.
	write func(io.Writer) error
}

func offerBytes(data []byte) offered {
	return offered{blobOf(data), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}}
}

func offerFile(path string, blob store.Blob) offered {
	return offered{blob, func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		hash := sha256.New()
		if _, err = digest.Copy(io.MultiWriter(hash, w), io.LimitReader(file, blob.Size)); err == nil && digest.Digest(hash.Sum(nil)) != blob.Digest {
			err = fmt.Errorf("%s changed", path)
		}
		return err
	}}
}

// parcel is the blobs that a call will refer to.
type parcel struct {
	blobs []offered
	err   error // the first message that could not be encoded, as for a name that is not UTF-8
}

func (p *parcel) add(blob offered) *repb.Digest {
	p.blobs = append(p.blobs, blob)
	return toWire(blob.Blob)
}

func (p *parcel) addMessage(message proto.Message) *repb.Digest {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	p.err = cmp.Or(p.err, err)
	return p.add(offerBytes(data))
}

// delivery is the upload of some blobs, which all who need them wait for.
type delivery struct {
	done chan struct{}
	err  error
}

// upload returns when the server has the blobs. A header that a hundred compiles read is asked about and sent once.
func (s *server) upload(ctx context.Context, blobs []offered) error {
	limit := s.capabilities.GetCacheCapabilities().GetMaxCasBlobSizeBytes()
	if limit > 0 && slices.ContainsFunc(blobs, func(o offered) bool { return o.Size > limit }) {
		return errTooLarge
	}
	own, others := &delivery{done: make(chan struct{})}, map[*delivery][]offered{}
	var claimed []offered
	for _, o := range blobs {
		if other, taken := s.blobs.LoadOrStore(o.Blob, own); !taken {
			claimed = append(claimed, o)
		} else if other != own {
			others[other.(*delivery)] = append(others[other.(*delivery)], o)
		}
	}
	own.err = s.deliver(ctx, claimed)
	if own.err != nil {
		s.forget(claimed)
	}
	close(own.done)
	if own.err != nil {
		return own.err
	}
	for other, shared := range others {
		select {
		case <-other.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if other.err != nil { // perhaps over a blob that is none of ours
			if err := s.upload(ctx, shared); err != nil {
				return err
			}
		}
	}
	return nil
}

// forget drops the belief that the server has some blobs.
func (s *server) forget(blobs []offered) {
	for _, o := range blobs {
		s.blobs.Delete(o.Blob)
	}
}

func (s *server) deliver(ctx context.Context, blobs []offered) error {
	missing, err := s.findMissing(ctx, blobs)
	if err != nil {
		return err
	}
	var sending errgroup.Group
	sending.SetLimit(4)
	batches, large := inBatches(missing, s.batchLimit(), func(o offered) int64 { return o.Size })
	for _, batch := range batches {
		sending.Go(func() (err error) {
			defer diag.Recover(&err)
			return s.writeSmall(ctx, batch)
		})
	}
	for _, o := range large {
		sending.Go(func() (err error) {
			defer diag.Recover(&err)
			return s.writeStream(ctx, o)
		})
	}
	return sending.Wait()
}

func (s *server) findMissing(ctx context.Context, blobs []offered) (missing []offered, err error) {
	const perCall, digestSize = 4096, 80
	for some := range slices.Chunk(blobs, perCall) {
		question := &repb.FindMissingBlobsRequest{InstanceName: s.settings.Instance}
		for _, o := range some {
			question.BlobDigests = append(question.BlobDigests, toWire(o.Blob))
		}
		absent := map[store.Blob]bool{}
		err := s.call(ctx, int64(len(some))*digestSize, func(ctx context.Context, _ progress) error {
			answer, err := s.cas.FindMissingBlobs(ctx, question)
			for _, d := range answer.GetMissingBlobDigests() {
				absent[fromWire(d)] = true
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, o := range some {
			if _, damaged := s.damaged.LoadAndDelete(o.Blob); damaged || absent[o.Blob] {
				missing = append(missing, o)
			}
		}
	}
	return missing, nil
}

func (s *server) writeSmall(ctx context.Context, batch []offered) error {
	if !s.noBatchWrite.Load() {
		if err := s.writeBatch(ctx, batch); status.Code(err) != codes.Unimplemented {
			return err
		}
		s.noBatchWrite.Store(true)
	}
	for _, o := range batch {
		if err := s.writeStream(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) writeBatch(ctx context.Context, batch []offered) error {
	question, total := &repb.BatchUpdateBlobsRequest{InstanceName: s.settings.Instance}, int64(0)
	for _, o := range batch {
		var data bytes.Buffer
		if err := o.write(&data); err != nil {
			return err
		}
		blob := &repb.BatchUpdateBlobsRequest_Request{Digest: toWire(o.Blob), Data: data.Bytes()}
		if s.batchesZstd() {
			if packed := s.codec.compress(blob.Data); len(packed) < len(blob.Data) {
				blob.Data, blob.Compressor = packed, repb.Compressor_ZSTD
			}
		}
		question.Requests = append(question.Requests, blob)
		total += int64(len(blob.Data))
	}
	return s.transfer(ctx, total, total, func(ctx context.Context, _ progress) error {
		answer, err := s.cas.BatchUpdateBlobs(ctx, question)
		if err == nil {
			s.sent.Add(total)
		}
		for _, response := range answer.GetResponses() { // each blob succeeds or fails by itself
			err = cmp.Or(err, status.ErrorProto(response.Status))
		}
		return err
	})
}
