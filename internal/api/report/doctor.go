package report

// Doctor is the document of `ortbuild doctor --json`.
type Doctor struct {
	Version int    `json:"version"`
	OK      bool   `json:"ok"`
	Host    string `json:"host"`
	Tools   []Tool `json:"tools"`
	// Unobserved says why commands cannot be observed on this machine; "" if they can.
	Unobserved string `json:"unobserved"`
	// Problems stand in the way of the build that the flags describe. Each gives a cause and a remedy.
	Problems []string `json:"problems"`
}

// Tool is one compiler or kit that was looked for.
type Tool struct {
	Name  string `json:"name"`
	Found bool   `json:"found"`
	// Needed says that the flags call for it.
	Needed bool   `json:"needed"`
	Detail string `json:"detail"`           // what was found, or why nothing was
	Remedy string `json:"remedy,omitempty"` // how to get it
}
