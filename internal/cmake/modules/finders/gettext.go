package finders

import (
	"fmt"
	"path"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/modules/kit"
)

func findGettext(s *kit.Script) {
	s.FindProgram("GETTEXT_MSGFMT_EXECUTABLE", "msgfmt")
	if merge := s.FindProgram("GETTEXT_MSGMERGE_EXECUTABLE", "msgmerge"); merge != "" {
		s.Set("GETTEXT_VERSION_STRING", kit.Capture(s.Describe(merge, "--version").Stdout, `\) ([0-9]\S*)`))
	}
	s.Conclude(kit.Verdict{
		Name: "Gettext", Required: []string{"GETTEXT_MSGMERGE_EXECUTABLE", "GETTEXT_MSGFMT_EXECUTABLE"},
		Version: s.Get("GETTEXT_VERSION_STRING"), Hint: "install gettext",
	})
	keywords := interp.Keywords{Flags: "ALL", Single: "INSTALL_DESTINATION", Multi: "LANGUAGES PO_FILES"}
	s.Function("gettext_create_translations", 2, func(s *kit.Script, args []string) {
		parsed := keywords.Parse(kit.Expand(args[1:]))
		var catalogs []string
		for _, file := range parsed.Rest {
			catalogs = append(catalogs, compileCatalog(s, file, args[0], "share/locale", stem(file), stem(args[0])))
		}
		catalogTarget(s, "translations", parsed, catalogs)
	})
	s.Function("gettext_process_pot_file", 2, func(s *kit.Script, args []string) {
		parsed := keywords.Parse(kit.Expand(args[1:]))
		var catalogs []string
		for _, language := range parsed.Values("LANGUAGES") {
			catalogs = append(catalogs, compileCatalog(s, s.BinaryPath(language+".po"), args[0], parsed.Value("INSTALL_DESTINATION"), language, stem(args[0])))
		}
		catalogTarget(s, "potfiles", parsed, catalogs)
	})
	s.Function("gettext_process_po_files", 2, func(s *kit.Script, args []string) {
		parsed := keywords.Parse(kit.Expand(args[1:]))
		var catalogs []string
		for _, file := range parsed.Values("PO_FILES") {
			catalogs = append(catalogs, compileCatalog(s, file, "", parsed.Value("INSTALL_DESTINATION"), args[0], stem(file)))
		}
		catalogTarget(s, "pofiles", parsed, catalogs)
	})
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// compileCatalog makes a .gmo file of a .po file, merged first with a template if there is one, and installs it if there is a destination.
func compileCatalog(s *kit.Script, file, template, destination, language, domain string) string {
	file, catalog := s.SourcePath(file), s.BinaryPath(stem(file)+".gmo")
	var merge []string
	if template != "" {
		template = s.SourcePath(template)
		merge = kit.Words("COMMAND", s.Get("GETTEXT_MSGMERGE_EXECUTABLE"), "--quiet", "--update", "--backup=none", file, template, "DEPENDS", template)
	}
	s.Run("add_custom_command", "OUTPUT", catalog, merge, "COMMAND", s.Get("GETTEXT_MSGFMT_EXECUTABLE"), "-o", catalog, file, "DEPENDS", file, "VERBATIM")
	if destination != "" {
		s.Run("install", "FILES", catalog, "DESTINATION", path.Join(destination, language, "LC_MESSAGES"), "RENAME", domain+".mo")
	}
	return catalog
}

// catalogTarget adds a numbered target for catalogs to the one that collects all of its kind.
func catalogTarget(s *kit.Script, kind string, parsed interp.Parsed, catalogs []string) {
	if !s.HasTarget(kind) {
		s.Run("add_custom_target", kind)
	}
	number := 1
	for s.HasTarget(fmt.Sprint(kind, "_", number)) {
		number++
	}
	head := []string{fmt.Sprint(kind, "_", number)}
	if parsed.Has("ALL") {
		head = append(head, "ALL")
	}
	s.Run("add_custom_target", head, "DEPENDS", catalogs)
	s.Run("add_dependencies", kind, head[0])
}
