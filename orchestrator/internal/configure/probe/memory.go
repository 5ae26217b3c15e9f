package probe

import (
	"slices"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/sealed"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
	"ortbuild/orchestrator/internal/build/engine"
	"ortbuild/toolchain"
)

// recordKind names the format of stored answers. Raise its number when answers gain or change a meaning.
const recordKind = "probe 4"

// Shared holds the answers of all the configurations of one process.
type Shared struct {
	// Remote, unless nil, is asked for what the store lacks. Set it before use.
	Remote Remote
	// Pool runs the builds of whole projects, and those that are made ahead. It may be nil.
	Pool *engine.Pool

	store    *store.Store
	view     *observe.View
	slots    sync.Map // question to *slot
	wrappers sync.Map // see isWrapper
}

// NewShared returns a cache that is backed by a store.
func NewShared(s *store.Store) *Shared {
	return &Shared{store: s, view: observe.NewView(observe.Options{Store: s})}
}

// slot lets one configuration find an answer while the others wait for it.
type slot struct {
	sync.Mutex
	answer    *answer
	published *answer // the last that the remote cache was offered, or gave
}

// result is what the tools said and made.
type result struct {
	Compiler *toolchain.Compiler `json:",omitempty"`
	Built    bool
	Printed  []string // by each command that ran, with portable names of folders
	Product  []byte
}

// answer is a result and the inputs that it depends on.
type answer struct {
	result `json:"-"`
	// Sealed is the result as it is stored.
	Sealed []byte

	// Inputs are the files outside the project's folders, and Record is how they were.
	Inputs []string
	Record []byte
	// Local maps the files inside those folders, by their portable names, to their content's digest.
	Local map[string]string
	// Home is set to the folders if the product has their names in it.
	Home actor.Roots
	// Native marks what depends on this machine's processor.
	Native bool `json:",omitempty"`

	programs observe.Programs // until they are in the Record
	// passing marks what may be otherwise next time for reasons that are not on record.
	passing bool
}

// remember returns the answer to a question if it still holds, and otherwise the one that find gives, with its inputs recorded.
func (p *Prober) remember(q question, at actor.Roots, find func() (*answer, error)) (*answer, error) {
	entry, _ := p.shared.slots.LoadOrStore(q, &slot{})
	s, key := entry.(*slot), q.ticket()
	s.Lock()
	defer s.Unlock()
	if s.answer == nil {
		s.answer = p.shared.load(key).opened(q)
	}
	found := s.answer
	record := p.recordIfHolds(found, at)
	if record == nil {
		found = p.fromElsewhere(key, at).opened(q)
		if found != nil {
			s.published = found
		} else {
			var err error
			if found, err = find(); err != nil {
				return nil, err
			}
			if found.Sealed, err = sealed.Seal(q, found.result); err != nil {
				return nil, err
			}
		}
		record = observe.DecodeRecord(found.Record)
		if !found.passing {
			s.answer = found
			p.shared.save(key, found)
		}
	}
	p.used.Store(key, nil)
	if found != s.published && !found.passing {
		s.published = found
		p.shared.publish(key, found)
	}
	p.include(record)
	return found, nil
}

// include makes an answer's inputs the configuration's, without reading them again. Most are those of an earlier answer too.
func (p *Prober) include(record *observe.Record) {
	record.Answers = slices.DeleteFunc(record.Answers, func(a observe.Answer) bool {
		_, known := p.included.LoadOrStore(a.Name, nil)
		return known
	})
	p.host.Include(record)
}

// opened returns a stored answer with its result, or nil if it is nil or damaged.
func (found *answer) opened(q question) *answer {
	if found == nil || !sealed.Open(q, found.Sealed, &found.result) {
		return nil
	}
	return found
}

func (s *Shared) load(key ticket) *answer {
	var found answer
	if data, ok := s.store.GetRecord(recordKind, key.address()); !ok || !sealed.Open(key, data, &found) {
		return nil
	}
	return &found
}

// save may fail: a store that is full or read-only only makes the next run slower.
func (s *Shared) save(key ticket, found *answer) {
	if data, err := sealed.Seal(key, found); err == nil {
		_ = s.store.PutRecord(recordKind, key.address(), data)
	}
}

// recordInputs sorts a fresh answer's inputs, and notes how they are now.
func (p *Prober) recordInputs(found *answer, at actor.Roots) {
	all := found.Inputs
	found.Inputs, found.Local = nil, map[string]string{}
	for _, file := range all {
		if name := at.Abstract(file); name != file {
			found.Local[name] = p.content(file)
		} else {
			found.Inputs = append(found.Inputs, file)
		}
	}
	found.Record = p.shared.record(found.Inputs, found.programs)
}

// record returns a record of how files are now.
func (s *Shared) record(files []string, programs observe.Programs) []byte {
	const large = 256 << 10
	r := observe.Record{Programs: programs}
	for _, file := range files {
		r.Answers = append(r.Answers, s.view.AskCheaply(file, large))
	}
	return r.Encode()
}

// recordIfHolds returns an answer's record if the answer, which may be nil, is right for this configuration; else nil.
func (p *Prober) recordIfHolds(found *answer, at actor.Roots) *observe.Record {
	if found == nil || found.Home != (actor.Roots{}) && found.Home != at {
		return nil
	}
	for name, content := range found.Local {
		if p.content(at.Concrete(name)) != content {
			return nil
		}
	}
	record := observe.DecodeRecord(found.Record)
	if reason, _ := p.view.Check(record, observe.Tolerance{}); reason != "" {
		return nil
	}
	return record
}

// content returns the digest of a file as the configuration sees it, or "" if there is none.
func (p *Prober) content(file string) string {
	data, err := p.host.ReadFile(file)
	if err != nil {
		return ""
	}
	return digest.Bytes(data).String()
}
