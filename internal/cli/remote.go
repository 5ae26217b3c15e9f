package cli

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/urfave/cli/v2"

	"ortbuild/internal/api/request"
	"ortbuild/internal/base/textfile"
)

const otherMachines = "Other machines"

func remoteFlags() []cli.Flag {
	return []cli.Flag{
		textFlag(otherMachines, "remote-cache", "look for results at `URL`, grpc:// or grpcs:// [$ORTBUILD_REMOTE_CACHE]"),
		switchFlag(otherMachines, "remote-upload", "also write results to the remote cache [$ORTBUILD_REMOTE_UPLOAD]"),
		textFlag(otherMachines, "remote-exec", "compile on the workers at `URL` [$ORTBUILD_REMOTE_EXEC]"),
		textFlag(otherMachines, "remote-jobs", "have `N` compiles with the workers at once (default: 200) [$ORTBUILD_REMOTE_JOBS]"),
		listFlag(otherMachines, "remote-property", "choose workers by a platform property, `NAME=VALUE` [$ORTBUILD_REMOTE_PROPERTY]"),
		textFlag(otherMachines, "remote-instance", "the server's instance `NAME` [$ORTBUILD_REMOTE_INSTANCE]"),
		textFlag(otherMachines, "remote-config", "take these settings, certificates and headers from a TOML `FILE` [$ORTBUILD_REMOTE_CONFIG]"),
	}
}

// remoteFile is the file of --remote-config.
type remoteFile struct {
	Cache, Exec, Instance, Timeout string
	CA, Cert, Key                  string // relative to the file
	Upload                         bool
	Jobs                           int
	Properties, Headers            map[string]string
}

// readRemoteFile quotes nothing of the file in its errors, since it holds secrets.
func readRemoteFile(name string) (file remoteFile, err error) {
	if name == "" {
		return file, nil
	}
	text, err := os.ReadFile(name)
	if err == nil {
		text, err = textfile.Decode(text)
	}
	if err != nil {
		return file, request.Usagef("cannot read the remote settings: %v", err)
	}
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&file); err != nil {
		line := 1
		if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
			line, _ = unknown.Errors[0].Position()
		} else if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = malformed.Position()
		}
		return file, request.Usagef("%s:%d: not a remote setting in TOML; they are cache, exec, upload, instance, jobs, timeout, ca, cert, key, [properties] and [headers]", name, line)
	}
	for _, path := range []*string{&file.CA, &file.Cert, &file.Key} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(filepath.Dir(name), *path)
		}
	}
	return file, nil
}

// remoteSettings takes each setting from its flag, else its variable, else the file.
func (a *app) remoteSettings(flags flagValues) (r request.Remote, err error) {
	r.Config = a.absolute(flags.text("remote-config"))
	file, err := readRemoteFile(r.Config)
	if err != nil {
		return r, err
	}
	text := func(name, inFile string) string { return cmp.Or(flags.text("remote-"+name), inFile) }
	r.Cache, r.Exec, r.Instance = text("cache", file.Cache), text("exec", file.Exec), text("instance", file.Instance)
	r.Upload = file.Upload
	if flags.text("remote-upload") != "" {
		r.Upload = flags.on("remote-upload")
	}
	if !r.Used() && flags.c != nil && flags.c.Bool("remote-upload") {
		return r, request.Usagef("--remote-upload needs a server: add --remote-cache URL")
	}
	if !r.Used() {
		return r, nil
	}
	for _, endpoint := range [][2]string{{"cache", r.Cache}, {"exec", r.Exec}} {
		if _, _, err := request.ParseEndpoint(endpoint[1]); err != nil && endpoint[1] != "" {
			return r, request.Usagef("--remote-%s %v", endpoint[0], err)
		}
	}
	r.CA, r.Cert, r.Key = a.absolute(text("ca", file.CA)), a.absolute(text("cert", file.Cert)), a.absolute(text("key", file.Key))
	if r.Jobs, err = parseJobs(flags.text("remote-jobs")); err != nil {
		return r, err
	}
	r.Jobs = cmp.Or(r.Jobs, max(file.Jobs, 0))
	if timeout := text("timeout", file.Timeout); timeout != "" {
		if r.Timeout, err = time.ParseDuration(timeout); err != nil || r.Timeout <= 0 {
			return r, request.Usagef("%q is no timeout for the remote server; write it like 10s", timeout)
		}
	}
	properties := os.Getenv("ORTBUILD_REMOTE_PROPERTY")
	if flags.c != nil {
		properties += "\n" + strings.Join(flags.c.StringSlice("remote-property"), "\n")
	}
	if r.Properties, err = withPairs(file.Properties, properties, "--remote-property"); err != nil {
		return r, err
	}
	headers, err := withPairs(nil, os.Getenv("ORTBUILD_REMOTE_HEADERS"), "each line of ORTBUILD_REMOTE_HEADERS")
	r.Headers = map[string]string{}
	for _, source := range []map[string]string{file.Headers, headers} {
		for name, secret := range source {
			name = strings.ToLower(name)
			if !isHeader(name, secret) {
				return r, request.Usagef("a header for the remote server is malformed: write NAME=VALUE, in printable ASCII, with a name of letters, digits, - and _")
			}
			r.Headers[name] = secret
		}
	}
	return r, err
}

// withPairs returns base with the lines of NAME=VALUE added.
func withPairs(base map[string]string, lines, what string) (map[string]string, error) {
	pairs := map[string]string{}
	maps.Copy(pairs, base)
	for line := range strings.Lines(lines) {
		name, text, found := strings.Cut(strings.TrimSpace(line), "=")
		if found && name != "" {
			pairs[name] = text
		} else if found || name != "" {
			return nil, request.Usagef("%s needs the form NAME=VALUE", what)
		}
	}
	return pairs, nil
}

func isHeader(name, text string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == "" &&
		!strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' })
}
