package checks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// headerCheck asks whether headers can be included together.
func headerCheck(in *interp.Interp, variable, language string, headers []string) *check {
	c := newCheck(in, variable, language, includeLines(headers)+emptyProgram)
	if !in.Policies().IsNew(75) {
		c.libraries = nil
	}
	return c
}

func includeFile(language string) interp.Command {
	return func(call *interp.Call) error {
		c := headerCheck(call.Interp, call.Args[1], language, call.Args[:1])
		if len(call.Args) > 2 {
			c.flags = call.Args[2] + " " + c.flags
		}
		if language == "CXX" {
			return c.lookingFor("C++ include " + call.Args[0]).run()
		}
		return c.lookingFor(call.Args[0]).run()
	}
}

func includeFiles(call *interp.Call) error {
	language, _, err := languageOption(call, call.Args[2:], "", anyLanguage(call.Interp))
	if err != nil {
		return err
	}
	headers := value.Split(call.Args[0])
	what := "include files " + strings.Join(headers, ", ")
	if len(headers) == 1 {
		what = "include file " + headers[0]
	}
	return headerCheck(call.Interp, call.Args[1], language, headers).lookingFor(what).run()
}

// linkCheck asks whether the linker finds a function, which is declared with a prototype of no consequence.
func linkCheck(in *interp.Interp, variable, function string) *check {
	const source = "#ifdef __cplusplus\nextern \"C\"\n#endif\nchar %[1]s(void);\nint main(void) { return %[1]s(); }"
	return newCheck(in, variable, anyLanguage(in), fmt.Sprintf(source, function))
}

func functionExists(call *interp.Call) error {
	return linkCheck(call.Interp, call.Args[1], call.Args[0]).lookingFor(call.Args[0]).run()
}

func fortranFunctionExists(call *interp.Call) error {
	c := newCheck(call.Interp, call.Args[1], "Fortran", "program calling\nexternal "+call.Args[0]+"\ncall "+call.Args[0]+"()\nend")
	c.extension = ".f90"
	return c.lookingFor("Fortran " + call.Args[0]).run()
}

func libraryExists(call *interp.Call) error {
	library, function := call.Args[0], call.Args[1]
	c := linkCheck(call.Interp, call.Args[3], function)
	c.libraries, c.linkDirs = slices.Concat(value.Split(library), c.libraries), slices.Concat(value.Split(call.Args[2]), c.linkDirs)
	return c.lookingFor(function + " in " + library).run()
}

func variableExists(call *interp.Call) error {
	source := fmt.Sprintf("extern int %[1]s;\nint main(void) { return %[1]s; }", call.Args[0])
	return newCheck(call.Interp, call.Args[1], "C", source).lookingFor(call.Args[0]).run()
}

// symbolExists accepts a macro, or anything whose address can be taken and linked.
func symbolExists(language string) interp.Command {
	const body = "int main(int count, char **words) {\n(void)words;\n#ifdef %[1]s\nreturn count;\n#else\nreturn ((const int *)&%[1]s)[count];\n#endif\n}"
	return func(call *interp.Call) error {
		symbol := call.Args[0]
		source := includeLines(value.Split(call.Args[1])) + fmt.Sprintf(body, symbol)
		c := newCheck(call.Interp, call.Args[2], cmp.Or(language, anyLanguage(call.Interp)), source)
		return call.InScope(func() error {
			// Strict C forbids reading a function's address as data.
			name := "CMAKE_" + c.language + "_FLAGS"
			flags := slices.DeleteFunc(strings.Split(call.Get(name), " "), func(flag string) bool { return flag == "-pedantic-errors" || flag == "-Werror" })
			call.Set(name, strings.Join(flags, " "))
			return c.lookingFor(symbol).run()
		})
	}
}

// prototypeDefinition defines a function as the caller expects it, which conflicts with any other declaration.
func prototypeDefinition(call *interp.Call) error {
	function, prototype, result := call.Args[0], call.Args[1], call.Args[2]
	source := fmt.Sprintf("%sint main(void) {\n#ifndef %[2]s\n(void)%[2]s;\n#endif\nreturn 0;\n}\n%s { return %s; }",
		includeLines(value.Split(call.Args[3])), function, prototype, result)
	c := newCheck(call.Interp, call.Args[4], "C", source)
	c.title, c.verdicts = "Checking prototype "+function+" for "+c.variable, [2]string{"True", "False"}
	c.failure = "0"
	return c.run()
}

func structHasMember(call *interp.Call) error {
	language, _, err := languageOption(call, call.Args[4:], "", "C")
	if err != nil {
		return err
	}
	source := fmt.Sprintf("%sint main(void) { (void)sizeof(((%s *)0)->%s); return 0; }", includeLines(value.Split(call.Args[2])), call.Args[0], call.Args[1])
	return newCheck(call.Interp, call.Args[3], language, source).run()
}
