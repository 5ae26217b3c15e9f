package finders

import "ortbuild/internal/cmake/modules/kit"

func findGit(s *kit.Script) {
	git := s.FindProgram("GIT_EXECUTABLE", "git", "PATH_SUFFIXES", "Git/cmd", "Git/bin", "DOC", "Git command line client")
	if git != "" {
		if version := kit.Capture(s.Exec(git, "--version").Stdout, `^git version ([0-9].*)`); version != "" {
			s.Set("GIT_VERSION_STRING", version)
		}
	}
	s.ImportProgram("Git::Git", git)
	s.Conclude(kit.Verdict{
		Name: "Git", Required: []string{"GIT_EXECUTABLE"}, Version: s.Get("GIT_VERSION_STRING"), Hint: "install git, or put it on PATH",
	})
}
