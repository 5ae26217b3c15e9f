//go:build unix

package remote

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/genproto/googleapis/bytestream"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func (f *fake) requireZstd() {
	if len(f.capabilities.CacheCapabilities.SupportedCompressors) == 0 {
		f.t.Error("zstd was not offered")
	}
}

func (f *fake) packBlob(data []byte) []byte {
	f.requireZstd()
	encoder, _ := zstd.NewWriter(nil)
	return encoder.EncodeAll(data, nil)
}

func (f *fake) unpackBlob(data []byte, compressed bool) []byte {
	if !compressed {
		return data
	}
	f.requireZstd()
	decoder, _ := zstd.NewReader(nil)
	defer decoder.Close()
	data, err := decoder.DecodeAll(data, nil)
	if err != nil {
		f.t.Error(err)
	}
	return data
}

// parseResource holds a name to the API's grammar. upload is the pattern of what precedes the kind of blob.
func (f *fake) parseResource(resource, upload string) (hash string, compressed bool) {
	instance := strings.TrimPrefix(f.instance+"/", "/")
	parts := regexp.MustCompile("^" + instance + upload + `(blobs|compressed-blobs/zstd)/([0-9a-f]{64})/\d+$`).FindStringSubmatch(resource)
	if parts == nil {
		f.t.Errorf("%s is no resource of the instance %q", resource, f.instance)
		return "", false
	}
	return parts[2], parts[1] != "blobs"
}

func (f *fake) Read(q *bytestream.ReadRequest, stream bytestream.ByteStream_ReadServer) error {
	hash, compressed := f.parseResource(q.ResourceName, "")
	data, err := f.get(hash)
	if err != nil {
		return err
	}
	data = data[q.ReadOffset:]
	if compressed {
		data = f.packBlob(data)
	}
	sent := 0
	for piece := range slices.Chunk(data, 3000) {
		sent += len(piece)
		if f.stallAfter > 0 && sent > f.stallAfter {
			<-stream.Context().Done()
			return stream.Context().Err()
		}
		err = stream.Send(&bytestream.ReadResponse{Data: piece})
	}
	return err
}

func (f *fake) Write(stream bytestream.ByteStream_WriteServer) error {
	piece, err := stream.Recv()
	if err != nil {
		return err
	}
	var data []byte
	name := piece.ResourceName
	hash, compressed := f.parseResource(name, "uploads/[-0-9a-f]{36}/")
	f.locked(func() { data = slices.Clone(f.partial[name]) })
	for start := len(data); err == nil; piece, err = stream.Recv() {
		if piece.WriteOffset != int64(len(data)) {
			f.t.Error("a write has the wrong offset")
		}
		data = append(data, piece.Data...)
		if piece.FinishWrite {
			if f.put(f.unpackBlob(data, compressed)).Hash != hash {
				f.t.Error("a write has the wrong digest")
			}
			return stream.SendAndClose(&bytestream.WriteResponse{CommittedSize: int64(len(data))})
		}
		if f.stallAfter > 0 && len(data)-start > f.stallAfter {
			f.locked(func() { f.partial[name] = data })
			<-stream.Context().Done()
			return stream.Context().Err()
		}
	}
	return err
}

func (f *fake) QueryWriteStatus(_ context.Context, q *bytestream.QueryWriteStatusRequest) (*bytestream.QueryWriteStatusResponse, error) {
	var data []byte
	f.locked(func() { data = f.partial[q.ResourceName] })
	if data == nil {
		return nil, status.Error(codes.NotFound, "no such upload")
	}
	return &bytestream.QueryWriteStatusResponse{CommittedSize: int64(len(data))}, nil
}
