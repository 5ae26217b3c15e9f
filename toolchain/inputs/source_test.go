package inputs

import (
	"reflect"
	"testing"
)

func TestScan(t *testing.T) {
	for text, want := range map[string]Source{
		"\xef\xbb\xbf # include \"a.h\"\r\n/**/#include_next \\\n<b>": {Includes: []Include{{"a.h", true}, {"b", false}}},
		"x = '#'; // #include <no>":                                   {},
		"#include NAME\n#define NAME <a.h>\n#define TEXT \"a b\"":     {ComputedInclude: true, Named: []Include{{"a.h", false}}},
		"#if (A < 2) && HAS( <a.h> )\n#elif __has_include(NAME)":      {Probes: []Include{{"a.h", false}}, ComputedProbe: true},
		"puts(__DATE__);": {Clock: true},
		"/* __TIME__\n * __DATE__\n */ // __FILE__":     {},
		"puts(\"http://x \" __TIMESTAMP__);":            {Timestamp: true},
		"#define LOG \\\n  log(__FILE__)":               {FileInMacro: true},
		"#define BASE (__FILE__ + 4)":                   {FileInMacro: true, FileComputed: true},
		"auto at = std::source_location::current();":    {FileInCode: true},
		".incbin \"a.bin\", 4\n\t.include \"b.s\"":      {Embeds: []string{"a.bin", "b.s"}},
		`asm("x:\n.incbin \"a.bin\"\n");`:               {Embeds: []string{"a.bin"}},
		`asm(".incbin \"" FILE "\"");`:                  {ComputedEmbed: true},
		`asm(".incbin " STR(FILE) "\n");`:               {ComputedEmbed: true},
		`options.include = 1; say("see .include" "x");`: {},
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
