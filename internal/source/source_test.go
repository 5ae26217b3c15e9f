package source

import "testing"

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:p@ss@host/a@b":                      "https://host/a@b",
		"unable to access 'http://token@host/x/': 403":  "unable to access 'http://host/x/': 403",
		"https://host/f?v=1&X-Amz-Signature=abc&sig=de": "https://host/f?v=1&X-Amz-Signature=REDACTED&sig=REDACTED",
		"ssh://git@host/x":                              "ssh://git@host/x",
		"ssh://git:secret@host/x":                       "ssh://host/x",
		"git@host:org/x.git":                            "git@host:org/x.git",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestLocalPath(t *testing.T) {
	for address, want := range map[string]string{
		"/a/b:c": "/a/b:c", "file:///a%20b": "/a b", "file://localhost/a": "/a", "C:/a": "C:/a", "https://host/a": "", "git@host:a/b": "",
	} {
		if got, ok := LocalPath(address); got != want || ok != (want != "") {
			t.Errorf("LocalPath(%q) = %q, %v", address, got, ok)
		}
	}
}

func TestResolveRelative(t *testing.T) {
	for _, c := range [][3]string{
		{"https://host/org/a.git", "../b.git", "https://host/org/b.git"},
		{"https://host/org/a/", "../../other/b", "https://host/other/b"},
		{"git@host:a", "../b", "git@host:b"},
		{"/repos/a", "./b", "/repos/a/b"},
	} {
		if got := ResolveRelative(c[0], c[1]); got != c[2] {
			t.Errorf("%s + %s = %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
