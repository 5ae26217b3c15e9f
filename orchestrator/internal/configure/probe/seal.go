package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/base/digest"
)

// A tool may repeat any part of its command line, in any spelling, in what it prints or makes, and
// the paths that it reads come from there too. So no record is searched for secrets: each is encrypted
// under its question, and opens only for someone who has all of that question's values already.

// question digests commands, sources and environment. It is written nowhere, and opens an answer's result.
type question digest.Digest

// ticket opens an answer's inputs and no more. A build folder keeps it, to export the answer.
type ticket digest.Digest

func (q question) ticket() ticket { return ticket(digest.Strings("probe ticket", string(q[:]))) }

// address is the key under which stores and caches keep an answer.
func (t ticket) address() digest.Digest { return digest.Strings("probe address", string(t[:])) }

// minSecret is the length below which a variable's value turns up in a tool's output by chance.
const minSecret = 8

// repeatsEnvironment reports whether a result holds the value of a variable that is no part of its question.
// Whoever else asks that question could read it. The path of a file that exists is no secret.
func (t *attempt) repeatsEnvironment(r result) bool {
	made, asked := strings.Join(r.Printed, "\n")+string(r.Product), strings.Join(t.words(), "\n")
	return slices.ContainsFunc(t.host.Environ(), func(entry string) bool {
		name, text, _ := strings.Cut(entry, "=")
		return len(text) >= minSecret && strings.Contains(made, text) && !strings.Contains(asked, text) &&
			!slices.Contains(strings.Fields(CompilerEnv), name) && (!filepath.IsAbs(text) || !exists(text))
	})
}
