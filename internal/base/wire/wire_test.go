package wire

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"ortbuild/internal/base/digest"
)

func TestFrameRoundTripAndDamage(t *testing.T) {
	sum, list := digest.Strings("x"), []string{"", "a\x00b"}
	e := NewFrame("format 1")
	e.Int(math.MinInt64)
	e.Strings(list)
	e.Digest(sum)
	e.Bool(true)
	frame := e.Seal()

	d := OpenFrame("format 1", frame)
	if d.Int() != math.MinInt64 || !slices.Equal(d.Strings(), list) || d.Digest() != sum || !d.Bool() || d.More() || d.Err() != nil {
		t.Fatal("the values changed")
	}
	d.Uint()
	if d.Err() == nil {
		t.Error("read past the end")
	}
	if OpenFrame("format 2", frame).Err() == nil {
		t.Error("accepted another version")
	}
	for i := range frame {
		flipped := bytes.Clone(frame)
		flipped[i] ^= 1
		if OpenFrame("format 1", flipped).Err() == nil || OpenFrame("format 1", frame[:i]).Err() == nil {
			t.Errorf("accepted damage at byte %d", i)
		}
	}
}

func TestCountBeyondTheInputIsDamage(t *testing.T) {
	var e Encoder
	e.Uint(1 << 60)
	if d := NewDecoder(e.Data); d.Strings() != nil || d.Err() == nil {
		t.Fatal("believed the count")
	}
}
