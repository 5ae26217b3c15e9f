package request

import "time"

// Tests says which of a build folder's tests to run, and how.
type Tests struct {
	Config string // ctest's -C

	// Include and Exclude are regular expressions for names; "" is none.
	Include, Exclude string
	// Labels must all match for a test to run, and ExcludeLabels for it to be left out.
	Labels, ExcludeLabels []string
	// Numbers is ctest's -I: START,END,STRIDE and then single numbers.
	Numbers string
	// Union runs what Numbers or the expressions select, not what both do.
	Union bool
	// NamesFile and ExcludeNamesFile hold exact names, one to a line.
	NamesFile, ExcludeNamesFile string
	RerunFailed                 bool
	// NoSetup and NoCleanup match the fixtures whose tests are not added unasked.
	NoSetup, NoCleanup []string

	// Affected leaves out the tests that passed in such a run before, and whose programs, files and environment are as they were.
	Affected bool

	// Args follow the arguments of each chosen test, but not of one that is added for a fixture.
	Args []string

	Jobs          int
	Timeout       time.Duration // for tests that set none
	Repeat        string        // "", until-fail, until-pass or after-timeout
	Runs          int           // the most runs under Repeat
	Shuffle       bool
	StopOnFailure bool
	// FolderTimeout, unless "", replaces the seconds that include(CTest) left as the default.
	FolderTimeout string
	// ResourceSpecFile offers what RESOURCE_GROUPS ask for. It may be relative to the build folder.
	ResourceSpecFile string
	// RequireTests makes it an error that there are none to run.
	RequireTests bool

	// List is "", or what to print in place of running: "human", "json-v1" or "labels".
	List                            string
	Verbose, Quiet, OutputOnFailure bool
	NoLabelSummary                  bool
	JUnitFile, LogFile              string
}
