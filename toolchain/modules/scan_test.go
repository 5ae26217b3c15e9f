package modules

import (
	"strings"
	"testing"
)

func summary(unit Unit) string {
	return strings.Join(unit.Provides, ",") + " < " + strings.Join(unit.Uses, ",") + " + " + strings.Join(unit.Includes, ",")
}

func TestScanFortran(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.f90", "\ufeffMODULE A ! use x\r\nUse B, only: c\r\nend module a\r\n", "a,a@ < b + "},
		{"a.f90", "use, intrinsic :: iso_c_binding\nuse, non_intrinsic :: own\nuse::c\nuse = 1\nuser = 2", " < own,c + "},
		{"a.f90", "module procedure p\nmodule subroutine s(x)\nprint *, 'a; use b', \"it's\"; use c", " < c + "},
		{"a.f90", "us&\n! between\n\n &e &\n split\nprint *, 'x&\n&; use no'", " < split + "},
		{"a.f90", "submodule (a) b\nsubmodule(a : b) c\n  !$ use omp\n!$omp use no\ninclude \"It.inc\"", "a@b,a@c < a@,a@b,omp + It.inc"},
		{"a.f", "c     use no\n* use no\n      use\nC\n     1 yes\n\tuse tab\nc$    use omp\n  ! use no", " < yes,tab,omp + "},
		{"a.f", "      use a\ninclude 'one.inc'\n  INCLUDE 'two.inc' ! c", " < a + one.inc,two.inc"},
		{"a.F", "      MODULE M" + strings.Repeat(" ", 58) + "SEQ00010\n# 1 \"a.F\"\n", "m,m@ <  + "},
	} {
		if got := summary(ScanFortran([]byte(c.text), WidthOf(c.file, nil))); got != c.want {
			t.Errorf("%q gives %q, not %q", c.text, got, c.want)
		}
	}
}

func TestScanCXX(t *testing.T) {
	for text, want := range map[string]string{
		"module;\nexport module a.b;\nexport import :p;\nimport  c . d [[x]];\nmodule :private;":       "a.b < a.b:p,c.d + ",
		"module a;\nimport <vector>;\nimport \"x.h\";":                                                 " < a + ",
		"module a : p;\nimport b;":                                                                     "a:p < b + ",
		"auto s = R\"x(\nimport no;\n)\"\nimport no;)x\";\nint n = 1'000; char q = '\"';\nimport yes;": " < yes + ",
		"imports a;\nmodule_name b;\nimport::x y;\nmodule::f();":                                       " <  + ",
	} {
		if got := summary(ScanCXX([]byte(text))); got != want {
			t.Errorf("%q gives %q, not %q", text, got, want)
		}
	}
}
