// Package pack makes packages of what a build folder would install, following
// the project's CPack settings.
//
// A package depends only on the names, content and execute bits of the installed
// files: entries are sorted, belong to no user and carry one fixed time.
package pack

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"ortbuild/internal/api/request"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/archive"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/filetree"
	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/value"
)

// Request says which packages to make of a built folder.
type Request struct {
	request.Package
	BuildDir string
	Time     time.Time // of every entry; zero for a fixed one
	// Run runs a script with variables, and DESTDIR in its environment, and returns the variables that it leaves.
	Run func(script string, variables map[string]string, destDir string) (map[string]string, error)
	// Warn is told of generators that the project asks for and that are left out.
	Warn func(*diag.Diagnostic)
}

// format is one kind of package.
type format struct {
	name      string // on the command line
	generator string // in CPACK_GENERATOR
	extension string
	packing   archive.Packing
}

func formats() []format {
	return []format{
		{"tgz", "TGZ", ".tar.gz", archive.Packing{Compression: "gzip"}},
		{"zip", "ZIP", ".zip", archive.Packing{Format: "zip"}},
		{"nuget", "NuGet", ".nupkg", archive.Packing{Format: "zip"}},
		{"txz", "TXZ", ".tar.xz", archive.Packing{Compression: "xz"}},
		{"tbz2", "TBZ2", ".tar.bz2", archive.Packing{Compression: "bzip2"}},
		{"tzst", "TZST", ".tar.zst", archive.Packing{Compression: "zstd"}},
	}
}

// FormatNames returns the formats that Make knows.
func FormatNames() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

func findFormat(name string) (format, bool) {
	for _, f := range formats() {
		if strings.EqualFold(f.name, name) {
			return f, true
		}
	}
	return format{}, false
}

// Make writes the packages and returns their paths.
func Make(ctx context.Context, r Request) ([]string, error) {
	base, err := r.Run(cmp.Or(r.SettingsFile, settingsFile(r.BuildDir)), r.Variables, "")
	if err != nil {
		return nil, err
	}
	maps.Copy(base, r.Variables)
	chosen, err := r.choose(base)
	if err != nil {
		return nil, err
	}
	var made []string
	for _, f := range chosen {
		j := &job{ctx: ctx, Request: r, format: f, settings: newSettings(base)}
		files, err := j.run()
		if err != nil {
			return made, err
		}
		made = append(made, files...)
	}
	return made, nil
}

func (r Request) choose(s settings) ([]format, error) {
	names := r.Formats
	if len(names) == 0 {
		names = s.list("GENERATOR")
	}
	if len(names) == 0 {
		return nil, diag.Errorf(nil, "the project has switched every kind of package off").
			WithHint("choose among %s with --format", strings.Join(FormatNames(), ", "))
	}
	var chosen []format
	var unknown []string
	for _, name := range names {
		if f, ok := findFormat(name); !ok {
			unknown = append(unknown, name)
		} else if !slices.Contains(chosen, f) {
			chosen = append(chosen, f)
		}
	}
	if len(unknown) == 0 {
		return chosen, nil
	}
	problem := diag.Errorf(nil, "ortbuild cannot make packages of the kind %s", strings.Join(unknown, ", ")).
		WithHint("choose among %s with --format", strings.Join(FormatNames(), ", "))
	if len(chosen) == 0 || len(r.Formats) > 0 {
		return nil, problem
	}
	problem.Severity = diag.Warning
	r.Warn(problem)
	return chosen, nil
}

// job makes the packages of one format.
type job struct {
	Request
	ctx      context.Context
	format   format
	settings settings
}

func (j *job) run() ([]string, error) {
	j.settings["CPACK_GENERATOR"] = j.format.generator
	if file := j.settings.get("PROJECT_CONFIG_FILE"); file != "" {
		left, err := j.Run(cmpath.Collapse(file, j.BuildDir), j.settings, "")
		if err != nil {
			return nil, err
		}
		j.settings = newSettings(left)
	}
	if j.settings.get("INSTALL_COMMANDS") != "" {
		return nil, diag.Errorf(nil, "CPACK_INSTALL_COMMANDS is not supported by ortbuild").WithHint("run the commands from CPACK_INSTALL_SCRIPTS")
	}
	parts, pack := j.settings.parts("ARCHIVE_COMPONENT_INSTALL"), j.packArchive
	if j.format.name == "nuget" {
		parts, pack = j.settings.parts("NUGET_COMPONENT_INSTALL"), j.packNuGet
	}
	var made []string
	for _, p := range parts {
		file, err := j.withStaged(p, pack)
		if err == nil {
			err = j.writeChecksum(file)
		}
		if err != nil {
			return nil, err
		}
		made = append(made, file)
	}
	j.settings["CPACK_PACKAGE_FILES"] = value.Join(made)
	return made, j.runScripts("POST_BUILD_SCRIPTS", j.settings, "")
}

func (j *job) runScripts(setting string, variables map[string]string, destDir string) error {
	for _, script := range j.settings.list(setting) {
		if _, err := j.Run(cmpath.Collapse(script, j.BuildDir), variables, destDir); err != nil {
			return err
		}
	}
	return nil
}

// output returns the path of a package file.
func (j *job) output(stem string) string {
	return path.Join(cmpath.Collapse(j.settings.get("PACKAGE_DIRECTORY"), j.BuildDir), stem+j.format.extension)
}

func (j *job) packArchive(p part, members []archive.Member) (string, error) {
	s := j.settings
	stem, top := cmp.Or(s.get("ARCHIVE_FILE_NAME"), s.get("PACKAGE_FILE_NAME")), s.onByDefault("INCLUDE_TOPLEVEL_DIRECTORY")
	if p.components != nil {
		top = s.on("COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY")
	}
	if p.name != "" {
		stem = cmp.Or(s.get("ARCHIVE_"+strings.ToUpper(p.name)+"_FILE_NAME"), stem+"-"+p.name)
	}
	if top {
		for i := range members {
			members[i].Name = s.get("PACKAGE_FILE_NAME") + "/" + members[i].Name
		}
	}
	file := j.output(stem)
	if extension := s.get("ARCHIVE_FILE_EXTENSION"); extension != "" {
		file = strings.TrimSuffix(file, j.format.extension) + "." + strings.TrimPrefix(extension, ".")
	}
	return file, j.write(file, members)
}

func (j *job) write(file string, members []archive.Member) error {
	if err := os.MkdirAll(path.Dir(file), 0o777); err != nil {
		return err
	}
	packing := j.format.packing
	packing.Reproducible, packing.ModTime = true, j.Time
	return archive.Create(j.ctx, file, members, packing)
}

func (j *job) writeChecksum(file string) error {
	algorithm := j.settings.get("PACKAGE_CHECKSUM")
	if algorithm == "" {
		return nil
	}
	sum := source.NewHasher(algorithm)
	if sum == nil {
		return diag.Errorf(nil, "CPACK_PACKAGE_CHECKSUM names the unknown algorithm %s", algorithm).WithHint("use one of %s", source.Algorithms)
	}
	content, err := os.Open(file)
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err := io.Copy(sum, content); err != nil {
		return err
	}
	return filetree.Replace(file+"."+strings.ToLower(algorithm), fmt.Appendf(nil, "%x  %s\n", sum.Sum(nil), path.Base(file)))
}
