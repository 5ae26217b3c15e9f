package inputs

import (
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/quickio"
)

// alreadyIndexed reports whether a command is the ranlib of the same binutils
// as the ar before it, and that ar has written the symbol index. All that it
// would do is write the whole archive again.
func alreadyIndexed(a *action.Action, command action.Command) bool {
	if a.Kind != action.Archive || command.Step != action.Main || len(command.Args) != 2 || Absolute(a.Dir, command.Args[1]) != a.Outputs[0] {
		return false
	}
	family, isRanlib := strings.CutSuffix(command.Args[0], "ranlib")
	archived := false
	for _, other := range a.Commands {
		archived = archived || len(other.Args) > 0 && other.Args[0] == family+"ar"
	}
	if !isRanlib || !archived {
		return false
	}
	if program, err := quickio.Head(command.Args[0], 2); err != nil || string(program) == "#!" {
		return false // a wrapper may do more
	}
	const indexed = "!<arch>\n/ "
	head, _ := quickio.Head(a.Outputs[0], int64(len(indexed)))
	return string(head) == indexed
}
