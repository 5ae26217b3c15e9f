package report

// Undeclared is what a project's rules fail to say.
type Undeclared struct {
	Version int    `json:"version"`
	Rules   []Rule `json:"rules"`
}

// Rule is one command or compile, and the files that it used undeclared.
type Rule struct {
	File        string `json:"file"`
	Line        int    `json:"line"`
	Target      string `json:"target"`
	Description string `json:"description"`

	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	// Unordered are inputs that another rule makes, which this one does not wait for.
	Unordered []string `json:"unordered"`
	// Unknown says why the rule could not be checked.
	Unknown string `json:"unknown,omitempty"`
}

// Count returns how many files are undeclared.
func (u Undeclared) Count() (count int) {
	for _, rule := range u.Rules {
		count += len(rule.Inputs) + len(rule.Outputs) + len(rule.Unordered)
	}
	return count
}
