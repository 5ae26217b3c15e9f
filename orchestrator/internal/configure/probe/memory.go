package probe

import (
	"strings"
	"sync"

	"ortbuild/internal/base/digest"
	"ortbuild/internal/observe"
	"ortbuild/internal/store"
	"ortbuild/toolchain"
)

// recordKind names the format of stored answers. Raise its number when answers gain or change a meaning.
const recordKind = "probe 3"

// Shared holds the answers of all the configurations of one process.
type Shared struct {
	// Remote, unless nil, is asked for what the store lacks. Set it before use.
	Remote Remote

	store    *store.Store
	view     *observe.View
	slots    sync.Map // question to *slot
	contents sync.Map // see describeFile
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
	Home folders
	// Native marks what depends on this machine's processor.
	Native bool `json:",omitempty"`

	// passing marks what may be otherwise next time for reasons that are not on record.
	passing bool
}

// remember returns the answer to a question if it still holds, and otherwise the one that find gives.
func (p *Prober) remember(q question, at folders, find func() (*answer, error)) (*answer, error) {
	entry, _ := p.shared.slots.LoadOrStore(q, &slot{})
	s, key := entry.(*slot), q.ticket()
	s.Lock()
	defer s.Unlock()
	if s.answer == nil {
		s.answer = p.shared.load(key).opened(q)
	}
	found := s.answer
	if found == nil || !p.holds(found, at) {
		found = p.fromElsewhere(key, at).opened(q)
		if found != nil {
			s.published = found
		} else {
			var err error
			if found, err = find(); err != nil {
				return nil, err
			}
			if found.Sealed, err = seal(q, found.result); err != nil {
				return nil, err
			}
			p.recordInputs(found, at)
		}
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
	p.host.Observe(found.Inputs...)
	return found, nil
}

// opened returns a stored answer with its result, or nil if it is nil or damaged.
func (found *answer) opened(q question) *answer {
	if found == nil || !unseal(q, found.Sealed, &found.result) {
		return nil
	}
	return found
}

func (s *Shared) load(key ticket) *answer {
	var found answer
	if data, ok := s.store.GetRecord(recordKind, key.address()); !ok || !unseal(key, data, &found) {
		return nil
	}
	return &found
}

// save may fail: a store that is full or read-only only makes the next run slower.
func (s *Shared) save(key ticket, found *answer) {
	if data, err := seal(key, found); err == nil {
		_ = s.store.PutRecord(recordKind, key.address(), data)
	}
}

// recordInputs sorts a fresh answer's inputs, and notes how they are now.
func (p *Prober) recordInputs(found *answer, at folders) {
	all := found.Inputs
	found.Inputs, found.Local = nil, map[string]string{}
	for _, file := range all {
		if name := at.portable(file); name != file {
			found.Local[name] = p.content(file)
		} else {
			found.Inputs = append(found.Inputs, file)
		}
	}
	found.Record = p.shared.record(found.Inputs)
}

// record returns a record of how files are now.
func (s *Shared) record(files []string) []byte {
	const large = 256 << 10
	var r observe.Record
	for _, file := range files {
		r.Answers = append(r.Answers, s.view.AskCheaply(file, large))
	}
	return r.Encode()
}

// inputsHold reports whether the files outside the project are as they were for an answer.
func (s *Shared) inputsHold(found *answer) bool {
	reason, _ := s.view.Check(observe.DecodeRecord(found.Record), observe.Tolerance{})
	return reason == ""
}

func (p *Prober) holds(found *answer, at folders) bool {
	if found.Home != (folders{}) && found.Home != at {
		return false
	}
	for name, content := range found.Local {
		if p.content(at.local(name)) != content {
			return false
		}
	}
	return p.shared.inputsHold(found)
}

// content returns the digest of a file as the configuration sees it, or "" if there is none.
func (p *Prober) content(file string) string {
	data, err := p.host.ReadFile(file)
	if err != nil {
		return ""
	}
	return digest.Bytes(data).String()
}

// folders are the top folders of the project that asks.
type folders struct{ Source, Build string }

const sourceToken, buildToken = "\x01source", "\x01build"

// portable replaces the folders' names in a text, so that it reads the same in another checkout.
func (f folders) portable(text string) string {
	for _, pair := range [][2]string{{f.Build, buildToken}, {f.Source, sourceToken}} {
		if len(pair[0]) > 1 {
			text = strings.TrimSuffix(strings.ReplaceAll(text+"/", pair[0]+"/", pair[1]+"/"), "/")
		}
	}
	return text
}

// local undoes portable.
func (f folders) local(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, buildToken, f.Build), sourceToken, f.Source)
}
