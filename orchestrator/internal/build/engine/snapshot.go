package engine

import (
	"os"
	"sync/atomic"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/quickio"
	"ortbuild/internal/base/wire"
)

const snapshotFormat = "ortbuild snapshot 1"

// snapshot is the flat list of every node's signature and content as the last
// build left them. If that build succeeded, it also states that its goal is met
// for as long as the needed nodes keep their content, which is all that a
// build with nothing to do has to check.
type snapshot struct {
	graph     digest.Digest
	goal      digest.Digest // zero if none is met
	total     int
	artifacts []*node
}

func encodeSignature(e *wire.Encoder, s signature) {
	e.Uint(uint64(s.kind))
	e.Int(s.Size)
	e.Int(s.Modified)
	e.Int(s.Changed - s.Modified)
	e.Uint(s.Inode)
}

func decodeSignature(d *wire.Decoder) signature {
	s := signature{kind: kind(d.Uint()), Stamp: quickio.Stamp{Size: d.Int(), Modified: d.Int()}}
	s.Changed, s.Inode = s.Modified+d.Int(), d.Uint()
	return s
}

func encodeContent(e *wire.Encoder, c content) {
	if e.Uint(uint64(c.kind)); c.kind != absent {
		e.Digest(c.digest)
	}
}

func decodeContent(d *wire.Decoder) content {
	c := content{kind: kind(d.Uint())}
	if c.kind != absent {
		c.digest = d.Digest()
	}
	return c
}

// loadSnapshot fills an empty f. A missing or damaged snapshot only costs reading the files again.
func loadSnapshot(buildDir string, f *files) snapshot {
	data, _ := os.ReadFile(statePath(buildDir, snapshotFile))
	return decodeSnapshot(data, f)
}

func decodeSnapshot(data []byte, f *files) snapshot {
	d := wire.OpenFrame(snapshotFormat, data)
	s := snapshot{graph: d.Digest(), goal: d.Digest(), total: int(d.Uint())}
	nodes := make([]node, d.Len())
	all := make([]*node, len(nodes))
	for i := range nodes {
		n := &nodes[i]
		n.path, n.signature, n.trusted, n.needed = d.String(), decodeSignature(d), d.Bool(), d.Bool()
		n.latest.Store(n.fact(decodeContent(d)))
		all[i] = n
	}
	s.artifacts = wire.List(d, func() *node { return wire.Pick(d, all) })
	if d.Err() != nil {
		return snapshot{}
	}
	f.all = all
	return s
}

// save writes the nodes that keep accepts. No job may be running.
func (s snapshot) save(buildDir string, f *files, keep func(*node) bool) error {
	kept, size := make([]*node, 0, len(f.all)), 0
	positions := make(map[*node]int, len(s.artifacts))
	for _, n := range s.artifacts {
		positions[n] = 0
	}
	for _, n := range f.all {
		if n.latest.Load() != nil && (n.needed || keep(n)) {
			if _, isArtifact := positions[n]; isArtifact {
				positions[n] = len(kept)
			}
			kept, size = append(kept, n), size+len(n.path)+72
		}
	}
	e := wire.NewFrame(snapshotFormat)
	e.Data = append(make([]byte, 0, size+1024), e.Data...)
	e.Digest(s.graph)
	e.Digest(s.goal)
	e.Len(s.total)
	e.Len(len(kept))
	for _, n := range kept {
		e.String(n.path)
		encodeSignature(e, n.signature)
		e.Bool(n.trusted)
		e.Bool(n.needed)
		encodeContent(e, n.latest.Load().content)
	}
	e.Len(len(s.artifacts))
	for _, n := range s.artifacts {
		e.Len(positions[n])
	}
	return replaceFile(statePath(buildDir, snapshotFile), e.Seal())
}

// unchanged looks at every needed node, and reports whether all hold what the snapshot says.
func (f *files) unchanged() bool {
	var changed atomic.Bool
	epoch := f.epoch.Load()
	check := func(dir string, siblings []*node) {
		const worthOpening = 4
		var within quickio.Folder
		if len(siblings) >= worthOpening {
			within = quickio.OpenFolder(dir)
			defer within.Close()
		}
		for _, n := range siblings {
			if n.trusted && !n.isVariable() && signatureOf(within.Stat(n.path)) == n.signature {
				n.epoch.Store(epoch)
			} else if before := n.latest.Load(); f.observe(n) != before {
				changed.Store(true)
			}
		}
	}
	parallel.Batches(len(f.all), func(start, end int) bool {
		for batch := f.all[start:end]; len(batch) > 0; {
			dir, run := folderOf(batch[0].path), 1
			for run < len(batch) && batch[run].needed == batch[0].needed && folderOf(batch[run].path) == dir {
				run++
			}
			if batch[0].needed {
				check(dir, batch[:run])
			}
			batch = batch[run:]
		}
		return true
	})
	return !changed.Load()
}
