package cmpath

import "testing"

func TestURLName(t *testing.T) {
	for address, want := range map[string]string{
		"https://host/a/b.zip":          "b.zip",
		"https://host/b.zip?from=x/y.z": "b.zip",
		"https://host/a%20b.zip#part":   "a%20b.zip#part",
		"https://host/v1/":              "v1",
		"b.zip":                         "b.zip",
	} {
		if got := URLName(address); got != want {
			t.Errorf("URLName(%q) = %q, want %q", address, got, want)
		}
	}
}
