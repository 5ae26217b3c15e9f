package plan

import (
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/orchestrator/internal/generate/filename"
)

const resolve, separable = "CUDA_RESOLVE_DEVICE_SYMBOLS", "CUDA_SEPARABLE_COMPILATION"

func (t *target) cudaCompileMode() []string {
	var flags []string
	if t.Props.Bool(separable) {
		flags = t.p.flags(t.Dir.Get("_CMAKE_CUDA_RDC_FLAG"))
	}
	kind := t.Sources.CUDAOutputKind()
	if kind == "" {
		kind = "WHOLE"
	}
	return append(flags, t.p.flags(t.Dir.Get("_CMAKE_CUDA_"+kind+"_FLAG"))...)
}

func (f flagSpeller) cudaArchitectures(compile bool) []string {
	t, l := f.t, f.l
	const property = "CUDA_ARCHITECTURES"
	setting, isNVCC := t.Props.Get(property), l.Var("COMPILER_ID") == "NVIDIA"
	if setting == "" && t.Policies.IsNew(104) {
		t.p.Fail(diag.Errorf(t.Origin, "CUDA_ARCHITECTURES is empty for target %q", t.Name).WithHint("set CMAKE_CUDA_ARCHITECTURES"))
	}
	if value.IsOff(setting) {
		return nil
	}
	switch setting {
	case "all", "all-major":
		if isNVCC && value.CompareVersions(l.Var("COMPILER_VERSION"), "11.5") >= 0 {
			return []string{"-arch=" + setting}
		}
		setting = l.Var("ARCHITECTURES_" + strings.ToUpper(value.CIdentifier(setting)))
	case "native":
		if isNVCC && value.CompareVersions(l.Var("COMPILER_VERSION"), "11.6") >= 0 {
			return []string{"-arch=native"}
		}
		setting = l.Var("ARCHITECTURES_NATIVE")
	}
	machineCode := "sm_"
	if compile && f.usesIPO() {
		machineCode = "lto_"
	}
	var flags []string
	for _, architecture := range value.Split(setting) {
		name, form, _ := strings.Cut(architecture, "-")
		code := "compute_" + name + "," + machineCode + name
		switch form {
		case "":
		case "real":
			code = machineCode + name
		case "virtual":
			if !f.usesIPO() {
				code = "compute_" + name
			}
		default:
			t.p.Failf(t.OriginOf(property), "the CUDA architecture %q of target %q must end in -real, -virtual or its number", architecture, t.Name)
		}
		if isNVCC {
			flags = append(flags, "--generate-code=arch=compute_"+name+",code=["+code+"]")
		} else if flags = append(flags, "--cuda-gpu-arch=sm_"+name); form == "real" {
			flags = append(flags, "--no-cuda-include-ptx=sm_"+name)
		}
	}
	return flags
}

// cudaRuntime returns the libraries of the CUDA runtime that the target chose.
func (t *target) cudaRuntime() []string {
	l := t.Scope.Lang("CUDA").Home.Lang("CUDA")
	choice := t.Eval("CUDA_RUNTIME_LIBRARY")
	if choice == "" {
		choice = l.Var("RUNTIME_LIBRARY_DEFAULT")
	}
	if !slices.Contains([]string{"", "NONE", "SHARED", "STATIC"}, strings.ToUpper(choice)) {
		t.p.Failf(t.OriginOf("CUDA_RUNTIME_LIBRARY"), "the CUDA_RUNTIME_LIBRARY of target %q is %q, not None, Shared or Static", t.Name, choice)
	}
	return value.Split(l.Var("RUNTIME_LIBRARY_LINK_OPTIONS_" + strings.ToUpper(choice)))
}

// needsDeviceLink reports whether relocatable device code must be linked before the target is.
func (t *target) needsDeviceLink() bool {
	if !t.p.Enabled("CUDA") || !t.Scope.On("CMAKE_CUDA_COMPILER_HAS_DEVICE_LINK_PHASE") {
		return false
	}
	if t.Props.Has(resolve) {
		return t.Props.Bool(resolve)
	}
	if !slices.Contains(t.Links.Languages(), "CUDA") {
		return false
	}
	if t.Props.Bool(separable) {
		return t.IsLinked()
	}
	return slices.ContainsFunc(t.linkLine().words, linkWord.hasOpenDeviceCode) // even an archive resolves that of its libraries
}

// hasOpenDeviceCode reports whether the word is an archive that leaves the link of its device code to others.
func (w linkWord) hasOpenDeviceCode() bool {
	library := w.target
	return library != nil && library.Type == model.StaticLibrary && library.Props.Bool(separable) && !library.Props.Bool(resolve)
}

