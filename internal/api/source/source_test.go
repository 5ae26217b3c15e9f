package source

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:p@ss@host/a@b":             "https://host/a@b",
		`https://me:it's "%zz@host/a`:          "https://host/a",
		"https://host/f?v=1&jwt=abc#def":       "https://host/f?REDACTED",
		"https://host?abc":                     "https://host?REDACTED",
		"https://me:a/b@host/f":                "https://REDACTED/REDACTED",
		"https://ab/cd@example.org/f":          "https://REDACTED/REDACTED",
		"https://me:12#b@127.0.0.1:80/f":       "https://REDACTED/REDACTED",
		"https://t@example.org/@scope/a@1.2/f": "https://example.org/@scope/a@1.2/f",
		"ssh://git@host/x":                     "ssh://git@host/x",
		"ssh://git:secret@host/x":              "ssh://host/x",
		"git@host:org/x.git":                   "git@host:org/x.git",
		"token@host:org/x.git":                 "host:org/x.git",
		"/a/b?c#d@e":                           "/a/b?c#d@e",
	} {
		if got := Redact(address); got != want || Redact(got) != got {
			t.Errorf("Redact(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestNoCharacterLetsASecretThrough(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const odd = `'" @/%#?&=:;\`
	secret := func() string {
		text := "qq"
		for range random.IntN(4) {
			text += string(odd[random.IntN(len(odd))]) + "qq"
		}
		return text
	}
	for range 5000 {
		for _, address := range []string{
			"https://me:" + secret() + "@example.org/f", "https://" + secret() + "@127.0.0.1:80/f",
			"https://example.org/f?" + secret(), "https://me:" + secret() + "@example.org/f?a=" + secret() + "#" + secret(),
		} {
			if shown := Redact(address) + (Access{}).Conceal("cannot get '"+address+"': no", address); strings.Contains(shown, "qq") {
				t.Fatalf("%s is shown as %s", address, shown)
			}
		}
	}
}

func TestScrub(t *testing.T) {
	for text, want := range map[string]string{
		"unable to access 'http://token@host/x/': 403":  "unable to access 'http://host/x/': 403",
		`bad Location "http://host/x?a=b c"` + "\nnext": `bad Location "http://host/x?REDACTED"` + "\nnext",
		"from 'http://a:b@one/x' to 'http://c:d@two/y'": "from 'http://one/x' to 'http://two/y'",
	} {
		if got := Scrub(text); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMark(t *testing.T) {
	if Mark("http://a:b@host/f#c") != "" || Mark("http://a:b@host/f?k=1") != Mark("http://host/f?k=1") {
		t.Error("a login or a fragment changes the mark")
	}
	if Mark("http://host/f?k=1") == Mark("http://host/f?k=2") || Mark("http://host/one/f", "one") == Mark("http://host/two/f", "two") {
		t.Error("two addresses have one mark")
	}
	values := []string{"s3cr3t", "v1.22.3", "lib", "release", "0123456789ab"}
	if got := InPath("http://host/s3cr3t/v1.22.3/lib/releases/bot0123456789ab", values); !slices.Equal(got, []string{"s3cr3t", "0123456789ab"}) {
		t.Errorf("InPath gave %q", got)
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
