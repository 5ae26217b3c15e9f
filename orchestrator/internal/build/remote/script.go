package remote

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"

	"ortbuild/internal/actor"
	"ortbuild/toolchain/inputs"
)

// A command names absolute paths, and a worker puts the input tree wherever it
// likes. So the action is a script, which checks the worker's compiler and
// system headers against ours, and then runs the command with the tree's place
// before each path into it and a flag that takes it out of the object again.
//
// Its standard output is the tree's place and then, a line each, the files that
// differ. All that the compiler prints goes to standard error.
const (
	scriptFolder = "/.ortbuild-remote-1"
	// statusDiffers is the script's exit status for a worker that has other files.
	statusDiffers = 97
	scriptText    = `root=$(cd -P %[1]s && pwd -P) || exit
printf '%%s\n' "$root"
sum=sha256sum
command -v sha256sum >/dev/null || sum='shasum -a 256'
report=$(LC_ALL=C $sum -c "$root%[2]s/installed" 2>/dev/null) || {
	printf '%%s\n' "$report" | sed -n 's/: FAILED.*//p'
	exit %[3]d
}
for file in %[4]s; do
	if [ -x "$file" ] && [ -f "$file" ]; then
		printf '%%s\n' "$file"
		exit %[3]d
	fi
done
exec %[5]s >&2
`
)

// compile is a shipment as the API wants it.
type compile struct {
	*actor.Shipment
	parcel
	tree    *folder
	action  *repb.Digest
	outputs []string // relative to the working folder, sorted
}

func (c *Client) pack(shipment *actor.Shipment) (*compile, error) {
	job, a := &compile{Shipment: shipment, tree: newFolder(nil)}, shipment.Action
	for _, file := range slices.Concat(job.required(), a.Byproducts) {
		name, below := strings.CutPrefix(file, a.Dir+"/")
		if !below {
			return nil, keptHere("an output lies outside its working folder")
		}
		job.outputs = append(job.outputs, name)
	}
	slices.Sort(job.outputs)
	job.outputs = slices.Compact(job.outputs)

	job.tree.makeFolder(a.Dir)
	for _, dir := range shipment.Folders {
		job.tree.makeFolder(dir)
	}
	for _, file := range shipment.Sent {
		if !job.tree.addFile(file.Path, job.add(offerFile(file.Path, file.Blob))) {
			return nil, keptHere("symbolic links give two headers one path")
		}
	}
	var sums strings.Builder
	for _, file := range shipment.Installed {
		if strings.ContainsAny(file.Path, "\n\\") {
			return nil, keptHere("a system file has an odd name")
		}
		fmt.Fprintf(&sums, "%s  %s\n", file.Digest, file.Path)
	}
	up := "." + strings.Repeat("/..", strings.Count(a.Dir, "/"))
	script := job.script(up)
	job.tree.addFile(scriptFolder+"/installed", job.add(offerBytes([]byte(sums.String()))))
	job.tree.addFile(scriptFolder+"/compile", job.add(offerBytes([]byte(script))))

	platform := &repb.Platform{}
	for _, name := range slices.Sorted(maps.Keys(c.settings.Properties)) {
		platform.Properties = append(platform.Properties, &repb.Platform_Property{Name: name, Value: c.settings.Properties[name]})
	}
	command := &repb.Command{
		Arguments: []string{"/bin/sh", up + scriptFolder + "/compile"}, WorkingDirectory: a.Dir[1:], OutputPaths: job.outputs,
		OutputFiles: job.outputs, Platform: platform, //nolint:staticcheck // servers before API 2.1 and 2.2 read only these
	}
	for _, name := range slices.Sorted(maps.Keys(shipment.Env)) {
		command.EnvironmentVariables = append(command.EnvironmentVariables, &repb.Command_EnvironmentVariable{Name: name, Value: shipment.Env[name]})
	}
	job.action = job.addMessage(&repb.Action{CommandDigest: job.addMessage(command), InputRootDigest: job.addFolder(job.tree), Platform: platform})
	if job.err != nil {
		return nil, keptHere("a name is not UTF-8")
	}
	return job, nil
}

// required returns the files that a worker must send back.
func (job *compile) required() []string {
	if job.Verbatim {
		return job.Action.Outputs
	}
	return append(slices.Clip(job.Action.Outputs), job.Action.Depfile)
}

func (job *compile) script(up string) string {
	const root = "\x00" // no argument holds one
	args := job.Action.Commands[0].Args
	if !job.Verbatim {
		args = inputs.Relocate(job.Action, root, func(name string) bool {
			return job.tree.has(path.Clean(name)) || job.InProject(name)
		})
	}
	return fmt.Sprintf(scriptText, up, scriptFolder, statusDiffers, quoteAll(job.Absent), strings.ReplaceAll(quoteAll(args), root, `'"$root"'`))
}

// quoteAll always quotes, so that the script can step out of the quotes anywhere.
func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}
