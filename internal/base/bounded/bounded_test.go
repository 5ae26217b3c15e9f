package bounded

import (
	"bytes"
	"os"
	"testing"
)

func TestEnds(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "abcdef": "abcdef", "abcdefg": "abc\n[1 bytes of output were dropped]\nefg",
		"abcdefghijklmnopq": "abc\n[11 bytes of output were dropped]\nopq",
	} {
		whole, bytewise := &Ends{Size: 3}, &Ends{Size: 3}
		_, _ = whole.Write([]byte(text))
		for _, b := range []byte(text) {
			_, _ = bytewise.Write([]byte{b})
		}
		if whole.String() != want || bytewise.String() != want {
			t.Errorf("%q gives %q, and byte by byte %q; want %q", text, whole, bytewise, want)
		}
	}
}

func TestSpoolTurnsToAFile(t *testing.T) {
	var spool Spool
	piece := bytes.Repeat([]byte("12345"), spoolMemory/7)
	for range 3 {
		_, _ = spool.Write(piece)
	}
	_, file, err := spool.Content()
	if data, _ := os.ReadFile(file); err != nil || !bytes.Equal(data, bytes.Repeat(piece, 3)) {
		t.Errorf("%q has %d bytes, want %d: %v", file, len(data), 3*len(piece), err)
	}
	spool.Close()
	if _, err := os.Stat(file); err == nil {
		t.Errorf("%s is left", file)
	}
}
