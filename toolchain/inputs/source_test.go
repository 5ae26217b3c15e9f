package inputs

import (
	"reflect"
	"testing"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]Source{
		"\xef\xbb\xbf # include \"a.h\"\r\n/**/#include_next \\\n<b>": {Includes: []Include{{"a.h", true}, {"b", false}}},
		"x = '#'; // #include <no>":                                   {},
		"#include NAME":                                               {ComputedInclude: true},
		"#if (A < 2) && HAS( <a.h> )\n#elif __has_include(NAME)":      {Probes: []Include{{"a.h", false}}},
		"#embed \"a.bin\"":                                            {Unmodelled: namesOtherFiles},
		"#pragma GCC dependency \"a.y\"":                              {Unmodelled: namesOtherFiles},
		`_Pragma("GCC dependency \"a.y\"")`:                           {Unmodelled: namesOtherFiles},
		"#pragma GCC diagnostic push\n# using it":                     {},
		"\t.include \"b.s\"":                                          {Unmodelled: embedsFiles},
		".INCBIN \"a.bin\", 4":                                        {Unmodelled: embedsFiles},
		".include NAME":                                               {Unmodelled: embedsFiles},
		`asm("x:\n.incbin \"a.bin\"\n");`:                             {Unmodelled: embedsFiles},
		`asm(".incbin " STR(FILE) "\n");`:                             {Unmodelled: embedsFiles},
		`asm(".include " STR(FILE) "\n");`:                            {Unmodelled: embedsFiles},
		`v: .IncBin "d"`:                                              {Unmodelled: embedsFiles},
		`.Include"d"`:                                                 {Unmodelled: embedsFiles},
		`asm(".data; v: .include " F);`:                               {Unmodelled: embedsFiles},
		`asm("nop\n\t.include" F);`:                                   {Unmodelled: embedsFiles},
		"asm(\".in\"\n  \"cb\\\nin \" F);":                            {Unmodelled: embedsFiles},
		`asm("." "include " F);`:                                      {Unmodelled: embedsFiles},
		`DIRECTIVE(incbin, F)`:                                        {Unmodelled: embedsFiles},
		`__asm__ volatile(DIRECTIVE(include) F);`:                     {Unmodelled: embedsFiles},
		"#define READ .include\n":                                     {Unmodelled: embedsFiles},
		`f(include); T t = {.include = a.include, .b = "x.inc"};`:     {},
		"// .incbin \"d\"\nasm(\"nop\"); int included;":               {},
		"#if A /* a\n b */ && /*\n*/ HAS(/**/\"x\")":                  {Probes: []Include{{"x", true}}},
		"#if A /*\n*/ && \\ \n HAS(<x>)":                              {Probes: []Include{{"x", false}}},
		"# /**/ include /**/ <a>\n#if '/*'\n#include <b> /**/":        {Includes: []Include{{"a", false}, {"b", false}}},
		`options.include = 1; say("see .include" "x");`:               {},
	} {
		if got := Scan([]byte(text)); !reflect.DeepEqual(*got, want) {
			t.Errorf("%q: got %+v", text, *got)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("#if HAS(<a>) \\\n__FILE__ .incbin \\\"x")
	f.Fuzz(func(t *testing.T, text string) {
		includes := Scan([]byte(text + "\n\n#include <last.h>\n")).Includes
		if len(includes) == 0 || includes[len(includes)-1].Name != "last.h" {
			t.Fatalf("%q hides the directive after it", text)
		}
	})
}
