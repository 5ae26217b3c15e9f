package report

// Targets is what a configuration can build.
type Targets struct {
	Version int      `json:"version"`
	Targets []Target `json:"targets"`
}

// Target is one name that can be built.
type Target struct {
	Name string `json:"name"`
	// Kind is the target's TYPE in lower case, such as "static_library".
	Kind      string   `json:"kind"`
	Artifacts []string `json:"artifacts"`
	// Emulator holds the words that go before a program of another platform.
	Emulator []string `json:"emulator,omitempty"`
}

// Pending is an action that a build could run, and why.
type Pending struct{ Description, Reason string }
