package paths

import "testing"

func TestWithin(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/a/b", "/a"}: true, {"/a", "/a"}: true, {"/a", "/"}: true, {"c:/a", "c:/"}: true,
		{"/ab", "/a"}: false, {"/a", "/a/b"}: false, {"/a", ""}: false, {"", ""}: false,
	} {
		if got := Within(pair[0], pair[1]); got != want {
			t.Errorf("Within(%q, %q) = %v", pair[0], pair[1], got)
		}
	}
}
