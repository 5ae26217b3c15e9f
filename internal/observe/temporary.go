package observe

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/proc"
	"ortbuild/internal/observe/trace"
)

// Every process of the machine changes what the temporary folder holds. This file takes
// out of a log what a command learnt there of other processes, and so not of its work.

const systemTemporary = "/tmp"

func temporaryFolder(spec proc.Spec) string {
	return path.Clean(cmp.Or(proc.Getenv(spec.Env, "TMPDIR"), systemTemporary))
}

// dropTemporaryListing forgets that a command listed the temporary folder, as some do to find their own files again.
func dropTemporaryListing(log *trace.Log, spec proc.Spec) {
	dir := temporaryFolder(spec)
	for i := range log.Files {
		if f := &log.Files[i]; f.Path == dir && spec.Dir != dir {
			f.Uses &^= trace.Listed
		}
	}
}

// dropProcessLists forgets the folders in which running programs announce themselves, as every Java program does.
// Such a one lies directly in a temporary folder, holds only numbers, and the command has entered its own.
func dropProcessLists(log *trace.Log, spec proc.Spec) {
	for _, dir := range log.Signed {
		above := path.Dir(dir)
		if above != ResolveLinks(temporaryFolder(spec)) && above != ResolveLinks(systemTemporary) || !holdsOnlyNumbers(dir) {
			continue
		}
		log.Files = slices.DeleteFunc(log.Files, func(f trace.File) bool {
			return f.Real == dir || path.Dir(f.Real) == dir && isNumber(path.Base(f.Real))
		})
	}
}

func holdsOnlyNumbers(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !isNumber(entry.Name()) })
}

func isNumber(name string) bool { return strings.Trim(name, "0123456789") == "" }
