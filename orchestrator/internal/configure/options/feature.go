package options

import (
	"cmp"
	"slices"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/value"
)

// Feature is what one of the flags --cuda, --java, --python, --rocm and --wasm means for a project.
type Feature struct {
	Selection
	// Architectures are those that CUDA is built for when nothing else decides, and Reason says why.
	Architectures []any  `toml:"architectures"`
	Reason        string `toml:"reason"`
	// ComputeCapabilities names the variable in which a project takes its architectures as FindCUDA spells them, such as 8.0+PTX.
	ComputeCapabilities string `toml:"compute_capabilities"`
	// ArchitecturesEnv names the variable of the environment in which a project takes those of --rocm-arch.
	ArchitecturesEnv string `toml:"architectures_env"`
	Needs            []Need `toml:"needs"`
}

// Need is a package that a feature uses and that the project neither fetches nor looks for.
type Need struct {
	Name      string   `toml:"name"`
	Headers   []string `toml:"headers"`
	Libraries []string `toml:"libraries"` // as -l names them
	Unless    Values   `toml:"unless"`    // any one of these makes it unnecessary
	Hint      string   `toml:"hint"`      // how to get it

	Feature string `toml:"-"`
}

func (f Feature) architectures() []string {
	return value.Split(architectureList(Text(f.Architectures)))
}

// over returns a user's feature, with the built-in one's keys for those that it leaves out.
func (f Feature) over(base Feature) Feature {
	if f.Set == nil && (f.Architectures != nil || f.Needs != nil || f.ComputeCapabilities != "" || f.ArchitecturesEnv != "") {
		f.Set = base.Set
	}
	if f.Architectures == nil {
		f.Architectures, f.Reason = base.Architectures, cmp.Or(f.Reason, base.Reason)
	}
	f.ComputeCapabilities = cmp.Or(f.ComputeCapabilities, base.ComputeCapabilities)
	f.ArchitecturesEnv = cmp.Or(f.ArchitecturesEnv, base.ArchitecturesEnv)
	if f.Needs == nil {
		f.Needs = base.Needs
	}
	return f
}

func (f Feature) validate(name string, origin *diag.Origin) error {
	if f.Architectures != nil && name != "cuda" {
		return diag.Errorf(origin, "[feature.%s] has `architectures`, which belong in [feature.cuda]", name)
	}
	if f.ComputeCapabilities != "" && name != "cuda" {
		return diag.Errorf(origin, "[feature.%s] has `compute_capabilities`, which belongs in [feature.cuda]", name)
	}
	if f.ArchitecturesEnv != "" && name != "rocm" {
		return diag.Errorf(origin, "[feature.%s] has `architectures_env`, which belongs in [feature.rocm]", name)
	}
	for _, architecture := range f.architectures() {
		if generation(architecture) < 10 {
			return diag.Errorf(origin, "[feature.cuda] has the architecture %q", architecture).WithHint(`write numbers such as 80 or "90a-real"`)
		}
	}
	if len(f.Architectures) > 0 && f.Reason == "" {
		return diag.Errorf(origin, "[feature.cuda] needs a `reason` for its `architectures`")
	}
	for _, need := range f.Needs {
		if need.Name == "" || len(need.Headers)+len(need.Libraries) == 0 {
			return diag.Errorf(origin, "a [[feature.%s.needs]] needs a `name`, and `headers` or `libraries`", name)
		}
	}
	return nil
}

// switchedOn reports whether all of the project's switches that the feature turns on are on.
func (f Feature) switchedOn(get func(name string) string) bool {
	switches := 0
	for name, v := range f.Set {
		if !value.IsOn(Text(v)) {
			continue
		}
		switches++
		if !value.IsOn(get(name)) {
			return false
		}
	}
	return switches > 0
}

// Needs returns what the features need that are among flags, or whose switches are on among the values of get.
func (r *Resolved) Needs(flags []string, get func(name string) string) []Need {
	var needs []Need
	for _, name := range request.FeatureNames() {
		feature := r.profile.Features[name]
		if len(feature.Needs) == 0 || !slices.Contains(flags, name) && !feature.switchedOn(get) {
			continue
		}
		for _, need := range feature.Needs {
			need.Feature = name
			if !need.waived(get) {
				needs = append(needs, need)
			}
		}
	}
	return needs
}

func (n Need) waived(get func(name string) string) bool {
	for name, v := range n.Unless {
		if text := get(name); text != "" && SameValue(text, Text(v)) {
			return true
		}
	}
	return false
}

// Value returns what a variable was asked to be, or "".
func (r *Resolved) Value(name string) string {
	setting, _ := r.Lookup(name)
	return setting.Value
}
