package files

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
)

const plainFolderMode = 0o755

// copier carries out one file(COPY) or file(INSTALL).
type copier struct {
	*copyOptions
	call       *interp.Call
	installing bool
	destDir    string // DESTDIR, which the manifest leaves out
	linkMode   string // CMAKE_INSTALL_MODE, unless that is COPY
	manifest   []string
}

func copyFiles(call *interp.Call, args []string) error {
	installing := call.Args[0] == "INSTALL"
	options, err := parseCopy(call, args, installing)
	if err != nil {
		return err
	}
	c := &copier{copyOptions: options, call: call, installing: installing}
	if installing {
		if err := c.prepareInstall(); err != nil {
			return err
		}
	}
	err = c.copyAll()
	if len(c.manifest) > 0 {
		err = cmp.Or(err, call.Append("CMAKE_INSTALL_MANIFEST_FILES", ";", strings.Join(c.manifest, ";")))
	}
	return err
}

func (c *copier) prepareInstall() error {
	if destDir, _ := c.call.Host.LookupEnv("DESTDIR"); destDir != "" {
		c.destDir = strings.TrimSuffix(inWorkDir(c.call, cmpath.ToSlashes(destDir)), "/")
		c.destination = c.destDir + c.destination[len(cmpath.RootName(c.destination)):]
	}
	c.linkMode, _ = c.call.Host.LookupEnv("CMAKE_INSTALL_MODE")
	links := []string{"ABS_SYMLINK", "REL_SYMLINK", "SYMLINK"}
	if c.linkMode == "COPY" {
		c.linkMode = ""
	} else if c.linkMode != "" && !slices.Contains(links, strings.TrimSuffix(c.linkMode, "_OR_COPY")) {
		return unknown(c.call, "CMAKE_INSTALL_MODE", c.linkMode, links)
	}
	if c.kind == "DIRECTORY" { // the destination is then made, and announced, as a copied folder
		return nil
	}
	return c.makeFolder(c.destination, 0)
}

func (c *copier) copyAll() error {
	for _, file := range c.files {
		if file == "" {
			if c.kind != "DIRECTORY" {
				return failure(c.call, "was given an empty file name")
			}
			if err := c.copyFolder("", c.destination, c.folderMode); err != nil {
				return err
			}
			continue
		}
		to := c.destination
		if name := cmp.Or(c.rename, cmpath.Filename(cmpath.Generic(file))); name != "" {
			to += "/" + name
		}
		if err := c.copy(under(c.fromDir, file), to); err != nil {
			return err
		}
	}
	return nil
}

// ruleFor combines the rules that match a path.
func (c *copier) ruleFor(from string) (rule copyRule) {
	matched := false
	for _, candidate := range c.rules {
		if candidate.matches(from) {
			matched, rule.exclude, rule.mode = true, rule.exclude || candidate.exclude, rule.mode|candidate.mode
		}
	}
	if !matched && c.onlyMatching {
		rule.exclude = !isFolder(c.call, from)
	}
	return rule
}

func (c *copier) copy(from, to string) error {
	rule := c.ruleFor(from)
	if rule.exclude {
		return nil
	}
	stat := c.call.Host.Lstat
	if strings.HasSuffix(from, "/") {
		stat = c.call.Host.Stat
	}
	info, exists := stat(from)
	switch {
	case !exists && c.optional:
		return nil
	case !exists:
		return failure(c.call, "cannot find %s", from)
	case path.Clean(from) == path.Clean(to):
		return nil
	case info.Mode&fs.ModeSymlink != 0:
		return c.copyLink(from, to)
	case info.Mode.IsDir():
		return c.copyFolder(from, to, cmp.Or(rule.mode, c.folderMode, c.defaultMode(info.Mode)))
	}
	return c.copyRegular(from, to, cmp.Or(rule.mode, c.fileMode, c.defaultMode(info.Mode)))
}

func (c *copier) defaultMode(source fs.FileMode) fs.FileMode {
	switch {
	case c.useSourceMode:
		return source &^ fs.ModeDir
	case source.IsDir() || c.kind == "PROGRAM" || c.kind == "EXECUTABLE":
		return plainFolderMode
	case (c.kind == "SHARED_LIBRARY" || c.kind == "MODULE") && !c.call.Truthy("CMAKE_INSTALL_SO_NO_EXE"):
		return plainFolderMode
	}
	return plainFileMode
}

func (c *copier) copyLink(from, to string) error {
	target, err := c.call.Host.Readlink(from)
	if err != nil {
		return failure(c.call, "cannot read the link %s: %w", from, cause(err))
	}
	if !c.followChain {
		return c.link(target, to)
	}
	if _, resolves := c.call.Host.Stat(from); !resolves {
		return failure(c.call, "cannot follow the link %s to a file", from)
	}
	name := path.Base(target)
	if name != path.Base(to) {
		if err := c.link(name, to); err != nil {
			return err
		}
	}
	return c.copy(under(path.Dir(from), target), path.Dir(to)+"/"+name)
}

