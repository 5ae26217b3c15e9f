package syntax

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"ortbuild/internal/base/diag"
)

const sample = "# caf\xe9\nif(A AND (\"b\"))\n\tset(x \"one\ntwo\xe9\" [[\nthree]])\nelseif(C)\nelse()\n  foreach(i ${l_${n}})\n  endforeach()\nendif()\n"

func mustParse(t *testing.T, source string) *File {
	t.Helper()
	file, err := Parse("f.cmake", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestBlocksNest(t *testing.T) {
	top := mustParse(t, sample).Body[0]
	var conditions []string
	for clause := &top; clause != nil; clause = clause.Else {
		conditions = append(conditions, clause.Condition)
	}
	if want := []string{`if(A AND ("b"))`, "elseif(C)", `else() of if(A AND ("b"))`}; !reflect.DeepEqual(conditions, want) {
		t.Errorf("conditions are %q, want %q", conditions, want)
	}
	if got := top.Body[0].Args[1].Text; got != "one\ntwo\xe9" {
		t.Errorf("the Latin-1 argument became %q", got)
	}
	loop := top.Else.Else.Body[0]
	want := []Part{{Source: Variable, Name: []Part{{Text: "l_"}, {Source: Variable, Text: "n"}}}}
	if loop.Kind != Foreach || loop.Line != 8 || !reflect.DeepEqual(loop.Args[1].Parts, want) {
		t.Errorf("the loop is %+v", loop)
	}
}

func TestEncodingsGiveTheSameTree(t *testing.T) {
	clean := mustParse(t, sample)
	for name, source := range map[string]string{
		"BOM":             "\xEF\xBB\xBF" + sample,
		"CRLF":            strings.ReplaceAll(sample, "\n", "\r\n"),
		"no last newline": strings.TrimSuffix(sample, "\n"),
	} {
		if !reflect.DeepEqual(mustParse(t, source), clean) {
			t.Errorf("%s changes the tree", name)
		}
	}
}

var mistakes = map[string]string{
	"\xFF\xFEs\x00e\x00":             "1: error: the file is encoded as UTF-16",
	"s\x00e\x00t\x00(\x00":           "1: error: the file is encoded as UTF-16",
	"\x00\x00\xFE\xFF":               "1: error: the file is encoded as UTF-32",
	"\na(\nb":                        "2: error: syntax error: a( has no closing )",
	"a(\n\"b)\n":                     "2: error: syntax error: a quoted argument has no closing",
	"#[=[\n]]":                       "1: error: syntax error: [=[ has no closing ]=]",
	"a() b()":                        "1: error: syntax error: expected the end of the line",
	"a\n()":                          "1: error: syntax error: expected ( after a",
	"a([[b]]c)":                      "1: error: syntax error: \"c)\" needs a space",
	"a(b\\\n)":                       "1: error: syntax error: unexpected character",
	"\n<<<<<<< HEAD":                 "2: error: syntax error: expected a command's name",
	"\nendif()":                      "2: error: endif() stands outside any if() block",
	"if(a)\nwhile(b)\nendif()":       "3: error: expected endwhile() for the while() of line 2",
	"if(a)\nelse()\nelseif(b)":       "3: error: elseif() cannot follow the else() of line 2",
	"a()\rb()\r":                     "1: error: syntax error: the file has CR line endings",
	"a()\nif(b) # c\rendif()\n":      "2: error: syntax error: the file has CR line endings",
	"a(\"\r\")\nb() c()":             "2: error: syntax error: expected the end of the line",
	"macro(m)":                       "1: error: macro() has no endmacro()",
	strings.Repeat("if(a)\n", 1001):  "1001: error: blocks are nested more than 1000 deep",
	"a(" + strings.Repeat("(", 1001): "1: error: parentheses are nested more than 1000 deep",
}

func TestMistakesNameTheirLine(t *testing.T) {
	for source, want := range mistakes {
		if _, err := Parse("f", []byte(source)); err == nil || !strings.HasPrefix(err.Error(), "f:"+want) {
			t.Errorf("%.30q gives %v, want %s", source, err, want)
		}
	}
}

func TestBadReferencesWaitForEvaluation(t *testing.T) {
	for raw, tolerated := range map[string]bool{
		"${a": false, "$env{a}": false, `\d`: false, strings.Repeat("${", 2000): false, "$ENV{a(b)}": true,
	} {
		problem := mustParse(t, `a("`+raw+`")`).Body[0].Args[0].Problem
		if problem == nil || problem.Tolerated != tolerated {
			t.Errorf("%.30q has the problem %+v", raw, problem)
		}
	}
}

// FuzzParse holds that any input gives a tree or a placed error, and that CRLF changes neither.
func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("a(-Db=\"c d\" $(E) \\; \"f\\\n\" #[[g]] @h@ $ENV{i})")
	for source := range mistakes {
		f.Add(source[:min(len(source), 60)])
	}
	f.Fuzz(func(t *testing.T, source string) {
		ParseTemplate(source, Ats|Dollars)
		file, err := Parse("f", []byte(source))
		if err != nil {
			problem, ok := errors.AsType[*diag.Diagnostic](err)
			if !ok || problem.Origin.Line < 1 || problem.Origin.Line > strings.Count(source, "\n")+1 {
				t.Fatalf("the error is not on a line of the file: %v", err)
			}
			return
		}
		if !strings.ContainsAny(source, "\r\x00") {
			windows, err := Parse("f", []byte(strings.ReplaceAll(source, "\n", "\r\n")))
			if err != nil || !reflect.DeepEqual(file, windows) {
				t.Fatalf("CRLF changes the result (error: %v)", err)
			}
		}
	})
}
