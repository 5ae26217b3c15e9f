package finders

import (
	"cmp"
	"strings"

	"ortbuild/internal/cmake/modules/kit"
)

// program describes a Find module for one program.
type program struct {
	name, variable, files, target string
	alias                         string // an older name of variable
	hint                          string // a folder that comes before PATH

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
			versionVariable: "GNUPLOT_VERSION_STRING", versionFlag: "--version", versionPattern: `^gnuplot ([0-9.]+(?: patchlevel [0-9]+)?)`,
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
		{name: "Tclsh", variable: "TCL_TCLSH", files: "tclsh tclsh8.7 tclsh8.6 tclsh8.5", hint: "/bin"},
		{name: "Wget", variable: "WGET_EXECUTABLE", files: "wget", alias: "WGET"},
	}
}

func (p program) find(s *kit.Script) {
	file := s.FindProgram(p.variable, p.files, "HINTS", p.hint, "PATH_SUFFIXES", "Git/cmd", "Git/usr/bin")
	if p.alias != "" {
		s.Set(p.alias, s.Get(p.variable))
	}
	version := ""
	if file != "" && p.versionFlag != "" {
		version = strings.Replace(kit.Capture(s.Describe(file, p.versionFlag).Stdout, p.versionPattern), " patchlevel ", ".", 1)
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

func findUnixCommands(s *kit.Script) {
	required := strings.Fields("BASH CP GZIP MV RM TAR")
	for _, variable := range required {
		s.FindProgram(variable, strings.ToLower(variable))
	}
	s.Conclude(kit.Verdict{Name: "UnixCommands", Required: required})
}

func findLATEX(s *kit.Script) {
	programs := map[string]string{"dvipdf": "dvipdfm dvipdft dvipdf", "ps2pdf": "ps2pdf14 ps2pdf"}
	for ending, tools := range map[string]string{
		"_COMPILER":  "latex pdflatex xelatex lualatex bibtex biber makeindex xindy htlatex",
		"_CONVERTER": "dvips dvipdf ps2pdf pdftops latex2html",
	} {
		for tool := range strings.FieldsSeq(tools) {
			name := strings.ToUpper(tool)
			found := s.FindProgram(name+ending, cmp.Or(programs[tool], tool))
			if tool != "latex" {
				s.SetBool("LATEX_"+name+"_FOUND", found != "")
			}
		}
	}
	s.Conclude(kit.Verdict{Name: "LATEX", Required: []string{"LATEX_COMPILER"}, Components: true, Hint: "install a TeX distribution"})
}

func findSubversion(s *kit.Script) {
	program{
		name: "Subversion", variable: "Subversion_SVN_EXECUTABLE", files: "svn",
		versionVariable: "Subversion_VERSION_SVN", versionFlag: "--version", versionPattern: `version ([0-9.]+)`,
	}.find(s)
	s.Function("subversion_wc_info", 2, func(s *kit.Script, args []string) {
		answer := s.ExecWith([]string{"LC_ALL=C"}, s.Get("Subversion_SVN_EXECUTABLE"), "info", args[0])
		if !answer.OK {
			if args[len(args)-1] != "IGNORE_SVN_FAILURE" {
				s.Failf("svn info %s failed: %s", args[0], answer.Stderr)
			}
			return
		}
		s.Set(args[1]+"_WC_INFO", answer.Stdout)
		for ending, label := range map[string]string{
			"URL": "URL", "ROOT": "Repository Root", "REVISION": "Revision", "LAST_CHANGED_AUTHOR": "Last Changed Author",
			"LAST_CHANGED_REV": "Last Changed Rev", "LAST_CHANGED_DATE": "Last Changed Date",
		} {
			s.Set(args[1]+"_WC_"+ending, kit.Capture(answer.Stdout, "(?m)^"+label+": (.*)$"))
		}
	})
}

// findQt4 can tell that Qt 4 is absent, as it is from today's systems. It declines one that is there.
func findQt4(s *kit.Script) {
	const variable = "QT_QMAKE_EXECUTABLE"
	for name := range strings.FieldsSeq("qmake qmake4 qmake-qt4 qmake-mac") {
		qmake := cmp.Or(s.Found(variable), s.Locate("find_program", []string{name}, "HINTS", "ENV", "QTDIR", "PATH_SUFFIXES", "bin"))
		if qmake != "" && strings.HasPrefix(s.Describe(qmake, "-query", "QT_VERSION").Stdout, "4.") {
			s.Decline("Qt4", "ortbuild cannot build with the Qt 4 of "+qmake)
			return
		}
	}
	s.SetCache(variable, "NOTFOUND", "FILEPATH", "The qmake of Qt 4", true)
	s.SetBool("QT_FOUND", false)
	s.Conclude(kit.Verdict{Name: "Qt4", Required: []string{variable}, Hint: "set " + variable + " to the qmake of Qt 4"})
}

// findWish gives no verdict, as its manual names none.
func findWish(s *kit.Script) {
	s.FindProgram("TK_WISH", "wish wish8.7 wish8.6 wish8.5", "HINTS", "/bin")
}

func findTCL(s *kit.Script) {
	s.Include("FindTclsh", "FindWish")
	var all []string
	for _, name := range []string{"tcl", "tk"} {
		prefix := strings.ToUpper(name)
		releases := strings.Fields(strings.ReplaceAll("@ @8.7 @87 @8.6 @86 @86t @8.5 @85", "@", name))
		s.FindLibrary(prefix+"_LIBRARY", strings.Join(releases, " "))
		s.FindPath(prefix+"_INCLUDE_PATH", name+".h", "PATH_SUFFIXES", "tcl", "tcl8.7", "tcl8.6", "tcl8.5", releases)
		required := []string{prefix + "_LIBRARY", prefix + "_INCLUDE_PATH"}
		all = append(all, required...)
		s.SetBool("TK_FIND_QUIETLY", s.Truthy("TCL_FIND_QUIETLY"))
		s.Conclude(kit.Verdict{Name: prefix, Required: required})
	}
	s.SetBool("TCLTK_FIND_QUIETLY", s.Truthy("TCL_FIND_QUIETLY"))
	s.Conclude(kit.Verdict{Name: "TCLTK", Required: all})
}
