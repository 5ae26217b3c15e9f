package report

// Explanation answers a why: one topic for each thing that the name stands for.
type Explanation struct {
	Version int     `json:"version"`
	Topics  []Topic `json:"topics"`
}

// Topic is a statement and the steps that led to it, in order.
type Topic struct {
	Summary string `json:"summary"`
	Steps   []Step `json:"steps"`
}

// Step is one thing that happened.
type Step struct {
	At   string `json:"at,omitempty"` // file:line, or a flag
	Text string `json:"text"`
	// Via are the calls and conditions that led there, innermost first.
	Via []Step `json:"via,omitempty"`
}

// Difference is the document of options --diff: how a second configuration differs from a first.
type Difference struct {
	Version      int            `json:"version"`
	Options      []OptionChange `json:"options"`
	Dependencies Changes        `json:"dependencies"`
	Targets      Changes        `json:"targets"`
	Sources      Changes        `json:"sources"`
	// Flags are those of the sources and links that both have.
	Flags []FlagChanges `json:"flags"`
}

// OptionChange is an option with two values. A side that does not declare it is null.
type OptionChange struct {
	Name string  `json:"name"`
	From *string `json:"from"`
	To   *string `json:"to"`
}

// Changes are the members that a set gained and lost, sorted.
type Changes struct {
	Gained []string `json:"gained"`
	Lost   []string `json:"lost"`
}

// Empty reports whether nothing changed.
func (c Changes) Empty() bool { return len(c.Gained)+len(c.Lost) == 0 }

// FlagChanges are changes that some targets have in common.
type FlagChanges struct {
	Targets []string `json:"targets"`
	Changes
}