// deviceLink returns the action that links the relocatable device code of objects and of the target's static libraries.
func (t *target) deviceLink(objects []string) *action.Action {
	p, l, line := t.p, t.lang("CUDA"), t.linkLine()
	if l.Var("COMPILER_ID") != "NVIDIA" {
		p.Fail(diag.Errorf(t.Origin, "target %q needs a device link, which ortbuild can do only with nvcc", t.Name))
	}
	output := t.WorkDir() + "/cmake_device_link" + l.Var("OUTPUT_EXTENSION")
	if !t.Scope.ForMakefiles() { // CMake's Ninja generator keeps that of every directory's targets in the top folder
		output = p.Model.BinaryDir + strings.TrimPrefix(output, t.Dir.BinaryDir)
	}
	flags := t.flags(l).common(false)
	optimised := func(word linkWord) bool {
		return word.hasOpenDeviceCode() && p.target(word.target).flags(l).usesIPO()
	}
	if t.flags(l).usesIPO() || slices.ContainsFunc(line.words, optimised) {
		flags = append(flags, p.flags(l.Var("DEVICE_LINK_OPTIONS_IPO"))...)
	}
	libraries, inputs := slices.Clone(line.searchFlags), slices.Clone(objects)
	seen := map[string]bool{}
	for _, word := range line.words {
		if !word.reachesDevice() || seen[word.text] {
			continue
		}
		seen[word.text] = true
		libraries = append(libraries, p.linkWords(word)...)
		if word.isPath {
			inputs = append(inputs, t.p.Absolute(p.Model.BinaryDir, word.text))
		}
	}
	rule := "DEVICE_LINK_LIBRARY"
	if t.Type == model.Executable {
		rule = "DEVICE_LINK_EXECUTABLE"
	}
	values := placeholders{
		"LANGUAGE_COMPILE_FLAGS": append(flags, t.flags(l).visibility()...), "LINK_FLAGS": t.linking(l).deviceLinkOptions(),
		"OBJECTS": p.spellAll(objects), "TARGET": {p.spell(output)}, "OBJECT_DIR": {p.spell(t.WorkDir())},
		"LINK_LIBRARIES": append(libraries, p.flags(l.Var("STANDARD_LIBRARIES"))...), "TARGET_COMPILE_PDB": {t.compilePDB()},
	}
	return &action.Action{
		Kind: action.Link, Target: t.Name, Description: "Linking the device code of " + t.Name, Origin: place(t.Origin),
		Dir: p.Model.BinaryDir, Tool: l.describe(), Pool: t.pool("JOB_POOL_LINK"), Inputs: inputs, Outputs: []string{output},
		Commands: l.commands(l.rule(l.Var(rule), "LINK"), t.launcher(l, "LINK", ""), values),
	}
}

// reachesDevice reports whether the device linker can make use of a word of the host's link line.
func (w linkWord) reachesDevice() bool {
	switch {
	case w.target != nil && !w.target.Is(model.StaticLibrary, model.UnknownLibrary):
		return false
	case w.target != nil && w.target.Type == model.StaticLibrary && w.target.Props.Bool(resolve): // its device code is linked already
		return false
	case w.isPath:
		return slices.Contains([]string{"a", "lib", "o", "obj"}, filename.Extension(w.text))
	}
	return !strings.HasPrefix(w.text, "-") || slices.ContainsFunc([]string{"-l", "-L", "--library"}, func(prefix string) bool {
		return strings.HasPrefix(w.text, prefix)
	})
}

// deviceLinkOptions returns the target's link options for nvcc, which passes on those that are not its own.
func (k linkSpeller) deviceLinkOptions() []string {
	t := k.t
	if !t.Policies.IsNew(105) {
		return nil
	}
	ctx := t.LinkContext("CUDA", genex.LinkOptions)
	ctx.DeviceLink = true
	var words []string
	own, seen := false, map[string]bool{}
	for _, option := range t.Usage.Gather(ctx, "LINK_OPTIONS", t.Usage.PurposeOf("LINK_OPTIONS")) {
		switch text := option.Text; {
		case text == genex.DeviceLinkBegin || text == genex.DeviceLinkEnd:
			own = text == genex.DeviceLinkBegin
		case seen[text]:
		case own || strings.HasPrefix(text, "LINKER:"):
			words, seen[text] = append(words, k.l.linkOptionWords("DEVICE_LINKER_WRAPPER_FLAG", []string{text})...), true
		default:
			words, seen[text] = append(words, k.l.hostOptionWords(optionWords([]string{text}))...), true
		}
	}
	return words
}

// hostOptionWords has nvcc pass options to the host's compiler. Those meant for the linker go to it directly, since nvcc splits at commas.
func (l *language) hostOptionWords(options []string) (words []string) {
	var pending []string
	flush := func() { words, pending = append(words, l.wrap("DEVICE_COMPILER_WRAPPER_FLAG", pending)...), nil }
	for i := 0; i < len(options); i++ {
		option := options[i]
		if option == "-Xlinker" && i+1 < len(options) {
			i++
			option += "=" + options[i]
		}
		text, forLinker := strings.CutPrefix(option, "-Wl,")
		if !forLinker {
			text, forLinker = strings.CutPrefix(option, "-Xlinker=")
		}
		if !forLinker {
			pending = append(pending, option)
			continue
		}
		flush()
		words = append(words, l.linkOptionWords("DEVICE_LINKER_WRAPPER_FLAG", []string{"LINKER:" + text})...)
	}
	flush()
	return words
}
