package engine

import (
	"io/fs"

	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// evidence is what the runs of a command under one key have shown. Their times are
// that of the run, and then that of each file that it read or folder that it listed.
type evidence struct {
	observe.Evidence
	// products and printed are those of the latest run that agreed. They are empty until one has.
	products []product
	printed  string
}

// serves reports whether a run that had some times and circumstances would make the products.
func (e *evidence) serves(times []observe.Span, has observe.Circumstances) bool {
	return len(e.products) > 0 && e.Covers(times, has)
}

func (e *evidence) encode() []byte {
	var out wire.Encoder
	e.Encode(&out)
	encodeProducts(&out, e.products)
	out.String(e.printed)
	return out.Data
}

func encodeProducts(out *wire.Encoder, products []product) {
	out.Len(len(products))
	for _, p := range products {
		out.String(p.Path)
		out.Uint(uint64(p.Kind))
		out.Bool(p.Checked)
		out.Bool(p.InPlace)
		out.Bool(p.Probed)
		out.Uint(uint64(p.mode))
		out.Digest(p.blob.Digest)
		out.Int(p.blob.Size)
	}
}

// decodeEvidence returns none for data that is missing or damaged.
func decodeEvidence(data []byte) *evidence {
	d := wire.NewDecoder(data)
	e := &evidence{Evidence: observe.DecodeEvidence(d)}
	e.products = wire.List(d, func() product {
		write := observe.Write{Path: d.String(), Kind: observe.Kind(d.Uint()), Checked: d.Bool(), InPlace: d.Bool(), Probed: d.Bool(), WasEmpty: true}
		return product{write, fs.FileMode(d.Uint()), store.Blob{Digest: d.Digest(), Size: d.Int()}}
	})
	e.printed = d.String()
	if d.Err() != nil {
		return &evidence{}
	}
	return e
}
