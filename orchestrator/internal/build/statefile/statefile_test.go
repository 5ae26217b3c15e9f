package statefile

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestFullDiskIsNamed(t *testing.T) {
	err := WriteError("/b/x", &os.PathError{Op: "write", Path: "/b/x", Err: syscall.ENOSPC})
	if !strings.Contains(err.Error(), "cannot write /b/x: the disk is full") {
		t.Fatal(err)
	}
}
