package options

import (
	"bytes"
	"path"
	"strings"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/base/textfile"
)

// applyOpsConfig runs the project's own generator on the operator list. The
// generator gets a plain copy, since a byte order mark would hide the first line from it.
func (r *Resolved) applyOpsConfig(world World, c request.Configuration, profile *Profile) error {
	if c.OpsConfig == "" {
		return nil
	}
	if profile.OpsConfig == nil {
		return request.Usagef("no profile says what --ops-config means for this project; add an [ops_config] table to %s", ProfileFile)
	}
	data, err := world.ReadFile(c.OpsConfig)
	if err != nil {
		return request.Usagef("cannot read the operator list: %v", err)
	}
	if data, err = textfile.Decode(data); err != nil {
		return diag.Errorf(diag.At(c.OpsConfig, 0), "cannot be read as text: %w", err)
	}
	plain := path.Join(c.BuildDir, "CMakeFiles", "operators.config")
	if err := world.WriteFile(plain, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), 0); err != nil {
		return err
	}
	args := make([]string, len(profile.OpsConfig.Command))
	for i, arg := range profile.OpsConfig.Command {
		args[i] = strings.ReplaceAll(arg, "{file}", plain)
	}
	var output bytes.Buffer
	exits, err := world.Run([]proc.Spec{{Args: args, Dir: c.SourceDir, Stdout: &output, Stderr: &output}}, 0)
	if err != nil {
		return diag.Errorf(nil, "cannot run the project's operator generator: %w", err).WithHint("put %s on PATH", args[0])
	}
	if exits[0].Code != 0 {
		lines := strings.Split(strings.TrimSpace(output.String()), "\n")
		return diag.Errorf(diag.At(c.OpsConfig, 0), "the project's generator refused this operator list: %s", lines[len(lines)-1]).
			WithNote("it ran as: %s", strings.Join(args, " "))
	}
	r.setAll(profile.OpsConfig.Set, "--ops-config")
	return nil
}
