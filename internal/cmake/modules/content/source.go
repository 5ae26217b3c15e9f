package content

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/proc"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// The policies that bear on downloads.
const (
	emptySubmodulesPolicy = 97
	archiveTimesPolicy    = 135
	relativeRemotePolicy  = 150
)

// readSource returns the URL or repository that o names, or the zero Spec if it
// names neither. base is what a relative repository is under the old policy.
func readSource(in *interp.Interp, o options, base string) (spec source.Spec, err error) {
	switch {
	case o.has("DOWNLOAD_COMMAND"):
		return spec, nil
	case o.first("GIT_REPOSITORY") != "":
		spec, err = readRepository(in, o, base)
	case o.first("URL") != "":
		spec, err = readURLs(in, o)
	default:
		return spec, nil
	}
	if err != nil {
		return spec, err
	}
	return spec, readAccess(in, o, &spec.Access)
}

func readURLs(in *interp.Interp, o options) (spec source.Spec, err error) {
	for i, address := range o["URL"] {
		if local, ok := source.LocalPath(address); ok && (i == 0 || strings.HasPrefix(address, "file://")) {
			spec.URLs = append(spec.URLs, in.SourcePath(local))
		} else if !ok {
			spec.URLs = append(spec.URLs, address)
		} else {
			return spec, fmt.Errorf("%s stands among the URLs, but is neither one nor a keyword", source.Stray(address))
		}
	}
	text := o.first("URL_HASH")
	if text == "" && o.first("URL_MD5") != "" {
		text = "MD5=" + o.first("URL_MD5")
	}
	if text != "" {
		if spec.Hash, err = source.ParseHash(text); err != nil {
			return spec, fmt.Errorf("URL_HASH: %w", err)
		}
	}
	if o.on("DOWNLOAD_NO_EXTRACT") {
		spec.FileName = downloadName(o)
		return spec, nil
	}
	spec.ArchiveTimes = !in.Policies().IsNew(archiveTimesPolicy)
	if o.has("DOWNLOAD_EXTRACT_TIMESTAMP") {
		spec.ArchiveTimes = o.on("DOWNLOAD_EXTRACT_TIMESTAMP")
	}
	return spec, nil
}

func downloadName(o options) string {
	return cmp.Or(o.first("DOWNLOAD_NAME"), cmpath.URLName(source.Split(o.first("URL")).Anonymous().String()))
}

// preferSupplied returns spec with an archive that someone placed in the download folder as its first source.
func preferSupplied(in *interp.Interp, spec source.Spec, o options, downloadDir string) source.Spec {
	if _, local := source.LocalPath(spec.Location()); local || spec.Git != nil || spec.FileName != "" {
		return spec
	}
	supplied := downloadDir + "/" + downloadName(o)
	if info, exists := in.Host.Stat(supplied); exists && info.Mode.IsRegular() {
		in.Status("Using %s instead of downloading it", supplied)
		spec.URLs, spec.Supplied = append([]string{supplied}, spec.URLs...), true
	}
	return spec
}

func readRepository(in *interp.Interp, o options, base string) (spec source.Spec, err error) {
	git := &source.Git{
		Repository: o.first("GIT_REPOSITORY"), Ref: cmp.Or(o.first("GIT_TAG"), "master"), Remote: o.first("GIT_REMOTE_NAME"),
		Shallow: o.on("GIT_SHALLOW"), NoRecurse: o.has("GIT_SUBMODULES_RECURSE") && !o.on("GIT_SUBMODULES_RECURSE"),
		NoUpdate: o.on("UPDATE_DISCONNECTED") || o.has("UPDATE_COMMAND"),
	}
	spec.Git = git
	if len(o["GIT_SUBMODULES"]) > 0 {
		git.Submodules = o["GIT_SUBMODULES"]
	} else {
		git.NoSubmodules = o.has("GIT_SUBMODULES")
	}
	if strings.HasPrefix(git.Ref, "-") {
		return spec, fmt.Errorf("GIT_TAG %q is no tag, branch or commit", git.Ref)
	}
	for _, setting := range o["GIT_CONFIG"] {
		section, _, _ := strings.Cut(strings.ToLower(setting), ".")
		if slices.Contains([]string{"http", "credential", "url", "protocol", "advice"}, section) {
			spec.Access.GitConfig = append(spec.Access.GitConfig, setting)
		} else {
			git.Config = append(git.Config, setting)
		}
	}
	local, isLocal := source.LocalPath(git.Repository)
	switch {
	case source.IsRelative(git.Repository) && in.Policies().IsNew(relativeRemotePolicy):
		remote, err := projectRemote(in)
		if err != nil {
			return spec, fmt.Errorf("GIT_REPOSITORY %s is relative to this project's remote, but %w", git.Repository, err)
		}
		git.Repository = source.ResolveRelative(remote, git.Repository)
	case isLocal && !filepath.IsAbs(local):
		git.Repository = path.Join(base, local)
	}
	return spec, nil
}

