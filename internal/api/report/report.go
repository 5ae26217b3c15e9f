// Package report is what the orchestrator answers. The JSON names are a
// contract with users' scripts: add fields, but rename none.
package report

import (
	"cmp"

	"ortbuild/internal/api/action"
)

// Version stands in every JSON document.
const Version = 1

// Build is the outcome of building, and the document of --report.
type Build struct {
	Version   int        `json:"version"`
	OK        bool       `json:"ok"`
	Artifacts []Artifact `json:"artifacts"`
	Actions   Counts     `json:"actions"`
	Remote    *Remote    `json:"remote,omitempty"` // nil without a server
}

// Artifact is a library or program that was asked for.
type Artifact struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// Counts says what became of the actions.
type Counts struct {
	Total    int `json:"total"`
	Ran      int `json:"ran"`
	Remote   int `json:"remote"`
	Cached   int `json:"cached"`
	UpToDate int `json:"up_to_date"`
	Failed   int `json:"failed"`
	// Uncacheable counts, by reason, those that ran and could not be stored.
	Uncacheable map[string]int `json:"uncacheable,omitempty"`
	// KeptLocal counts, by reason, the compiles that ran here although there were workers.
	KeptLocal map[string]int `json:"kept_local,omitempty"`
	// Steps counts the cached steps of CUDA compiles, by program.
	Steps map[string]StepCounts `json:"steps,omitempty"`
	// Unsplit counts, by reason, the CUDA compiles that ran as one call and not in steps.
	Unsplit map[string]int `json:"unsplit,omitempty"`
	// ForPath counts the compiles that ran only because the stored object holds another folder's path, and ForPathSeconds sums their times.
	ForPath        int     `json:"for_path,omitempty"`
	ForPathSeconds float64 `json:"for_path_seconds,omitempty"`
}

// StepCounts says what became of the steps of one kind.
type StepCounts struct {
	Ran    int `json:"ran"`
	Cached int `json:"cached"`
	Remote int `json:"remote"`
}

// AddSteps takes in more steps of a kind.
func (c *Counts) AddSteps(kind string, more StepCounts) {
	if c.Steps == nil {
		c.Steps = map[string]StepCounts{}
	}
	sum := c.Steps[kind]
	c.Steps[kind] = StepCounts{sum.Ran + more.Ran, sum.Cached + more.Cached, sum.Remote + more.Remote}
}

// Add takes in the artifacts and counts of another build.
func (b *Build) Add(other Build) {
	b.Artifacts = append(b.Artifacts, other.Artifacts...)
	sum, more := &b.Actions, other.Actions
	sum.Total, sum.Ran, sum.Remote = sum.Total+more.Total, sum.Ran+more.Ran, sum.Remote+more.Remote
	sum.Cached, sum.UpToDate, sum.Failed = sum.Cached+more.Cached, sum.UpToDate+more.UpToDate, sum.Failed+more.Failed
	sum.ForPath, sum.ForPathSeconds = sum.ForPath+more.ForPath, sum.ForPathSeconds+more.ForPathSeconds
	addReasons(&sum.Uncacheable, more.Uncacheable)
	addReasons(&sum.KeptLocal, more.KeptLocal)
	addReasons(&sum.Unsplit, more.Unsplit)
	for kind, steps := range more.Steps {
		sum.AddSteps(kind, steps)
	}
	b.Remote = b.Remote.plus(other.Remote)
}

// Plan is the document of plan --json.
type Plan struct {
	Version int             `json:"version"`
	Actions []PlannedAction `json:"actions"`
}

// PlannedAction is an action whose commands all run in one folder.
type PlannedAction struct {
	Kind     action.Kind `json:"kind"`
	Target   string      `json:"target"`
	Dir      string      `json:"cwd"`
	Commands [][]string  `json:"commands"`
	Inputs   []string    `json:"inputs"`
	Outputs  []string    `json:"outputs"`
}

// NewPlan describes actions. The document has one folder to an action, so
// commands that run elsewhere, such as a post-build step, become entries of their own.
func NewPlan(actions []*action.Action) Plan {
	plan := Plan{Version: Version, Actions: []PlannedAction{}}
	for _, a := range actions {
		first := len(plan.Actions)
		for _, command := range a.Commands {
			entry := PlannedAction{
				Kind: a.Kind, Target: a.Target, Dir: cmp.Or(command.Dir, a.Dir),
				Inputs: append([]string{}, a.Inputs...), Outputs: append([]string{}, a.Outputs...),
			}
			if command.Step != action.Main {
				entry.Kind, entry.Inputs, entry.Outputs = action.Custom, []string{}, []string{}
			}
			if last := len(plan.Actions) - 1; last < first || plan.Actions[last].Dir != entry.Dir || plan.Actions[last].Kind != entry.Kind {
				plan.Actions = append(plan.Actions, entry)
			}
			last := &plan.Actions[len(plan.Actions)-1]
			last.Commands = append(last.Commands, command.Args)
		}
	}
	return plan
}

// Options is the document of options --json.
type Options struct {
	Version int      `json:"version"`
	Options []Option `json:"options"`
}

// Option is a setting that a project offers its users.
type Option struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	Default string `json:"default"`
	Help    string `json:"help"`
	SetAt   string `json:"set_at"`  // file:line, or the flag that gave the value
	Changed bool   `json:"changed"` // the value does not mean what the default means
}
