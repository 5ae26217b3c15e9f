package oracle

import (
	"path"
	"slices"
	"strings"
)

// addMicrosoftFacts describes the commands of cl, link and lib and of LLVM's stand-ins for them.
func addMicrosoftFacts(facts Facts, commands []command) {
	for _, c := range commands {
		// CMake runs the linker through a wrapper of its own, which embeds a manifest.
		if len(c.words) > 2 && strings.HasPrefix(c.words[2], "vs_link_") {
			c.words = c.words[slices.Index(c.words, "--")+1:]
		}
		tool := path.Base(c.words[0])
		if !slices.Contains([]string{"cl", "clang-cl", "link", "lld-link", "lib", "llvm-lib"}, tool) {
			continue
		}
		subject, words := "", []string{tool}
		for _, word := range c.words[1:] {
			flag, file := c.cutMicrosoftPath(word)
			if flag == "/Fo" || flag == "/out:" {
				subject = "make " + file
			}
			if word != "/Brepro" && word != "-Brepro" && !strings.Contains(word, "-prefix-map=") && !strings.Contains(word, "-compilation-dir=") {
				words = append(words, flag+file)
			}
		}
		definitions, others := separate(words, func(word string) bool { return strings.HasPrefix(word, "-D") })
		facts.add(subject, append(others, definitions...)...)
	}
}

// cutMicrosoftPath divides a word into its flag and the path that it ends in, made absolute.
func (c command) cutMicrosoftPath(word string) (flag, file string) {
	for _, flag := range []string{"/Fo", "/Fd", "/out:", "/implib:", "/pdb:", "/DEF:", "-LIBPATH:", "/WHOLEARCHIVE:", "-imsvc", "-I"} {
		if file, ok := strings.CutPrefix(word, flag); ok {
			return flag, c.absolute(file)
		}
	}
	if !strings.HasPrefix(word, "-") && !strings.Contains(word, ":") && path.Ext(word) != "" {
		return "", c.absolute(word)
	}
	return word, ""
}
