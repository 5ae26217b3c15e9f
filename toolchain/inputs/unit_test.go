package inputs

import "testing"

func TestMentioning(t *testing.T) {
	for text, want := range map[string]bool{
		"int FOO, _BAR;":             false,
		"X(FOO, _BAR)":               true,
		"X(FOO EMPTY, EMPTY _BAR)":   true,
		"X(FOO EMPTY(), E() _BAR)":   true,
		"#define A X(FOO E, E _BAR)": true,
		`s = "FOO_BAR";`:             false,
		`s = R"("; FOO_BAR; ")";`:    true,
	} {
		d := &dictionary{}
		u := &unit{dictionary: d, files: []unitFile{{words: d.read(nil)}, {words: d.read([]byte(text))}}}
		if got := u.mentioning()("FOO_BAR"); got != want {
			t.Errorf("%q: %v", text, got)
		}
	}
}
