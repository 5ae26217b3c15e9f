package observe

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestChangesRightBeforeAndAfterAMomentAreToldApart(t *testing.T) {
	write := func() string {
		name := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(name, []byte("text"), 0o666); err != nil {
			t.Fatal(err)
		}
		return name
	}
	for range 50 {
		before := write()
		start := time.Now()
		AwaitStampsAfter(start)
		if !Stat(write()).ChangedSince(start) {
			t.Fatal("a file written after the moment does not count as changed")
		}
		if stamp := Stat(before); stamp.tick() == finestTick && stamp.ChangedSince(start) {
			t.Fatal("a file written before the moment counts as changed")
		}
	}
}
