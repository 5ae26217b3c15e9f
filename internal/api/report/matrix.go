package report

// Matrix is the document of the matrix command, whether it listed, checked or built.
type Matrix struct {
	Version int    `json:"version"`
	Cells   []Cell `json:"cells"`
	// Causes and Identical are what a check found.
	Causes    []Cause    `json:"causes,omitempty"`
	Identical [][]string `json:"identical,omitempty"` // groups of cells with one plan
}

// The results of a cell.
const (
	CellOK              = "ok"
	CellConfigureFailed = "configure failed"
	CellBuildFailed     = "build failed"
	CellTestsFailed     = "tests failed"
)

// Cell is one configuration of a matrix. A listing has only its name and flags.
type Cell struct {
	Name      string     `json:"name"`
	Args      []string   `json:"args"`
	Result    string     `json:"result,omitempty"`
	Seconds   float64    `json:"seconds,omitempty"`
	Error     string     `json:"error,omitempty"`
	Actions   *Counts    `json:"actions,omitempty"`
	Artifacts []Artifact `json:"artifacts,omitempty"`
}

// Failed counts the cells that did not pass.
func (m Matrix) Failed() (count int) {
	for _, cell := range m.Cells {
		if cell.Result != "" && cell.Result != CellOK {
			count++
		}
	}
	return count
}

// Cause is one way in which cells fail to configure.
type Cause struct {
	Message  string    `json:"message"`
	File     string    `json:"file,omitempty"`
	Line     int       `json:"line,omitempty"`
	Cells    []string  `json:"cells"`
	Triggers []Trigger `json:"triggers"`
}

// Trigger is a smallest set of choices, each NAME=VALUE, that brings a cause about.
type Trigger struct {
	Options []string `json:"options"`
	// Defaults hold without being given; another value of any of them avoids the failure.
	Defaults []string `json:"defaults,omitempty"`
}
