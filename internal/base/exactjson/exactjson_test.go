package exactjson

import (
	"reflect"
	"testing"
)

func FuzzRoundTrip(f *testing.F) {
	type inner struct{ Text string }
	type outer struct {
		List    []inner
		Map     map[string]*string
		Pointer *inner
		Bytes   []byte
	}
	for _, text := range []string{"", "plain", "café", "caf\xe9", "\x00", "\x00\"a\"", "\ufffd\xff"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		sample := func() outer {
			return outer{[]inner{{text}}, map[string]*string{text: new(text), text + "x": nil}, &inner{text}, []byte(text + "x")}
		}
		given, got := sample(), outer{}
		data, err := Marshal(&given)
		if err == nil {
			err = Unmarshal(data, &got)
		}
		if err != nil || !reflect.DeepEqual(got, sample()) || !reflect.DeepEqual(given, sample()) {
			t.Errorf("%q came back as %+v, %v", text, got, err)
		}
	})
}
