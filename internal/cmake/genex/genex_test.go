package genex

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"ortbuild/internal/base/diag"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/model"
)

func TestUnclosedExpressionsAreText(t *testing.T) {
	for text, want := range map[string]string{
		"a>b$<1:c":       "a>b$<1:c",
		"$<1:a$<1:b>":    "$<1:ab",
		"$$<1:<>>":       "$<>",
		"$<1:>$<1:,>$<":  ",$<",
		"$<$<1:1>:x:y,>": "x:y,",
	} {
		if got, err := Eval(Context{}, text); got != want || err != nil {
			t.Errorf("Eval(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestEmptyElementsAndEscapesInLists(t *testing.T) {
	for text, want := range map[string]string{
		`$<LIST:APPEND,a\;b,c>|$<LIST:PREPEND,a\;b,c>`: `a\;b;c|c;a\;b`,
		"$<LIST:APPEND,,a>|$<LIST:APPEND,a,,b>":        "a|a;;b",
		"$<LIST:TRANSFORM,,TOUPPER,AT,1>":              "",
		"$<LIST:TRANSFORM,a;b;c,APPEND,AT,AT,0;2>":     "aAT;b;cAT",
		"$<PATH:APPEND,,a>|$<PATH:APPEND,a;;b,c>":      "|a/c;b/c",
		"$<SHELL_PATH:/a;>":                            cmpath.Native("/a"),
	} {
		if got, err := Eval(Context{}, text); got != want || err != nil {
			t.Errorf("Eval(%q) = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestErrorsNameTheExpressionAndItsPlace(t *testing.T) {
	long := strings.Repeat("a;", 100_000)
	for text, want := range map[string]string{
		"$<NOT:yes>":                                      "must be 0 or 1",
		"$<$<1:ON>:x>":                                    "$<BOOL:",
		"$<IF:1,a>":                                       "takes 3 parameter(s), not 2",
		"$<LIST:GET,a,3>":                                 "$<LIST:GET,a,3>",
		"$<PATH:SHORTEN,a>":                               `no operation "SHORTEN"`,
		"$<TARGET_FILE:x>":                                "targets cannot be asked about",
		strings.Repeat("$<1:", 9999):                      "",
		"$<JOIN:" + long + "," + long + ">":               "larger than the limit",
		"$<PATH:APPEND," + long + "," + long + ">":        "larger than the limit",
		"$<PATH:ABSOLUTE_PATH," + long + "," + long + ">": "larger than the limit",
		strings.Repeat("$<1:", 9999) + strings.Repeat(">", 9999): "nest more than",
	} {
		_, err := Eval(Context{Origin: diag.At("f", 3)}, text)
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "f:3: ")) {
			t.Errorf("Eval(%.30q) fails with %v; want %q at f:3", text, err, want)
		}
	}
}

func TestLinkFeaturesAreMarkedOnlyWhenLinking(t *testing.T) {
	const text = "$<LINK_LIBRARY:WHOLE_ARCHIVE,a,b>;$<LINK_ONLY:c>"
	for linking, want := range map[bool]string{true: "<LINK_LIBRARY:WHOLE_ARCHIVE>;a;b;</LINK_LIBRARY:WHOLE_ARCHIVE>;c", false: "a;b;"} {
		if got, err := Eval(Context{Head: &model.Target{}, Site: Libraries, Linking: linking}, text); got != want || err != nil {
			t.Errorf("linking=%v: got %q, %v; want %q", linking, got, err, want)
		}
	}
}

func TestSplitKeepsExpressionsWhole(t *testing.T) {
	want := []string{"a", "x$<1:b;$<0:c;d>>y", "e"}
	if got := Split("a;;x$<1:b;$<0:c;d>>y;e;"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKeepSide(t *testing.T) {
	const list = "$<BUILD_INTERFACE:/src>;$<INSTALL_INTERFACE:inc;/abs>;$<$<CONFIG:A>:$<BUILD_LOCAL_INTERFACE:x>>;plain"
	for side, want := range map[Side]string{BuildSide: "/src;$<$<CONFIG:A>:>;plain", InstallSide: "P/inc;/abs;$<$<CONFIG:A>:>;plain"} {
		if got := KeepSide(list, side, "P/"); got != want {
			t.Errorf("%s: got %q, want %q", side, got, want)
		}
	}
	if got := Strip(list); got != "plain" {
		t.Errorf("Strip gives %q", got)
	}
}

func FuzzEval(f *testing.F) {
	for _, name := range Names() {
		for _, args := range []string{"", ":", ":a", ":1,a;b", ":GET,a;b,1"} {
			f.Add("$<" + name + args + ">")
		}
	}
	f.Add("$<LIST:TRANSFORM,a;b,REPLACE,(a),\\1,FOR,0,1>$<PATH:GET_STEM,LAST_ONLY,a.b>$<")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Eval(Context{}, text); err != nil {
			if _, located := errors.AsType[*diag.Diagnostic](err); !located {
				t.Errorf("%v is no diagnostic", err)
			}
		}
		if same := Rewrite(text, func(string, string) (string, bool) { return "", false }); same != text {
			t.Errorf("parsing lost something: %q", same)
		}
		for _, element := range Split(KeepSide(text, InstallSide, "p/")) {
			if element == "" {
				t.Error("Split gave an empty element")
			}
		}
	})
}
