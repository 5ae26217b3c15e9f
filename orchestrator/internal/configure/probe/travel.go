package probe

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"os"
	"slices"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/sealed"
	"ortbuild/internal/base/wire"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
)

// An answer's record knows large files by their inodes and times, which mean
// nothing on another machine. To travel, it names the content of each instead.
const (
	// PortableKind is the kind of the records that hold answers from elsewhere.
	PortableKind = recordKind + ", portable 1"
	// maxPortable is for how many different machines a key keeps an answer.
	maxPortable = 8

	usedFormat = "ortbuild probes used 2"
	usedFile   = "/.ortbuild/probes"
)

// Remote is a cache beyond this machine.
type Remote interface {
	Fetch(ctx context.Context, key digest.Digest) (*store.Result, bool)
	Uploading() bool
	Amend(key digest.Digest, change func(old *store.Result) *store.Result)
}

// portable is an answer without its Inputs and Record.
type portable struct {
	Answer   answer
	Contents map[string]string // of the inputs
	Programs []byte            // a record with only what wrappers may have read of the environment
}

func decodePortable(key ticket, data []byte) (list []portable) {
	if !sealed.Open(key, data, &list) {
		return nil
	}
	return list
}

// decodeRemote returns the answers in a remote cache's result, whose output must be text.
func decodeRemote(key ticket, remote *store.Result) []portable {
	data, _ := base64.StdEncoding.DecodeString(remote.Output) // what is damaged does not unseal
	return decodePortable(key, data)
}

func remoteKey(key ticket) digest.Digest { return digest.Strings(PortableKind, key.address().String()) }

// describeFile says what a path leads to, in a way that is the same on every machine.
func (s *Shared) describeFile(file string) string {
	a := s.view.Ask(observe.Content, file)
	if a.Kind == observe.Folder {
		return "folder"
	}
	return fmt.Sprint(a.Kind, a.Digest)
}

// pack returns an answer's portable form, unless it no longer holds or holds only here.
func (s *Shared) pack(found *answer) (portable, bool) {
	packed := portable{Answer: *found, Contents: map[string]string{}}
	packed.Answer.Inputs, packed.Answer.Record = nil, nil
	for _, file := range found.Inputs {
		packed.Contents[file] = s.describeFile(file)
	}
	record := observe.DecodeRecord(found.Record)
	packed.Programs = (&observe.Record{Programs: record.Programs}).Encode()
	reason, _ := s.view.Check(record, observe.Tolerance{ProgramVariables: true})
	return packed, !found.Native && reason == ""
}

// fromElsewhere returns an answer that holds here, from an imported bundle or the remote cache, or nil.
func (p *Prober) fromElsewhere(key ticket, at actor.Roots) *answer {
	imported, _ := p.shared.store.GetRecord(PortableKind, key.address())
	if found := p.choose(decodePortable(key, imported), at); found != nil || p.shared.Remote == nil {
		return found
	}
	result, ok := p.shared.Remote.Fetch(p.ctx, remoteKey(key))
	if !ok {
		return nil
	}
	return p.choose(decodeRemote(key, result), at)
}

func (p *Prober) choose(list []portable, at actor.Roots) *answer {
	for _, candidate := range list {
		found := &candidate.Answer
		found.Inputs = slices.Sorted(maps.Keys(candidate.Contents))
		if slices.ContainsFunc(found.Inputs, func(file string) bool { return p.shared.describeFile(file) != candidate.Contents[file] }) {
			continue
		}
		found.Record = p.shared.record(found.Inputs, observe.DecodeRecord(candidate.Programs).Programs)
		if p.recordIfHolds(found, at) != nil {
			return found
		}
	}
	return nil
}

// publish adds an answer to those that the remote cache has for its key.
func (s *Shared) publish(key ticket, found *answer) {
	if s.Remote == nil || !s.Remote.Uploading() {
		return
	}
	own, ok := s.pack(found)
	if !ok {
		return
	}
	s.Remote.Amend(remoteKey(key), func(old *store.Result) *store.Result {
		var known []portable
		if old != nil {
			known = decodeRemote(key, old)
		}
		same := func(other portable) bool {
			return maps.Equal(other.Contents, own.Contents) && maps.Equal(other.Answer.Local, own.Answer.Local) && other.Answer.Home == own.Answer.Home
		}
		data, err := sealed.Seal(key, append([]portable{own}, known[:min(len(known), maxPortable-1)]...))
		if err != nil || slices.ContainsFunc(known, same) {
			return nil
		}
		return &store.Result{Output: base64.StdEncoding.EncodeToString(data)}
	})
}

// SaveUsed adds the questions that this prober was asked to a build folder's
// list. Earlier ones stay, since a project asks most of them only the first time.
func (p *Prober) SaveUsed(buildDir string) error {
	keys := loadUsed(buildDir)
	before := len(keys)
	p.used.Range(func(key, _ any) bool {
		if !slices.Contains(keys, key.(ticket)) {
			keys = append(keys, key.(ticket))
		}
		return true
	})
	if len(keys) == before {
		return nil
	}
	e := wire.NewFrame(usedFormat)
	e.Len(len(keys))
	for _, key := range keys {
		e.Digest(digest.Digest(key))
	}
	return os.WriteFile(buildDir+usedFile, e.Seal(), 0o666)
}

func loadUsed(buildDir string) []ticket {
	data, _ := os.ReadFile(buildDir + usedFile) // without it, an export lacks the probes
	d := wire.OpenFrame(usedFormat, data)
	return wire.List(d, func() ticket { return ticket(d.Digest()) })
}

// Export returns, by key, the records of PortableKind that answer what a build folder's project asked.
func (s *Shared) Export(buildDir string) map[digest.Digest][]byte {
	records := map[digest.Digest][]byte{}
	for _, key := range loadUsed(buildDir) {
		found := s.load(key)
		if found == nil {
			continue
		}
		if packed, ok := s.pack(found); ok {
			if data, err := sealed.Seal(key, []portable{packed}); err == nil {
				records[key.address()] = data
			}
		}
	}
	return records
}
