package transfer

import (
	"os"
	"testing"

	"ortbuild/internal/api/source"
)

func TestWithoutAHomeTheWorkingFolderGivesNoLogins(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{".netrc", "_netrc"} {
		if err := os.WriteFile(name, []byte("machine host login me password word\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if logins, err := readNetrc(source.Access{}, nil); logins != nil || err != nil {
		t.Errorf("got %v, %v", logins, err)
	}
}
