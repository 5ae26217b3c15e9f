package core

import (
	"fmt"
	"strconv"

	"ortbuild/internal/cmake/interp"
)

// usage returns the error for a call that does not have the given shape.
func usage(call *interp.Call, shape string) error {
	return call.Errorf("wrong arguments; expected %s(%s)", call.Name, shape)
}

func unexpected(arg string) error { return fmt.Errorf("unexpected argument \"%s\"", arg) }

func setInt(call *interp.Call, name string, number int) error {
	call.Set(name, strconv.Itoa(number))
	return nil
}

// store ends a command by setting its result.
func store(call *interp.Call, name, text string) error {
	call.Set(name, text)
	return nil
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
