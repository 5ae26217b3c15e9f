package request

import (
	"strconv"
	"strings"
)

// Matrix asks for many configurations: every combination of its axes over a base.
type Matrix struct {
	Base     Configuration // its BuildDir is the folder that holds the cells' folders
	Axes     []Axis        // none means those of the profile
	Exclude  [][]Choice    // a cell with all the choices of one of these is left out
	Include  [][]Choice    // cells besides the combinations
	Pairwise bool          // only enough cells to show every pair of choices
	// Shard, counted from 1, selects one of Shards parts. 0 is the whole.
	Shard, Shards int
}

// Axis is a flag's name or a CMake variable, with the values to try.
type Axis struct {
	Name   string
	Values []string
}

// Choice is one value of an axis.
type Choice struct{ Axis, Value string }

func (c Choice) String() string { return c.Axis + "=" + c.Value }

// ParseAxis reads NAME=VALUE,VALUE.
func ParseAxis(text string) (Axis, error) {
	name, values, found := strings.Cut(text, "=")
	name = strings.TrimSpace(name)
	if !found || name == "" {
		return Axis{}, Usagef("--axis %s needs the form NAME=VALUE,VALUE", text)
	}
	return Axis{Name: name, Values: splitCommas(values)}, nil
}

// ParseChoices reads NAME=VALUE,NAME=VALUE.
func ParseChoices(text string) ([]Choice, error) {
	var choices []Choice
	for _, part := range splitCommas(text) {
		axis, value, found := strings.Cut(part, "=")
		if !found {
			return nil, Usagef("%q needs the form NAME=VALUE,NAME=VALUE", text)
		}
		choices = append(choices, Choice{Axis: strings.TrimSpace(axis), Value: strings.TrimSpace(value)})
	}
	return choices, nil
}

// splitCommas divides text at each comma that has no backslash before it.
func splitCommas(text string) []string {
	parts := strings.Split(strings.ReplaceAll(text, `\,`, "\x00"), ",")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), "\x00", ",")
	}
	return parts
}

// ParseShard reads "2/4".
func ParseShard(text string) (shard, shards int, err error) {
	left, right, _ := strings.Cut(text, "/")
	shard, leftErr := strconv.Atoi(left)
	shards, rightErr := strconv.Atoi(right)
	if leftErr != nil || rightErr != nil || shard < 1 || shard > shards {
		return 0, 0, Usagef("--shard %s needs the form K/N, with K from 1 to N", text)
	}
	return shard, shards, nil
}
