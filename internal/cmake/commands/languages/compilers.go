package languages

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/interp"
	"ortbuild/toolchain"
	"ortbuild/toolchain/verdict"
)

// candidate is a compiler that this run meets for the first time.
type candidate struct {
	language string
	command  []string
	compiler *toolchain.Compiler // nil when a toolchain file vouches for it
}

// loadCompilers sets the identity of each language's compiler. It returns, by
// language, what those printed that failed while they were identified.
func loadCompilers(in *interp.Interp, languages []string) (doubts map[string]string, err error) {
	known := interp.State[findings](in)
	var candidates []*candidate
	for _, language := range languages {
		if variables := known.compilers[language]; variables != nil {
			variables.restore(in)
			continue
		}
		found, err := locate(scopeOf(in), language)
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, found)
	}
	if err := identify(in, candidates); err != nil {
		return nil, err
	}
	if known.compilers == nil {
		known.compilers = map[string]saved{}
	}
	doubts = map[string]string{}
	for _, found := range candidates {
		prefix := "CMAKE_" + found.language + "_COMPILER_"
		if found.compiler != nil && !in.Truthy(prefix+"WORKS") && !in.Truthy(prefix+"FORCED") {
			doubts[found.language] = found.compiler.Problem
		}
		if known.compilers[found.language], err = record(in, found); err != nil {
			return nil, err
		}
	}
	return doubts, nil
}

func locate(s scope, language string) (*candidate, error) {
	variable := "CMAKE_" + language + "_COMPILER"
	command, err := toolchain.Locate(s, language)
	if err != nil {
		spec := toolchain.Describe(language)
		return nil, s.Errorf("%w", err).WithHint("install one (%s), or give its path in %s or with -D%s=PATH", spec.Install, spec.CompilerEnv, variable)
	}
	if _, normal := s.LookupNormal(variable); !normal {
		s.UnsetCache(variable)
		s.Declare(variable, command[0], "FILEPATH", "The "+language+" compiler.")
		if len(command) > 1 {
			s.Declare(variable+"_ARG1", " "+strings.Join(command[1:], " "), "STRING", "Arguments that belong to the "+language+" compiler.")
		}
	}
	// The search for the next language's compiler starts from this one.
	s.Set(variable, strings.Join(command, ";"))
	if language == "CUDA" {
		if err := chooseCUDAHost(s); err != nil {
			return nil, err
		}
	}
	return &candidate{language: language, command: command}, nil
}

// identify asks all the compilers at the same time.
func identify(in *interp.Interp, candidates []*candidate) error {
	var group errgroup.Group
	for _, found := range candidates {
		switch {
		case in.Truthy("CMAKE_" + found.language + "_COMPILER_ID_RUN"), found.language == "RC":
		case !toolchain.Compiles(found.language) && found.language != "ASM":
			ids := map[string]string{"nasm": "NASM", "yasm": "YASM", "as": "GNU", "gas": "GNU"}
			found.compiler = &toolchain.Compiler{ID: cmp.Or(ids[strings.TrimSuffix(path.Base(found.command[0]), ".exe")], "MSVC")}
		default:
			query := toolchain.NewQuery(scopeOf(in), found.language, found.command)
			group.Go(func() (err error) {
				defer diag.Recover(&err)
				found.compiler, err = in.Host.Identify(query)
				return err
			})
		}
	}
	return unanswered(in, group.Wait())
}

// IdentifyWith says how an enabled language's compiler links when it is given
// more flags. The result is shared and must not be changed.
func IdentifyWith(in *interp.Interp, language string, flags []string) (*toolchain.Compiler, error) {
	command, err := toolchain.Locate(scopeOf(in), language)
	if err != nil {
		return nil, err
	}
	query := toolchain.NewQuery(scopeOf(in), language, command)
	query.Flags, query.NoLink = append(query.Flags, flags...), false
	compiler, err := in.Host.Identify(query)
	return compiler, unanswered(in, err)
}

// record sets the variables of a compiler and its tools, and returns them.
func record(in *interp.Interp, found *candidate) (saved, error) {
	language, prefix := found.language, "CMAKE_"+found.language+"_"
	r := recorder{scopeOf(in), saved{}}
	toolchain.Record(r, language, found.command, found.compiler)
	if language == "RC" {
		return r.saved, nil
	}
	if found.compiler != nil {
		identity := strings.TrimSpace(found.compiler.ID + " " + in.Get(prefix+"COMPILER_VERSION"))
		in.Status("The %s compiler identification is %s", language, cmp.Or(identity, "unknown"))
	}
	for _, name := range []string{"COMPILER_ID", "COMPILER_VERSION", "COMPILER_FRONTEND_VARIANT", "SIMULATE_ID", "STANDARD_COMPUTED_DEFAULT"} {
		r.saved.keep(in, prefix+name)
	}
	r.Set(prefix+"COMPILER_WORKS", "TRUE")
	for _, tool := range toolchain.FindTools(r.scope, language) {
		if strings.HasPrefix(tool, prefix) || slices.Contains([]string{"CMAKE_AR", "CMAKE_RANLIB", "CMAKE_LINKER", "CMAKE_MT"}, tool) {
			r.Set(tool, in.Get(tool))
		}
	}
	switch {
	case found.compiler == nil:
	case language == "CUDA":
		return r.saved, checkCUDA(r, found.compiler)
	case language == "HIP":
		return r.saved, checkHIP(r, found.compiler)
	case language == "Fortran" && found.compiler.ID != "GNU" && found.compiler.Problem == "":
		return nil, in.Unsupported("compiling Fortran with " + found.command[0] + ", which is not gfortran,")
	}
	return r.saved, nil
}

// confirm decides about a compiler that failed while it was identified. By now
// the project's own files may have added the flags that it lacked.
func confirm(in *interp.Interp, language, doubt string) error {
	prefix := "CMAKE_" + language + "_"
	if doubt == "" || !toolchain.Compiles(language) {
		return nil
	}
	result, err := TrySource(in, Source{Language: language, Text: toolchain.Describe(language).EmptyProgram})
	if none, ok := errors.AsType[*verdict.None](err); ok && none.Broken {
		result, err = &interp.TrialResult{Output: none.Transcript}, nil
	}
	if err != nil || result.Built {
		return err
	}
	delete(interp.State[findings](in).compilers, language)
	problem := withTranscript(in.Errorf("the %s compiler %s cannot build a minimal program", language, in.Get(prefix+"COMPILER")), result.Output)
	if in.Truthy("CMAKE_CROSSCOMPILING") {
		return problem.WithHint("check the toolchain and its sysroot; for a target without a C library, set CMAKE_TRY_COMPILE_TARGET_TYPE to STATIC_LIBRARY")
	}
	_, flags := toolchain.Environment(language)
	return problem.WithHint("check the compiler's installation, and the flags in %s, LDFLAGS and %sFLAGS", flags, prefix)
}
