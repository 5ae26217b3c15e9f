package content

import (
	"slices"
	"strings"

	"ortbuild/internal/cmake/value"
)

// projectKeywords are those of ExternalProject_Add, which FetchContent shares.
const projectKeywords = `PREFIX TMP_DIR STAMP_DIR LOG_DIR DOWNLOAD_DIR SOURCE_DIR BINARY_DIR INSTALL_DIR
	DOWNLOAD_COMMAND URL URL_HASH URL_MD5 DOWNLOAD_NAME DOWNLOAD_EXTRACT_TIMESTAMP DOWNLOAD_NO_EXTRACT DOWNLOAD_NO_PROGRESS
	TIMEOUT INACTIVITY_TIMEOUT HTTP_USERNAME HTTP_PASSWORD HTTP_HEADER TLS_VERSION TLS_VERIFY TLS_CAINFO NETRC NETRC_FILE
	GIT_REPOSITORY GIT_TAG GIT_REMOTE_NAME GIT_SUBMODULES GIT_SUBMODULES_RECURSE GIT_SHALLOW GIT_PROGRESS GIT_CONFIG
	GIT_REMOTE_UPDATE_STRATEGY SVN_REPOSITORY SVN_REVISION SVN_USERNAME SVN_PASSWORD SVN_TRUST_CERT HG_REPOSITORY HG_TAG
	CVS_REPOSITORY CVS_MODULE CVS_TAG UPDATE_COMMAND UPDATE_DISCONNECTED PATCH_COMMAND
	CONFIGURE_COMMAND CMAKE_COMMAND CMAKE_GENERATOR CMAKE_GENERATOR_PLATFORM CMAKE_GENERATOR_TOOLSET CMAKE_GENERATOR_INSTANCE
	CMAKE_ARGS CMAKE_CACHE_ARGS CMAKE_CACHE_DEFAULT_ARGS SOURCE_SUBDIR CONFIGURE_HANDLED_BY_BUILD
	BUILD_COMMAND BUILD_IN_SOURCE BUILD_ALWAYS BUILD_BYPRODUCTS BUILD_JOB_SERVER_AWARE INSTALL_COMMAND INSTALL_BYPRODUCTS
	TEST_COMMAND TEST_BEFORE_INSTALL TEST_AFTER_INSTALL TEST_EXCLUDE_FROM_MAIN
	LOG_DOWNLOAD LOG_UPDATE LOG_PATCH LOG_CONFIGURE LOG_BUILD LOG_INSTALL LOG_TEST LOG_MERGED_STDOUTERR LOG_OUTPUT_ON_FAILURE
	USES_TERMINAL_DOWNLOAD USES_TERMINAL_UPDATE USES_TERMINAL_PATCH USES_TERMINAL_CONFIGURE USES_TERMINAL_BUILD
	USES_TERMINAL_INSTALL USES_TERMINAL_TEST DEPENDS EXCLUDE_FROM_ALL STEP_TARGETS INDEPENDENT_STEP_TARGETS LIST_SEPARATOR`

// options maps each keyword that was given to its words. Unlike other commands,
// these modules let every keyword take any number, and projects do leave stray
// words after one that means to take a single value. Words before the first keyword are under "".
type options map[string][]string

func parseOptions(args []string, keywords string) options {
	known := strings.Fields(keywords)
	parsed, open := options{}, ""
	for _, arg := range args {
		switch {
		case !slices.Contains(known, arg):
			parsed[open] = value.AppendSplit(parsed[open], arg, false)
		case arg == "COMMAND" && len(parsed[arg]) > 0:
			parsed[arg], open = append(parsed[arg], arg), arg
		default:
			parsed[arg], open = append([]string{}, parsed[arg]...), arg
		}
	}
	return parsed
}

func (o options) has(keyword string) bool { return o[keyword] != nil }

func (o options) first(keyword string) string {
	if len(o[keyword]) == 0 {
		return ""
	}
	return o[keyword][0]
}

func (o options) on(keyword string) bool { return !value.IsOff(o.first(keyword)) }

// commands returns a keyword's words as command lines, divided at each COMMAND,
// with LIST_SEPARATOR turned into semicolon.
func (o options) commands(keyword, separator, semicolon string) [][]string {
	commands := [][]string{nil}
	for _, word := range o[keyword] {
		if word == "COMMAND" {
			commands = append(commands, nil)
			continue
		}
		if separator != "" {
			word = strings.ReplaceAll(word, separator, semicolon)
		}
		commands[len(commands)-1] = append(commands[len(commands)-1], word)
	}
	return slices.DeleteFunc(commands, func(command []string) bool { return len(command) == 0 })
}

// replaceAll returns commands with the replacements made in every word.
func replaceAll(commands [][]string, replacer *strings.Replacer) [][]string {
	var replaced [][]string
	for _, command := range commands {
		words := make([]string, len(command))
		for i, word := range command {
			words[i] = replacer.Replace(word)
		}
		replaced = append(replaced, words)
	}
	return replaced
}
