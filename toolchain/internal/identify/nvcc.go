package identify

import (
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/parallel"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/value"
)

// Toolkit is what nvcc tells of its installation and of the compiler beneath it.
type Toolkit struct {
	Root                     string
	IncludeDirs, LibraryDirs []string
	// Architectures are all that it can compile for, in ascending order.
	Architectures, DefaultArchitectures []string
	Runtime                             string // STATIC, SHARED or NONE
	HostID, HostVersion, HostLinker     string

	// PreferredArchitectures, if a caller sets them, are a project's default in place of the compiler's.
	PreferredArchitectures []string `json:"-"`
}

// nvcc identifies the CUDA compiler from a dry run, and proves that it accepts
// its host compiler by preprocessing the toolkit's headers. That takes a tenth
// of the time of a real compile.
func (s session) nvcc(query Query) *Compiler {
	command := append(slices.Clip(query.Command), "-forward-unknown-to-host-compiler")
	if query.HostCompiler != "" {
		command = append(command, "-ccbin="+query.HostCompiler)
	}
	toolkit := &Toolkit{Runtime: "NONE"}
	compiler := &Compiler{}
	var dry, preprocessed, listed outcome
	var version string
	parallel.Do(
		func() {
			dry = s.run(command, query.Flags, []string{"--dryrun", "main.cu", "-o", "main.out"})
			if dry.ok {
				compiler = s.readDryRun(toolkit, dry.stderr+dry.stdout, query)
			}
		},
		func() { preprocessed = s.run(command, query.Flags, []string{"-E", "macros.cu"}) },
		func() { listed = s.run(query.Command, []string{"--list-gpu-arch"}) },
		func() { version = s.nvccVersion(query) })
	for word := range strings.FieldsSeq(listed.stdout) {
		if number, ok := strings.CutPrefix(word, "compute_"); ok {
			toolkit.Architectures = append(toolkit.Architectures, number)
		}
	}
	slices.SortFunc(toolkit.Architectures, value.CompareVersions)

	toolkit.HostID, toolkit.HostVersion = compiler.ID, compiler.Version
	compiler.SimulateID, compiler.SimulateVersion = compiler.ID, majorMinor(compiler.Version)
	compiler.ID, compiler.Version, compiler.Frontend, compiler.CUDA = "NVIDIA", version, "", toolkit
	compiler.LinkDirs = distinct.Of(slices.Concat(toolkit.LibraryDirs, compiler.LinkDirs))
	compiler.Inputs = append(compiler.Inputs, path.Dir(query.Command[0])+"/nvcc.profile", s.lookPath(query.HostCompiler))
	switch found := parseMacros(preprocessed.stdout); {
	case !dry.ok:
		compiler.Problem = dry.problem()
	case !preprocessed.ok:
		compiler.Problem = preprocessed.problem()
	default:
		compiler.Standard = found.standard()
	}
	return compiler
}

func (s session) nvccVersion(query Query) string {
	_, rest, _ := strings.Cut(s.run(query.Command, []string{"--version"}).stdout, ", V")
	version, _, _ := strings.Cut(rest, "\n")
	return version
}

func majorMinor(version string) string {
	parts := strings.SplitN(version, ".", 3)
	return strings.Join(parts[:min(2, len(parts))], ".")
}

// readDryRun fills in the toolkit from the steps that nvcc would run, and returns its host compiler.
func (s session) readDryRun(toolkit *Toolkit, output string, query Query) *Compiler {
	var preprocess, link []string
	for line := range strings.Lines(output) {
		step, ok := strings.CutPrefix(strings.TrimSpace(line), "#$ ")
		if !ok {
			continue
		}
		switch name, text, _ := strings.Cut(step, "="); {
		case name == "TOP":
			toolkit.Root = cleanPath(text)
		case name == "INCLUDES", name == "SYSTEM_INCLUDES":
			toolkit.IncludeDirs = append(toolkit.IncludeDirs, folders(text, "-I", "-isystem")...)
		case name == "LIBRARIES":
			toolkit.LibraryDirs = folders(text, "-L", "/LIBPATH:")
		case strings.Contains(step, " -E ") && preprocess == nil:
			preprocess = shell.Host().Words(step)
		case strings.Contains(step, "main.out") && strings.Contains(name, " "):
			link = shell.Host().Words(step)
		}
	}
	if preprocess == nil || link == nil {
		return &Compiler{Problem: "the output of nvcc --dryrun names no host compiler:\n" + output}
	}
	for _, word := range preprocess {
		if list, ok := strings.CutPrefix(word, "-D__CUDA_ARCH_LIST__="); ok {
			for architecture := range strings.SplitSeq(list, ",") {
				toolkit.DefaultArchitectures = append(toolkit.DefaultArchitectures, strings.TrimSuffix(architecture, "0"))
			}
		}
	}
	if _, rest, found := strings.Cut(output, "-arch compute_"); found && toolkit.DefaultArchitectures == nil {
		toolkit.DefaultArchitectures = strings.Fields(rest)[:1]
	}
	if linked := strings.Join(link, " "); strings.Contains(linked, "cudart_static") {
		toolkit.Runtime = "STATIC"
	} else if strings.Contains(linked, "cudart") {
		toolkit.Runtime = "SHARED"
	}
	hostQuery := Query{Language: "CXX", NoLink: query.NoLink, LinkFlags: query.LinkFlags}
	if TakesMicrosoftFlags(preprocess[:1]) {
		hostQuery.Command = []string{s.lookPath(preprocess[0])}
		host := s.microsoft(hostQuery)
		host.Inputs = append(host.Inputs, hostQuery.Command[0])
		return host
	}
	toolkit.HostLinker = s.lookPath(link[0])
	hostQuery.Command = []string{toolkit.HostLinker}
	// A feature that nvcc passes on, such as -fopenmp, can add libraries to the link.
	hostQuery.Flags = slices.DeleteFunc(slices.Clone(query.Flags), func(flag string) bool {
		return !strings.HasPrefix(flag, "-f") || !slices.Contains(link, flag)
	})
	host := s.gnu(hostQuery)
	host.Inputs = append(host.Inputs, toolkit.HostLinker, s.lookPath(preprocess[0]))
	return host
}

// folders returns the paths in a line of flags that each have one of the prefixes, or stand alone.
func folders(line string, prefixes ...string) []string {
	var found []string
	for _, word := range shell.Host().Words(line) {
		for _, prefix := range prefixes {
			word = strings.TrimPrefix(word, prefix)
		}
		if word != "" {
			found = append(found, cleanPath(word))
		}
	}
	return found
}
