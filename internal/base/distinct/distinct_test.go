package distinct

import (
	"slices"
	"strings"
	"testing"
)

func TestTheFirstOfEachStays(t *testing.T) {
	list := strings.Fields("b a b B c a")
	if got := Of(list); !slices.Equal(got, strings.Fields("b a B c")) || list[2] != "b" {
		t.Errorf("Of gave %v, and left %v", got, list)
	}
	if got := InPlaceBy(list, strings.ToLower); !slices.Equal(got, strings.Fields("b a c")) {
		t.Errorf("InPlaceBy gave %v", got)
	}
}
