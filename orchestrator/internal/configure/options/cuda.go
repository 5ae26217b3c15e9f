package options

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ortbuild/internal/api/action"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/distinct"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/toolchain"
)

const cudaArchitectures = "CMAKE_CUDA_ARCHITECTURES"

// architectureWords splits a list of architectures as users write it.
func architectureWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(",; \r\n", r) })
}

// architectureList turns "sm_80,8.6" into CMake's "80;86".
func architectureList(text string) string {
	var list []string
	for _, word := range architectureWords(text) {
		list = append(list, strings.ReplaceAll(strings.TrimPrefix(word, "sm_"), ".", ""))
	}
	return strings.Join(distinct.InPlace(list), ";")
}

// generation returns the number in an architecture such as 90a-real, or 0 if it has none.
func generation(architecture string) int {
	name := strings.TrimSuffix(strings.TrimSuffix(architecture, "-real"), "-virtual")
	number, _ := strconv.Atoi(strings.TrimRight(name, "af"))
	return number
}

// presentGPUs returns the architectures of this machine's GPUs.
func presentGPUs(world World) []string {
	return value.Split(architectureList(value.Join(interp.PresentGPUs(world))))
}

// Architectures settles what CUDA is compiled for when neither the user nor the project says: the GPUs
// present, else what the profile states. It acts when the language is enabled, whatever switched that on.
type Architectures struct {
	stated []string
	reason string
	world  World
	gpus   func() []string
	open   bool // the user gave none, and a default may be put in
	asked  bool // by --cuda

	offered []string // what took the place of the compiler's default
}

// chooseCUDAArchitectures gives --cuda those of the GPUs present when none was asked for.
func (r *Resolved) chooseCUDAArchitectures(world World, c request.Configuration) {
	feature := r.profile.Features["cuda"]
	if c.CMake != nil {
		// CMake's command line is only warned. It must work with a profile that cannot be read, too.
		if profile, err := LoadProfile(world, c.SourceDir); err == nil {
			feature = profile.Features["cuda"]
		}
	}
	a := &Architectures{
		stated: feature.architectures(), reason: feature.Reason, world: world, asked: slices.Contains(c.Features, "cuda"),
		gpus: sync.OnceValue(func() []string { return presentGPUs(world) }),
	}
	r.CUDA = a
	if c.CMake == nil && feature.ComputeCapabilities != "" {
		r.giveCapabilities(world, feature.ComputeCapabilities)
		return
	}
	if c.CMake != nil || !a.asked && len(a.stated) == 0 {
		return
	}
	_, requested := r.Lookup(cudaArchitectures)
	inEnvironment, _ := world.LookupEnv("CUDAARCHS")
	a.open = !requested && inEnvironment == ""
	if a.open && a.asked && len(a.gpus()) > 0 {
		a.open = false
		r.set(cudaArchitectures, value.Join(a.gpus()), "the GPU present")
		r.announce(gpuChoice, value.Join(a.gpus()))
	}
}

// giveCapabilities puts the choice of architectures into the variable of a project that overlooks CMake's own.
func (r *Resolved) giveCapabilities(world World, variable string) {
	setting, requested := r.Lookup(cudaArchitectures)
	_, given := r.Lookup(variable)
	inEnvironment, _ := world.LookupEnv(variable)
	standard, _ := world.LookupEnv("CUDAARCHS")
	switch {
	case given:
	case requested:
		r.Settings = slices.DeleteFunc(r.Settings, func(s Setting) bool { return s.Name == cudaArchitectures })
		r.set(variable, capabilities(value.Split(setting.Value)), setting.Origin.File)
	case inEnvironment != "":
	case standard != "":
		r.set(variable, capabilities(value.Split(standard)), "CUDAARCHS")
	case r.CUDA.asked && len(r.CUDA.gpus()) > 0:
		r.set(variable, capabilities(r.CUDA.gpus()), "the GPU present")
		r.announce(gpuChoice, value.Join(r.CUDA.gpus()))
	case r.CUDA.asked:
		r.announce("no GPU found: the project chooses its CUDA architectures (--cuda-arch chooses others)")
	}
}

// capabilities spells architectures as cuda_select_nvcc_arch_flags takes them.
func capabilities(architectures []string) string {
	spelt := make([]string, len(architectures))
	for i, architecture := range architectures {
		number := generation(architecture)
		if number == 0 {
			spelt[i] = cmp.Or(map[string]string{"native": "Auto", "all": "All", "all-major": "Common"}[architecture], architecture)
			continue
		}
		name, kind, _ := strings.Cut(architecture, "-")
		spelt[i] = fmt.Sprintf("%d.%d%s", number/10, number%10, strings.TrimLeft(name, "0123456789"))
		if kind != "real" {
			spelt[i] += "+PTX"
		}
	}
	return value.Join(spelt)
}

const gpuChoice = "CUDA architecture %s, that of the GPU present (--cuda-arch chooses others)"

// Offering returns a prober whose CUDA compiler prefers these architectures to its own default.
func (a *Architectures) Offering(prober interp.Prober) interp.Prober {
	if !a.open || len(a.stated) == 0 {
		return prober
	}
	return offeringProber{prober, a}
}

type offeringProber struct {
	interp.Prober
	*Architectures
}