func (c *copier) link(target, to string) error {
	if c.installing {
		old, err := c.call.Host.Readlink(to)
		c.announce(to, err == nil && old == target, true)
	}
	return report(c.call, "", c.call.Host.Symlink(target, to), "make the link "+to)
}

func (c *copier) copyRegular(from, to string, mode fs.FileMode) error {
	host := c.call.Host
	if c.linkMode != "" {
		target := from
		if !strings.HasPrefix(c.linkMode, "ABS_") {
			target = cmpath.Between(path.Dir(to), from)
		}
		if err := c.link(target, to); err == nil || !strings.HasSuffix(c.linkMode, "_OR_COPY") {
			return err
		}
	}
	if old, exists := host.Peek(to, false); exists && old.Mode&fs.ModeSymlink != 0 {
		if err := host.RemoveAll(to); err != nil {
			return failure(c.call, "cannot replace %s: %w", to, cause(err))
		}
	}
	upToDate := c.installing && c.looksCopied(from, to)
	c.announce(to, upToDate, true)
	var err error
	// An installed binary differs from its source once its run path is set. For all else, content decides.
	if upToDate && (c.kind == "EXECUTABLE" || c.kind == "SHARED_LIBRARY" || c.kind == "MODULE") {
		err = host.Chmod(to, mode)
	} else if err = host.CopyFile(from, to, mode); err == nil {
		err = host.CopyModTime(from, to)
	}
	return report(c.call, "", err, "copy "+from+" to "+to)
}

func (c *copier) looksCopied(from, to string) bool {
	host := c.call.Host
	if always, _ := host.LookupEnv("CMAKE_INSTALL_ALWAYS"); always != "" && always != "0" {
		return false
	}
	fromSize, _ := host.FileSize(from)
	if toSize, err := host.FileSize(to); err != nil || toSize != fromSize {
		return false
	}
	fromTime, _ := host.ModTime(from)
	toTime, _ := host.ModTime(to)
	return fromTime.Equal(toTime)
}

// copyFolder copies a folder, or with no from only makes one.
func (c *copier) copyFolder(from, to string, mode fs.FileMode) error {
	const ownerAccess = 0o700
	mode = cmp.Or(mode, plainFolderMode)
	c.announce(to, isFolderAlready(c.call, to), false)
	var entries []interp.DirEntry
	if from != "" { // listed first, because the copy may lie inside it
		var err error
		if entries, err = c.call.Host.ReadDir(from); err != nil {
			return failure(c.call, "cannot list %s: %w", from, cause(err))
		}
	}
	if err := c.makeFolder(to, mode|ownerAccess); err != nil {
		return err
	}
	for _, entry := range entries {
		child := strings.TrimSuffix(from, "/") + "/" + entry.Name
		if path.Clean(child) == path.Clean(c.destination) {
			continue
		}
		if err := c.copy(child, to+"/"+entry.Name); err != nil {
			return err
		}
	}
	if mode&ownerAccess == ownerAccess {
		return nil
	}
	return report(c.call, "", c.call.Host.Chmod(to, mode), "set the permissions of "+to)
}

// makeFolder makes a folder with a mode, or with 0 the default one, and any that are missing above it.
func (c *copier) makeFolder(name string, mode fs.FileMode) error {
	host := c.call.Host
	if !isFolderAlready(c.call, name) {
		given, err := permissions(c.call, c.call.List("CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS"))
		if above := path.Dir(name); err == nil && given != 0 && above != name {
			err = c.makeFolder(above, 0)
		}
		if err != nil {
			return err
		}
		if err := host.MkdirAll(name); err != nil {
			return failure(c.call, "cannot make the folder %s: %w", name, cause(err)).
				WithHint("choose a destination that you may write to")
		}
		mode = cmp.Or(mode, given)
	} else if err := host.MkdirAll(name); err != nil { // so that its going is a change
		return err
	}
	if mode == 0 {
		return nil
	}
	return report(c.call, "", host.Chmod(name, mode), "set the permissions of "+name)
}

func (c *copier) announce(to string, upToDate, isFile bool) {
	if !c.installing {
		return
	}
	if isFile {
		c.manifest = append(c.manifest, strings.TrimPrefix(to, c.destDir))
	}
	switch {
	case c.messages == "MESSAGE_NEVER":
	case !upToDate:
		c.call.Status("Installing: %s", to)
	case c.messages != "MESSAGE_LAZY":
		c.call.Status("Up-to-date: %s", to)
	}
}

// isFolderAlready is isFolder for a place that is about to be written, whose state is therefore no input.
func isFolderAlready(call *interp.Call, name string) bool {
	info, _ := call.Host.Peek(name, true)
	return info.Mode.IsDir()
}
