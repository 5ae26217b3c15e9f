package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/commands/languages"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// This file is the module FortranCInterface, which finds out by what names C calls Fortran's procedures.

const fortranProcedures = `subroutine mysub
end subroutine
subroutine my_sub
end subroutine
module mymodule
contains
subroutine mysub
end subroutine
end module
module my_module
contains
subroutine my_sub
end subroutine
end module
`

// mangling is one of the four kinds of name: of a global procedure or a module's, and without or with an underscore.
type mangling struct{ kind, module, procedure string }

func manglings() []mangling {
	return []mangling{{"GLOBAL", "", "mysub"}, {"GLOBAL_", "", "my_sub"}, {"MODULE", "mymodule", "mysub"}, {"MODULE_", "my_module", "my_sub"}}
}

func fortranInterface(in *interp.Interp) error {
	for _, language := range []string{"C", "Fortran"} {
		if !slices.Contains(in.Project.Languages, language) {
			return in.Errorf("FortranCInterface needs the language %s", language).WithHint("add it to project(), or call enable_language(%s) first", language)
		}
	}
	found := true
	for _, m := range manglings() {
		ok, err := m.detect(in)
		if err != nil {
			return err
		}
		found = ok && (found || !strings.HasSuffix(m.kind, "_"))
		if strings.HasSuffix(m.kind, "_") {
			in.Set("FortranCInterface_"+m.kind+"FOUND", map[bool]string{true: "1", false: "0"}[found])
		}
	}
	return module("", command{"fortrancinterface_header", 1, fortranHeader}, command{"fortrancinterface_verify", 0, verifyFortran})(in)
}

// linksWithFortran reports whether a C or C++ program can call one of fortranProcedures by a symbol.
func linksWithFortran(in *interp.Interp, language, symbol string) (*interp.TrialResult, error) {
	const caller = "#ifdef __cplusplus\nextern \"C\"\n#endif\nvoid %[1]s(void);\nint main(void) { %[1]s(); return 0; }\n"
	var result *interp.TrialResult
	err := in.InScope(func() (err error) {
		in.Set("CMAKE_TRY_COMPILE_TARGET_TYPE", "EXECUTABLE")
		result, err = languages.TrySource(in, languages.Source{
			Language: language, Text: fmt.Sprintf(caller, symbol), Options: []string{"SOURCE_FROM_CONTENT", "called.f90", fortranProcedures},
		})
		return err
	})
	return result, err
}

// detect tries the spellings that gfortran has under one flag or another, and sets the variables of the one that links.
func (m mangling) detect(in *interp.Interp) (found bool, err error) {
	prefix, middle, suffixes := "", "", []string{"_", "", "__"}
	if m.module != "" {
		prefix, middle, suffixes = "__", "_MOD_", []string{""}
	}
	for _, suffix := range suffixes {
		symbol := prefix + m.module + middle + m.procedure + suffix
		result, err := linksWithFortran(in, "C", symbol)
		if err != nil {
			return false, err
		}
		if !result.Built {
			continue
		}
		macro := "(name,NAME) " + strings.TrimSuffix("name##"+suffix, "##")
		if m.module != "" {
			macro = "(mod_name,name, mod_NAME,NAME) " + prefix + "##mod_name##" + middle + "##name"
			in.Set("FortranCInterface_"+m.kind+"_MIDDLE", middle)
		}
		for name, text := range map[string]string{"SYMBOL": symbol, "PREFIX": prefix, "SUFFIX": suffix, "CASE": "LOWER", "MACRO": macro} {
			in.Set("FortranCInterface_"+m.kind+"_"+name, text)
		}
		return true, nil
	}
	return false, nil
}

func fortranHeader(call *interp.Call) error {
	parsed := interp.Keywords{Single: "MACRO_NAMESPACE SYMBOL_NAMESPACE", Multi: "SYMBOLS"}.Parse(value.Split(value.Join(call.Args[1:])))
	if len(parsed.Rest) > 0 {
		call.AuthorWarnf("%s() does not take the argument %s", call.Name, parsed.Rest[0])
	}
	namespace := "FortranCInterface_"
	if parsed.Has("MACRO_NAMESPACE") {
		namespace = parsed.Value("MACRO_NAMESPACE")
	}
	var text strings.Builder
	fmt.Fprintf(&text, "#ifndef %[1]sHEADER_INCLUDED\n#define %[1]sHEADER_INCLUDED\n\n", namespace)
	for _, m := range manglings() {
		if macro := call.Get("FortranCInterface_" + m.kind + "_MACRO"); macro != "" {
			fmt.Fprintf(&text, "#define %s%s%s\n", namespace, m.kind, macro)
		}
	}
	for _, symbol := range parsed.Values("SYMBOLS") {
		names, kind := strings.Split(symbol, ":"), "GLOBAL"
		if len(names) > 1 {
			kind = "MODULE"
		}
		if strings.Contains(names[len(names)-1], "_") {
			kind += "_"
		}
		arguments := strings.Join(names, ",")
		fmt.Fprintf(&text, "#define %s%s %s%s(%s, %s)\n",
			parsed.Value("SYMBOL_NAMESPACE"), strings.Join(names, "_"), namespace, kind, strings.ToLower(arguments), strings.ToUpper(arguments))
	}
	return call.Host.WriteFile(call.BinaryPath(call.Args[0]), []byte(text.String()+"\n#endif\n"), 0)
}

func verifyFortran(call *interp.Call) error {
	language := "C"
	if slices.Contains(call.Args, "CXX") {
		language = "CXX"
	}
	result, err := linksWithFortran(call.Interp, language, cmp.Or(call.Get("FortranCInterface_GLOBAL_SYMBOL"), "mysub_"))
	if err != nil {
		return err
	}
	call.SetCache("FortranCInterface_VERIFIED_"+language, map[bool]string{true: "1", false: "0"}[result.Built], "INTERNAL", "Whether the compilers work together.", true)
	if !result.Built && !slices.Contains(call.Args, "QUIET") {
		return call.Errorf("the Fortran compiler %s and the %s compiler %s do not build a program together",
			call.Get("CMAKE_Fortran_COMPILER"), language, call.Get("CMAKE_"+language+"_COMPILER")).WithNote("%s", result.Output)
	}
	return nil
}
