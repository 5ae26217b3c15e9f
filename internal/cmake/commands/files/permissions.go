package files

import (
	"io/fs"
	"slices"

	"ortbuild/internal/cmake/interp"
)

// permissions returns the mode that permission keywords spell.
func permissions(call *interp.Call, words []string) (fs.FileMode, error) {
	known := []string{
		"WORLD_EXECUTE", "WORLD_WRITE", "WORLD_READ", "GROUP_EXECUTE", "GROUP_WRITE", "GROUP_READ",
		"OWNER_EXECUTE", "OWNER_WRITE", "OWNER_READ",
	}
	var mode fs.FileMode
	for _, word := range words {
		switch place := slices.Index(known, word); {
		case place >= 0:
			mode |= 1 << place
		case word == "SETUID":
			mode |= fs.ModeSetuid
		case word == "SETGID":
			mode |= fs.ModeSetgid
		default:
			return 0, unknown(call, "permission", word, known)
		}
	}
	return mode, nil
}

func chmod(call *interp.Call, args []string) error {
	options := interp.Keywords{Multi: "PERMISSIONS FILE_PERMISSIONS DIRECTORY_PERMISSIONS"}.Parse(args)
	modes := map[string]fs.FileMode{}
	for _, keyword := range []string{"PERMISSIONS", "FILE_PERMISSIONS", "DIRECTORY_PERMISSIONS"} {
		if !options.Has(keyword) {
			continue
		}
		mode, err := permissions(call, options.Values(keyword))
		if err != nil {
			return err
		}
		if mode == 0 {
			return failure(call, "needs permissions after %s", keyword)
		}
		modes[keyword] = mode
	}
	if len(modes) == 0 || len(modes) == 3 {
		return failure(call, "needs one or two of PERMISSIONS, FILE_PERMISSIONS and DIRECTORY_PERMISSIONS")
	}
	for _, arg := range options.Rest {
		name := inSource(call, arg)
		if _, exists := call.Host.Stat(name); !exists {
			return failure(call, "cannot find %s", name)
		}
		names := []string{name}
		if call.Args[0] == "CHMOD_RECURSE" {
			names = append(names, call.Host.Glob(interp.Glob{Pattern: name + "/*", Recurse: true, Directories: true})...)
		}
		for _, name := range slices.Backward(names) { // a folder last, since it may become closed
			keyword := "FILE_PERMISSIONS"
			if isFolder(call, name) {
				keyword = "DIRECTORY_PERMISSIONS"
			}
			if modes[keyword] == 0 {
				keyword = "PERMISSIONS"
			}
			if mode := modes[keyword]; mode != 0 {
				if err := call.Host.Chmod(name, mode); err != nil {
					return failure(call, "cannot change %s: %w", name, cause(err))
				}
			}
		}
	}
	return nil
}
