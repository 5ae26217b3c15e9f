package remote

import (
	"slices"
	"sync"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"github.com/klauspost/compress/zstd"
)

func (s *server) streamsZstd() bool {
	return slices.Contains(s.capabilities.GetCacheCapabilities().GetSupportedCompressors(), repb.Compressor_ZSTD)
}

func (s *server) batchesZstd() bool {
	return slices.Contains(s.capabilities.GetCacheCapabilities().GetSupportedBatchUpdateCompressors(), repb.Compressor_ZSTD)
}

// codec packs and unpacks the blobs of batches. Its zero value is ready, and safe for concurrent use.
type codec struct {
	making  sync.Once
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

func (c *codec) prepare() {
	c.making.Do(func() { // only a wrong option is an error
		c.encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
		c.decoder, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxMessage))
	})
}

func (c *codec) compress(data []byte) []byte {
	c.prepare()
	return c.encoder.EncodeAll(data, nil)
}

// decompress leaves it to the blob's digest to find that the data is damaged.
func (c *codec) decompress(data []byte) []byte {
	c.prepare()
	data, _ = c.decoder.DecodeAll(data, nil)
	return data
}