func (p offeringProber) Identify(query toolchain.Query) (*toolchain.Compiler, error) {
	found, err := p.Prober.Identify(query)
	if err != nil || found.CUDA == nil || p.namedIn(query.Flags...) {
		return found, err
	}
	unknown := func(architecture string) bool {
		return !slices.Contains(found.CUDA.Architectures, strconv.Itoa(generation(architecture)))
	}
	p.offered = slices.DeleteFunc(slices.Clone(p.gpus()), unknown)
	if len(p.offered) == 0 {
		p.offered = slices.DeleteFunc(slices.Clone(p.stated), unknown)
	}
	compiler, toolkit := *found, *found.CUDA
	compiler.CUDA, toolkit.PreferredArchitectures = &toolkit, p.offered
	return &compiler, nil
}

var architectureFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s;:"])(?:-arch|--gpu-architecture|-gencode|--generate-code)(?:$|[\s;=])`)
})

// namedIn reports whether flags, or those that nvcc takes from the environment, choose an architecture.
func (a *Architectures) namedIn(flags ...string) bool {
	before, _ := a.world.LookupEnv("NVCC_PREPEND_FLAGS")
	after, _ := a.world.LookupEnv("NVCC_APPEND_FLAGS")
	return architectureFlag().MatchString(before + " " + strings.Join(flags, " ") + " " + after)
}

// Complete gives the architectures to the targets that a configure left without any. Under the old
// behaviour of CMP0104 the language gets no default, and a project may add flags of its own at any line.
func (a *Architectures) Complete(project *model.Project) {
	if len(a.offered) == 0 {
		return
	}
	for _, target := range project.Targets {
		if a.namedIn(target.Props.Get("INTERFACE_COMPILE_OPTIONS")) {
			return
		}
	}
	for _, target := range project.Targets {
		dir := target.Dir
		chosen := target.Props.Get("CUDA_ARCHITECTURES") != "" || a.namedIn(target.Props.Get("COMPILE_OPTIONS"), target.Props.Get("COMPILE_FLAGS"),
			dir.Get("CMAKE_CUDA_FLAGS"), dir.Get("CMAKE_CUDA_FLAGS_"+strings.ToUpper(dir.Get("CMAKE_BUILD_TYPE"))))
		if !chosen && !target.Policies.IsNew(104) {
			target.Props.Set("CUDA_ARCHITECTURES", value.Join(a.offered), target.Origin)
		}
	}
}

// Announcements says what a configure settled on when the user gave no architecture.
func (a *Architectures) Announcements(project *model.Project, graph *action.Graph) []string {
	if !a.open {
		return nil
	}
	planned, offered := a.planned(project, graph), value.Join(a.offered)
	taken := len(planned) > 0 && offered != "" && !slices.ContainsFunc(a.offered, func(architecture string) bool {
		return !slices.Contains(planned, generation(architecture))
	})
	top := project.Top()
	chosen, entry := top.Get(cudaArchitectures), project.Cache[cudaArchitectures]
	switch {
	case taken && slices.Contains(a.gpus(), a.offered[0]):
		return []string{fmt.Sprintf(gpuChoice, offered)}
	case taken:
		return []string{fmt.Sprintf("no GPU found: CUDA architecture %s, because %s (--cuda-arch chooses others)", offered, a.reason)}
	case !a.asked:
		return nil
	}
	origin := "the compiler's default"
	if entry == nil || entry.Value != chosen || entry.Origin != nil && strings.EqualFold(entry.Origin.Command, "set") {
		origin = "the project's own choice"
	}
	return []string{fmt.Sprintf("no GPU found: CUDA architecture %s, %s (--cuda-arch chooses others)", cmp.Or(chosen, "unset"), origin)}
}

// Warnings names the architectures of a plan that are below all that the profile states, whoever chose them.
func (a *Architectures) Warnings(project *model.Project, graph *action.Graph) []*diag.Diagnostic {
	if len(a.stated) == 0 {
		return nil
	}
	lowest := generation(slices.MinFunc(a.stated, func(x, y string) int { return generation(x) - generation(y) }))
	var below []string
	for _, number := range a.planned(project, graph) {
		if number < lowest {
			below = append(below, strconv.Itoa(number))
		}
	}
	if len(below) == 0 {
		return nil
	}
	return []*diag.Diagnostic{diag.Warningf(nil, "CUDA architecture %s is below %d: %s", value.Join(below), lowest, a.reason).
		WithHint("for other GPUs, give --cuda-arch or -D%s, such as %d", cudaArchitectures, lowest)}
}

var architectureName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|=)(?:compute|sm)_([0-9]+)[af]?(?:$|,)`) })

// planned returns, in ascending order, the generations whose device code a plan's compiles see.
func (a *Architectures) planned(project *model.Project, graph *action.Graph) []int {
	compilerSays := func(name string) []string {
		for _, dir := range project.Directories {
			if list := dir.Get(cudaArchitectures + name); list != "" {
				return value.Split(list)
			}
		}
		return nil
	}
	var numbers []int
	for _, compile := range graph.Actions {
		if compile.Kind != action.Compile || compile.Tool == nil || compile.Tool.Language != "CUDA" {
			continue
		}
		var names []string
		args := compile.Commands[0].Args
		for _, arg := range args {
			if set, isSet := strings.CutPrefix(arg, "-arch="); isSet {
				names = append(names, compilerSays("_"+strings.ToUpper(value.CIdentifier(set)))...) // all, all-major or native
			}
			if match := architectureName().FindStringSubmatch(arg); match != nil {
				names = append(names, match[1])
			}
		}
		if !slices.ContainsFunc(args, architectureFlag().MatchString) {
			names = compilerSays("_DEFAULT")
		}
		for _, name := range names {
			numbers = append(numbers, generation(name))
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
