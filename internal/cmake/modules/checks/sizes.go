package checks

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// sizeProgram spells a size into its own binary, so that nothing needs to run:
// the marker, eight digits, and the macro of the processor, for universal binaries.
const sizeProgram = `
#define ORTBUILD_DIGIT(place) (char)('0' + sizeof(%s) / place %% 10)
#if defined(__APPLE__) && defined(__x86_64__)
#define ORTBUILD_KEY '_', '_', 'x', '8', '6', '_', '6', '4',
#elif defined(__APPLE__) && defined(__aarch64__)
#define ORTBUILD_KEY '_', '_', 'a', 'a', 'r', 'c', 'h', '6', '4', '_', '_',
#elif defined(__APPLE__) && defined(__i386__)
#define ORTBUILD_KEY '_', '_', 'i', '3', '8', '6',
#else
#define ORTBUILD_KEY
#endif
static const char ortbuild_size[] = {'<', 's', 'i', 'z', 'e', ' ',
  ORTBUILD_DIGIT(10000000), ORTBUILD_DIGIT(1000000), ORTBUILD_DIGIT(100000), ORTBUILD_DIGIT(10000),
  ORTBUILD_DIGIT(1000), ORTBUILD_DIGIT(100), ORTBUILD_DIGIT(10), ORTBUILD_DIGIT(1), ORTBUILD_KEY '>', 0};
int main(int count, char **words) { (void)words; return ortbuild_size[count]; }`

func typeSize(call *interp.Call) error {
	language, parsed, err := languageOption(call, call.Args[2:], "BUILTIN_TYPES_ONLY", "C")
	if err != nil {
		return err
	}
	var headers []string
	if !parsed.Has("BUILTIN_TYPES_ONLY") {
		if headers, err = typeHeaders(call.Interp, language); err != nil {
			return err
		}
	}
	variable := call.Args[1]
	if !isAnswered(call.Interp, "HAVE_"+variable) {
		source := includeLines(append(headers, call.List("CMAKE_EXTRA_INCLUDE_FILES")...)) + fmt.Sprintf(sizeProgram, call.Args[0])
		c := newCheck(call.Interp, variable, language, source)
		c.title = "Check size of " + call.Args[0]
		if err := c.measure(); err != nil {
			return err
		}
	}
	call.Set(variable+"_KEYS", call.Get(variable+"_KEYS"))
	call.Set(variable+"_CODE", sizeCode(call.Interp, variable))
	return nil
}

// typeHeaders returns those of the usual homes of types that exist, and leaves HAVE_STDINT_H and the like behind.
func typeHeaders(in *interp.Interp, language string) ([]string, error) {
	wanted := []string{"sys/types.h", "stdint.h", "stddef.h"}
	if language == "CXX" {
		wanted = append(wanted, "cstdint", "cstddef")
	}
	var present []string
	for _, header := range wanted {
		variable := "HAVE_" + strings.ToUpper(strings.NewReplacer("/", "_", ".", "_").Replace(header))
		if err := headerCheck(in, variable, language, []string{header}).lookingFor(header).run(); err != nil {
			return nil, err
		}
		if in.Truthy(variable) {
			present = append(present, header)
		}
	}
	return present, nil
}

func (c *check) measure() error {
	result, err := c.build(true)
	if err != nil {
		return err
	}
	if !result.Built {
		c.SetCache("HAVE_"+c.variable, "FALSE", "INTERNAL", c.title, true)
		c.SetCache(c.variable, "", "INTERNAL", c.title, true)
		c.say(c.title + " - failed")
		return nil
	}
	sizes := readSizes(result.Product)
	different := slices.Compact(slices.Sorted(maps.Values(sizes)))
	if len(different) == 0 {
		return c.Errorf("the test program for %s was built, but the size is not in it", c.variable).
			WithHint("flags such as -flto in a static library can hide it; set %s and HAVE_%s by hand", c.variable, c.variable)
	}
	if len(different) > 1 {
		different[0] = "0"
		c.SetCache(c.variable+"_KEYS", value.Join(slices.Sorted(maps.Keys(sizes))), "INTERNAL", c.title, true)
		for key, size := range sizes {
			c.SetCache(c.variable+"-"+key, size, "INTERNAL", c.title, true)
		}
	}
	c.SetCache("HAVE_"+c.variable, "TRUE", "INTERNAL", c.title, true)
	c.SetCache(c.variable, different[0], "INTERNAL", c.title, true)
	c.say(c.title + " - done")
	return nil
}

// readSizes returns the sizes in a binary, by the macro of their processor.
func readSizes(binary []byte) map[string]string {
	const digits = 8
	sizes := map[string]string{}
	for _, rest := range bytes.Split(binary, []byte("<size "))[1:] {
		text, _, closed := bytes.Cut(rest[:min(len(rest), 32)], []byte(">"))
		if closed && len(text) >= digits && len(bytes.Trim(text[:digits], "0123456789")) == 0 {
			sizes[string(text[digits:])] = cmp.Or(strings.TrimLeft(string(text[:digits]), "0"), "0")
		}
	}
	return sizes
}

// sizeCode returns preprocessor lines that define a macro as the size.
func sizeCode(in *interp.Interp, variable string) string {
	keys := in.List(variable + "_KEYS")
	switch {
	case in.Get(variable) == "":
		return "/* #undef " + variable + " */"
	case len(keys) == 0:
		return "#define " + variable + " " + in.Get(variable)
	}
	code, directive := "", "#if"
	for _, key := range keys {
		code, directive = code+fmt.Sprintf("%s defined(%s)\n# define %s %s\n", directive, key, variable, in.Get(variable+"-"+key)), "#elif"
	}
	return code + "#else\n# error " + variable + " unknown\n#endif"
}

func bigEndian(call *interp.Call) error {
	order := cmp.Or(call.Get("CMAKE_C_BYTE_ORDER"), call.Get("CMAKE_CXX_BYTE_ORDER"), call.Get("CMAKE_CUDA_BYTE_ORDER"))
	if order == "" {
		// A compiler that a toolchain file vouches for was never asked.
		const source = "#if __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__ || !defined(__BYTE_ORDER__)\n#error\n#endif\n" + emptyProgram
		result, err := newCheck(call.Interp, call.Args[0], anyLanguage(call.Interp), source).build(false)
		if err != nil {
			return err
		}
		if result.Built {
			order = "BIG_ENDIAN"
		}
	}
	call.Set(call.Args[0], map[bool]string{true: "1", false: "0"}[order == "BIG_ENDIAN"])
	return nil
}
