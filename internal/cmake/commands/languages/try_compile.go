package languages

import (
	"cmp"

	"ortbuild/internal/cmake/interp"
	"ortbuild/toolchain"
)

func tryCompile(call *interp.Call) error {
	if len(call.Args) < 3 {
		return call.Errorf("try_compile() needs a result variable and what to build")
	}
	a, err := parseAttempt(call.Interp, call.Args[1:], false)
	if err != nil {
		return err
	}
	result, err := a.build()
	if err != nil {
		return err
	}
	a.setOutput("OUTPUT_VARIABLE", result.Output)
	return a.conclude(call.Args[0], result)
}

func (a *attempt) build() (*interp.TrialResult, error) {
	trial := interp.Trial{
		Target: a.target, KeepProduct: a.keepProduct, Run: a.run,
		SourceDir: a.Project.SourceDir, BinaryDir: a.Project.BinaryDir, Asker: a.Interp,
	}
	var err error
	if a.projectDir != "" {
		trial.Project, err = a.configureProject()
	} else {
		trial.Target, trial.Sources = trialTarget, a.contents
		trial.Project, err = a.configureSources()
	}
	if err != nil {
		return nil, err
	}
	result, err := a.Host.Try(trial)
	return result, unanswered(a.Interp, err)
}

// conclude sets the result variable and copies what was built.
func (a *attempt) conclude(variable string, result *interp.TrialResult) error {
	if !result.Built {
		a.setResult(variable, "FALSE")
		return nil
	}
	a.setResult(variable, "TRUE")
	if !a.options.Has("COPY_FILE") {
		return nil
	}
	err := a.Host.WriteFile(a.BinaryPath(a.options.Value("COPY_FILE")), result.Product, 0o755)
	if !a.options.Has("COPY_FILE_ERROR") {
		return err
	}
	problem := ""
	if err != nil {
		problem = "Cannot copy output executable to " + a.options.Value("COPY_FILE") + ": " + err.Error() // projects match these words
	}
	a.setOutput("COPY_FILE_ERROR", problem)
	return nil
}

func (a *attempt) setResult(variable, text string) {
	if a.options.Has("NO_CACHE") {
		a.Set(variable, text)
	} else {
		a.SetCache(variable, text, "INTERNAL", "The result of a test build.", true)
	}
}

// setOutput sets the variable that a keyword names, if it was given.
func (a *attempt) setOutput(keyword, text string) {
	if variable := a.options.Value(keyword); variable != "" {
		a.Set(variable, text)
	}
}

// Source is a program in one file, for TrySource.
type Source struct {
	Language, Text string
	// Extension, with its dot, replaces the usual one.
	Extension string
	// Options are further arguments of try_compile, such as LINK_LIBRARIES and its values.
	Options     []string
	KeepProduct bool
}

// TrySource is try_compile for modules: it sets no variable.
func TrySource(in *interp.Interp, source Source) (*interp.TrialResult, error) {
	args := append([]string{"SOURCE_FROM_CONTENT", "src" + cmp.Or(source.Extension, toolchain.SourceExtension(source.Language)), source.Text}, source.Options...)
	a, err := parseAttempt(in, args, false)
	if err != nil {
		return nil, err
	}
	a.keepProduct = source.KeepProduct
	return a.build()
}
