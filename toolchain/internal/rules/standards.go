package rules

import (
	"strings"

	"ortbuild/internal/cmake/value"
	"ortbuild/internal/cmake/vars"
)

// dialects lists, for each standard, the names that a compiler has had for it,
// newest first, each with the first version that takes it: 17=17@8,1z@5.1.
func (c compiler) dialects() string {
	family := c.id
	if c.takesMicrosoftFlags() && c.id != "MSVC" {
		family = "clang-cl"
	}
	switch family + " " + strings.TrimPrefix(c.language, "OBJ") {
	case "GNU C":
		return "90=90@4.5,89@3.4 99=99@3.4 11=11@4.7,1x@4.6 17=17@8.1 23=23@14,2x@9.1"
	case "GNU CXX":
		return "98=98@3.4 11=11@4.7,0x@4.4 14=14@4.9,1y@4.8 17=17@8,1z@5.1 20=20@11.1,2a@8 23=23@11.1 26=26@14"
	case "Clang C", "IntelLLVM C":
		return "90=90@2.1 99=99@1 11=11@3.1 17=17@6 23=23@18,2x@9"
	case "Clang CXX", "Clang HIP", "IntelLLVM CXX":
		return "98=98@2.1 11=11@3.1 14=14@3.5,1y@3.4 17=17@5,1z@3.5 20=20@11,2a@5 23=23@17,2b@12 26=26@17"
	case "AppleClang C":
		return "90=90@4 99=99@4 11=11@4 17=17@11 23=2x@11.0.3"
	case "AppleClang CXX":
		return "98=98@4 11=11@4 14=14@6.1 17=17@10,1z@6.1 20=20@13,2a@10 23=2b@13"
	case "MSVC C":
		return "90=@0 99=@0 11=11@19.27 17=17@19.28"
	case "MSVC CXX":
		return "98=@0 11=@0 14=14@19.0.24215.1 17=17@19.11.25505,latest@19.0.24215.1 20=20@19.29.30129,latest@19.12.25835 23=latest@19.29.30129"
	case "clang-cl C":
		return "90=@0 99=@0 11=11@13,@0 17=17@13,@0"
	case "clang-cl CXX":
		return "98=@0 11=@0 14=14@3.9 17=17@6 20=20@13,latest@6 23=latest@13"
	case "NVIDIA CUDA":
		if c.own("SIMULATE_ID") == "MSVC" {
			return "03=@0 11=@0 14=14@9 17=17@11 20=20@12"
		}
		return "03=03@10.2,@0 11=11@7 14=14@9 17=17@11 20=20@12"
	}
	return ""
}

// standards sets the flag for each standard that the compiler knows.
func (c compiler) standards() {
	strict, extended := "-std=c", "-std=gnu"
	switch {
	case c.id == "NVIDIA":
		strict, extended = "-std=c++", "-std=c++"
	case c.takesMicrosoftFlags() && c.id != "MSVC" && !c.isCXX():
		strict, extended = "/std:c", "/std:c"
	case c.takesMicrosoftFlags():
		strict, extended = "-std:c", "-std:c"
	}
	if c.isCXX() {
		strict, extended = strict+"++", extended+"++"
	}
	for entry := range strings.FieldsSeq(c.dialects()) {
		standard, names, _ := strings.Cut(entry, "=")
		for choice := range strings.SplitSeq(names, ",") {
			name, since, _ := strings.Cut(choice, "@")
			if !c.atLeast(since) {
				continue
			}
			strictFlag, extendedFlag := strict+name, extended+name
			if name == "" {
				strictFlag, extendedFlag = "", ""
			}
			c.Set("CMAKE_"+c.language+standard+"_STANDARD_COMPILE_OPTION", strictFlag)
			c.Set("CMAKE_"+c.language+standard+"_EXTENSION_COMPILE_OPTION", extendedFlag)
			c.setOwn("STANDARD_LATEST", standard)
			break
		}
	}
	if c.dialects() != "" {
		c.setOwn("STANDARD_DEFAULT", c.own("STANDARD_COMPUTED_DEFAULT"))
		c.setOwn("EXTENSIONS_DEFAULT", c.own("EXTENSIONS_COMPUTED_DEFAULT"))
		if c.own("EXTENSIONS_DEFAULT") == "" {
			c.setOwn("EXTENSIONS_DEFAULT", "ON")
		}
		if c.own("STANDARD_DEFAULT") == "98" && c.language == "CUDA" {
			c.setOwn("STANDARD_DEFAULT", "03")
		}
	}
}

// SetFeatures lists the features of every standard that the compiler has a flag for.
func SetFeatures(s vars.Scope, language string) {
	prefix := strings.ToLower(language) + "_"
	if strings.HasPrefix(language, "OBJ") || language == "Fortran" {
		return
	}
	var all []string
	for _, standard := range []string{"90", "98", "99", "03", "11", "14", "17", "20", "23", "26"} {
		if _, known := s.Lookup("CMAKE_" + language + standard + "_STANDARD_COMPILE_OPTION"); !known {
			continue
		}
		features := []string{prefix + "std_" + standard}
		for name := range strings.FieldsSeq(NamedFeatures(language + standard)) {
			features = append(features, prefix+name)
		}
		s.Set("CMAKE_"+language+standard+"_COMPILE_FEATURES", value.Join(features))
		all = append(all, features...)
	}
	s.Set("CMAKE_"+language+"_COMPILE_FEATURES", value.Join(all))
}

// NamedFeatures returns the features that a standard brought. Later standards have no such names.
func NamedFeatures(standard string) string {
	switch standard {
	case "C90":
		return "function_prototypes"
	case "C99":
		return "restrict variadic_macros"
	case "C11":
		return "static_assert"
	case "CXX98":
		return "template_template_parameters"
	case "CXX11":
		return `alias_templates alignas alignof attributes auto_type constexpr decltype decltype_incomplete_return_types
			default_function_template_args defaulted_functions defaulted_move_initializers delegating_constructors
			deleted_functions enum_forward_declarations explicit_conversions extended_friend_declarations extern_templates
			final func_identifier generalized_initializers inheriting_constructors inline_namespaces lambdas
			local_type_template_args long_long_type noexcept nonstatic_member_init nullptr override range_for
			raw_string_literals reference_qualified_functions right_angle_brackets rvalue_references sizeof_member
			static_assert strong_enums thread_local trailing_return_types unicode_literals uniform_initialization
			unrestricted_unions user_literals variadic_macros variadic_templates`
	case "CXX14":
		return `aggregate_default_initializers attribute_deprecated binary_literals contextual_conversions decltype_auto
			digit_separators generic_lambdas lambda_init_captures relaxed_constexpr return_type_deduction variable_templates`
	}
	return ""
}
