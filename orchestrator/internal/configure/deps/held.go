package deps

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"ortbuild/fetch"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/base/proc"
)

// holding is what one folder of a build has of a source that can move. The
// folder keeps that, whatever the origin and the store have since.
type holding struct {
	Identity string `json:"identity"`
	Commit   string `json:"commit,omitempty"`
	SHA256   string `json:"sha256,omitempty"`
	// Follows says that it is a branch, which is asked about again.
	Follows bool `json:"follows,omitempty"`
}

// holdings is the folder in which a build, with those that it starts, keeps a
// holding for each such source. It is "" for a script outside any build.
type holdings string

// The other files among the holdings. Each has a random text.
const (
	runFile      = "run"      // names the present run
	freshFile    = "fresh"    // changes with --fresh
	branchesFile = "branches" // changes whenever the project is configured
)

func holdingsBeside(journal string) holdings {
	if journal == "" {
		return ""
	}
	return holdings(filepath.Join(filepath.Dir(journal), "held"))
}

func (h holdings) path(name string) string { return filepath.Join(string(h), name) }

// file names a folder's holding in a way that outlasts a move of the build folder.
func (h holdings) file(dir string) string {
	if relative, err := filepath.Rel(string(h), dir); err == nil {
		dir = relative
	}
	return h.path(digest.Strings(dir).String()[:16] + ".json")
}

func readHolding(file string) (held holding, ok bool) {
	data, err := os.ReadFile(file)
	return held, err == nil && exactjson.Unmarshal(data, &held) == nil
}

func (h holdings) renew(name string) error {
	return filetree.Replace(h.path(name), []byte(rand.Text()))
}

// Run returns the name of the run that a process with this environment is part of, or "" if it starts one.
func Run(env []string) string {
	h := holdingsBeside(proc.Getenv(env, journalVariable))
	if h == "" {
		return ""
	}
	name, _ := os.ReadFile(h.path(runFile))
	return string(name)
}

// Announce tells the download steps in buildDir which run they are part of, so that they need not ask what it has asked.
func Announce(buildDir, run string) {
	file := holdingsBeside(journalDir(buildDir)).path(runFile)
	if _, err := os.Stat(file); err == nil && filetree.Replace(file, []byte(run)) != nil {
		_ = os.Remove(file) // then each step asks for itself
	}
}

// FollowsBranch reports whether the project in buildDir has a dependency at a remote branch that nothing pins.
func FollowsBranch(buildDir string) bool {
	entries, _ := LoadOwn(buildDir)
	h := holdingsBeside(journalDir(buildDir))
	files, _ := os.ReadDir(string(h))
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		held, _ := readHolding(h.path(file.Name()))
		return held.Follows && slices.ContainsFunc(entries, func(e *Entry) bool { return e.Identity == held.Identity && e.State.fromPin() })
	})
}

// canMove reports whether spec is a remote branch, tag or URL that nothing pins.
func canMove(spec source.Spec) bool {
	if _, local := source.LocalPath(spec.Address()); local {
		return false
	}
	if spec.Git != nil {
		return spec.Git.Commit == "" && !source.IsCommit(spec.Git.Ref)
	}
	return spec.Hash.IsZero()
}

// beginHolding makes the build forget what it has, if it is to start afresh.
func (s *Session) beginHolding() error {
	if s.Dry || s.nested || s.holdings == "" {
		return nil
	}
	if s.Fresh {
		return os.RemoveAll(string(s.holdings))
	}
	if _, err := os.Stat(s.holdings.path(branchesFile)); err != nil || s.Offline {
		return nil
	}
	return s.holdings.renew(branchesFile)
}

// holding returns what dir has of the source with that identity, if it is to count.
func (s *Session) holding(dir, identity string) (holding, bool) {
	if s.holdings == "" || s.Fresh || s.Unpinned || dir == "" {
		return holding{}, false
	}
	if _, err := os.Stat(dir); err != nil {
		return holding{}, false
	}
	held, ok := readHolding(s.holdings.file(dir))
	return held, ok && held.Identity == identity
}

// keep returns spec, which is as pin gave it, held to what dir already has of it.
func (s *Session) keep(dir string, spec source.Spec) (kept source.Spec, held holding) {
	if !canMove(spec) {
		return spec, held
	}
	held, ok := s.holding(dir, spec.Identity())
	if !ok {
		held, ok = s.listedWithoutHolding(dir, spec)
	}
	if !ok || spec.Git != nil && held.Follows && !spec.Git.NoUpdate && !s.Offline && !s.Question {
		return spec, holding{}
	}
	return pinned(spec, held.Commit, held.SHA256, source.Certain), held
}

// listedWithoutHolding takes a holding from a list that records no identities, where its address is enough to tell.
func (s *Session) listedWithoutHolding(dir string, spec source.Spec) (holding, bool) {
	for _, before := range s.previous {
		same := before.Identity == "" && before.Dir == dir && before.State == Fetched && before.identity() == identify(before.Name, spec)
		if same && !s.Fresh && !s.Unpinned {
			return holding{Commit: before.Commit, SHA256: before.SHA256, Follows: spec.Git != nil}, true
		}
	}
	return holding{}, false
}

// hold records that dir now has tree, which spec, as pin gave it, stands for.
func (s *Session) hold(dir string, spec source.Spec, tree fetch.Tree, before holding) error {
	if s.Dry || s.holdings == "" {
		return nil
	}
	file := s.holdings.file(dir)
	if !canMove(spec) {
		if err := os.Remove(file); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := exactjson.Marshal(holding{
		Identity: spec.Identity(), Commit: tree.Commit, SHA256: tree.SHA256, Follows: tree.Branch || before.Follows,
	})
	if err != nil {
		return err
	}
	return filetree.Replace(file, data)
}

// prompts returns the files whose change has the download step for dir ask about spec again.
func (s *Session) prompts(dir string, spec source.Spec) []string {
	if s.Dry || s.holdings == "" || !canMove(spec) {
		return nil
	}
	names := []string{freshFile}
	if spec.Git != nil && !spec.Git.NoUpdate {
		if held, ok := s.holding(dir, spec.Identity()); ok && held.Follows {
			names = append(names, branchesFile)
		}
	}
	var files []string
	for _, name := range names {
		if _, err := os.Stat(s.holdings.path(name)); err == nil || s.holdings.renew(name) == nil {
			files = append(files, filepath.ToSlash(s.holdings.path(name)))
		}
	}
	if !s.nested {
		_ = filetree.Replace(s.holdings.path(runFile), []byte(s.Fetcher.Run())) // without it, each step asks for itself
	}
	return files
}
