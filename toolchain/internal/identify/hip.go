package identify

import (
	"regexp"
	"slices"
	"sync"
)

// ROCm is what Clang knows of AMD's toolkit.
type ROCm struct {
	Root                string // "" if it does not say
	DefaultArchitecture string
}

var rocmPatterns = sync.OnceValues(func() (root, architecture *regexp.Regexp) {
	return regexp.MustCompile(`(?m)^Found HIP installation: ([^,\n]+)`), regexp.MustCompile(`"-target-cpu" "(gfx[^"]+)"`)
})

// hip identifies Clang by its pass for the host. The passes for devices are only listed.
func (s session) hip(query Query) *Compiler {
	listing := s.run(query.Command, query.driverFlags(), []string{"-###", "-v", "-c", sourceName("main", query.Language)})
	query.Flags = append(slices.Clip(query.Flags), "--cuda-host-only", "-Qunused-arguments")
	compiler := s.gnu(query)
	if compiler.ID == "" { // without its toolkit it preprocesses nothing
		query.Flags = []string{"--cuda-host-only", "-nogpuinc", "-nogpulib"}
		problem := compiler.Problem
		compiler = s.preprocess(query, query.Flags)
		compiler.Problem = problem
	}
	compiler.HIP = &ROCm{}
	root, architecture := rocmPatterns()
	if match := root.FindStringSubmatch(listing.stderr); match != nil {
		compiler.HIP.Root = cleanPath(match[1])
	}
	if match := architecture.FindStringSubmatch(listing.stderr); match != nil {
		compiler.HIP.DefaultArchitecture = match[1]
	}
	return compiler
}
