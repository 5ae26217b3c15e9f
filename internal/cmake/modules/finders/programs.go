package finders

import (
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

// program describes a Find module for one program.
type program struct {
	name, variable, files, target string
	alias                         string // an older name of variable

	versionVariable, versionFlag, versionPattern string
}

func simplePrograms() []program {
	return []program{
		{
			name: "Git", variable: "GIT_EXECUTABLE", files: "git", target: "Git::Git",
			versionVariable: "GIT_VERSION_STRING", versionFlag: "--version", versionPattern: `^git version ([0-9].*)`,
		},
		{
			name: "Gnuplot", variable: "GNUPLOT_EXECUTABLE", files: "gnuplot pgnuplot wgnupl32", alias: "GNUPLOT",
			versionVariable: "GNUPLOT_VERSION_STRING", versionFlag: "--version", versionPattern: `^gnuplot ([0-9.]+)`,
		},
		{
			name: "Hg", variable: "HG_EXECUTABLE", files: "hg",
			versionVariable: "HG_VERSION_STRING", versionFlag: "--version", versionPattern: `\(version ([0-9][^)]*)\)`,
		},
		{name: "Patch", variable: "Patch_EXECUTABLE", files: "patch", target: "Patch::patch"},
		{
			name: "Perl", variable: "PERL_EXECUTABLE", files: "perl", alias: "PERL",
			versionVariable: "PERL_VERSION_STRING", versionFlag: "-V:version", versionPattern: `version='([^']+)'`,
		},
		{name: "Wget", variable: "WGET_EXECUTABLE", files: "wget", alias: "WGET"},
	}
}

func (p program) find(s *kit.Script) {
	file := s.FindProgram(p.variable, p.files, "PATH_SUFFIXES", "Git/cmd", "Git/usr/bin")
	if p.alias != "" {
		s.Set(p.alias, s.Get(p.variable))
	}
	version := ""
	if file != "" && p.versionFlag != "" {
		version = kit.Capture(s.Exec(file, p.versionFlag).Stdout, p.versionPattern)
		s.Set(p.versionVariable, version)
	}
	if p.target != "" {
		s.ImportProgram(p.target, file)
	}
	s.Conclude(kit.Verdict{
		Name: p.name, Required: []string{p.variable}, Version: version,
		Hint: "install " + strings.Fields(p.files)[0] + ", or put it on PATH",
	})
}