// projectRemote returns the address of the remote of the current source folder's repository.
func projectRemote(in *interp.Interp) (string, error) {
	ask := func(args ...string) []string {
		var output bytes.Buffer
		_, _ = in.Host.Run([]proc.Spec{{Args: append([]string{"git"}, args...), Dir: in.SourcePath("."), Stdout: &output}}, 0)
		return strings.Split(strings.TrimSpace(output.String()), "\n")
	}
	remote := ask("config", "branch."+ask("symbolic-ref", "--quiet", "--short", "HEAD")[0]+".remote")[0]
	if remotes := ask("remote"); !slices.Contains(remotes, remote) || remote == "" {
		switch {
		case remotes[0] == "":
			return "", errors.New("it has none")
		case len(remotes) == 1:
			remote = remotes[0]
		case slices.Contains(remotes, "origin"):
			in.Warnf("the project has several remotes and its branch tracks none, so origin is used")
			remote = "origin"
		default:
			return "", errors.New("it has several and none is named origin")
		}
	}
	return ask("remote", "get-url", remote)[0], nil
}

func readAccess(in *interp.Interp, o options, access *source.Access) error {
	setting := func(keyword string, fromEnvironment bool) string {
		text := cmp.Or(o.first(keyword), in.Get("CMAKE_"+keyword))
		if text == "" && fromEnvironment {
			text, _ = in.Host.LookupEnv("CMAKE_" + keyword)
		}
		return text
	}
	access.User, access.Password, access.Headers = o.first("HTTP_USERNAME"), o.first("HTTP_PASSWORD"), o["HTTP_HEADER"]
	access.Netrc, access.TLSVersion = setting("NETRC", false), setting("TLS_VERSION", true)
	if !slices.Contains([]string{"", "IGNORED", "OPTIONAL", "REQUIRED"}, access.Netrc) {
		return fmt.Errorf("NETRC is %q, not IGNORED, OPTIONAL or REQUIRED", access.Netrc)
	}
	verify := setting("TLS_VERIFY", true)
	access.Insecure = verify != "" && value.IsOff(verify)
	for keyword, file := range map[string]*string{"NETRC_FILE": &access.NetrcFile, "TLS_CAINFO": &access.CAFile} {
		if text := setting(keyword, false); text != "" {
			*file = in.SourcePath(text)
		}
	}
	for keyword, duration := range map[string]*time.Duration{"TIMEOUT": &access.Timeout, "INACTIVITY_TIMEOUT": &access.Stall} {
		seconds, err := strconv.ParseFloat(cmp.Or(o.first(keyword), "0"), 64)
		if err != nil || seconds < 0 {
			return fmt.Errorf("%s is %q, not a number of seconds", keyword, o.first(keyword))
		}
		*duration = time.Duration(seconds * float64(time.Second))
	}
	return nil
}

// checkoutCommands returns the commands that fill sourceDir from Subversion,
// Mercurial or CVS, to be run in the folder above it; nil if o names none of them.
func checkoutCommands(o options, cmake, sourceDir string) [][]string {
	name := path.Base(sourceDir)
	fresh := []string{cmake, "-E", "rm", "-rf", sourceDir}
	switch {
	case o.first("SVN_REPOSITORY") != "":
		svn := slices.Concat([]string{"svn", "checkout", o.first("SVN_REPOSITORY")}, o["SVN_REVISION"], []string{"--non-interactive"})
		if o.on("SVN_TRUST_CERT") {
			svn = append(svn, "--trust-server-cert")
		}
		if o.has("SVN_USERNAME") {
			svn = append(svn, "--username="+o.first("SVN_USERNAME"))
		}
		if o.has("SVN_PASSWORD") {
			svn = append(svn, "--password="+o.first("SVN_PASSWORD"))
		}
		return [][]string{append(svn, name)}
	case o.first("HG_REPOSITORY") != "":
		return [][]string{fresh, {"hg", "clone", "--updaterev", cmp.Or(o.first("HG_TAG"), "tip"), o.first("HG_REPOSITORY"), name}}
	case o.first("CVS_REPOSITORY") != "":
		return [][]string{slices.Concat([]string{"cvs", "-d", o.first("CVS_REPOSITORY"), "-q", "co"}, o["CVS_TAG"], []string{"-d", name}, o["CVS_MODULE"])}
	}
	return nil
}

// givenSource returns the folder that --dep puts in place of a dependency, or "".
func givenSource(in *interp.Interp, name string) (string, error) {
	dir, given := in.Host.LocalSource(name)
	if !given {
		return "", nil
	}
	return dir, requireFolder(in, "--dep "+name, dir)
}

func requireFolder(in *interp.Interp, namer, dir string) error {
	if info, exists := in.Host.Stat(dir); !exists || !info.Mode.IsDir() {
		return in.Errorf("%s names %s, which is not a folder", namer, dir)
	}
	return nil
}

// requireContent is the check for a dependency with no way to download it.
func requireContent(in *interp.Interp, name, sourceDir string) error {
	if _, exists := in.Host.Stat(sourceDir); exists {
		if found := in.Host.Glob(interp.Glob{Pattern: sourceDir + "/*", Directories: true}); len(found) > 0 {
			return nil
		}
	}
	return in.Errorf("nothing says how to download %s, and its SOURCE_DIR %s is missing or empty", name, sourceDir).
		WithHint("give URL, GIT_REPOSITORY or DOWNLOAD_COMMAND, or fill that folder (a git submodule may need initialising)")
}
