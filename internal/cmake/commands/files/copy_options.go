package files

import (
	"io/fs"
	"runtime"
	"slices"
	"strings"

	"ortbuild/internal/cmake/cmpath"
	"ortbuild/internal/cmake/interp"
)

// copyRule is a PATTERN or REGEX of file(COPY), with what follows it.
type copyRule struct {
	matches func(path string) bool
	exclude bool
	mode    fs.FileMode
}

// copyOptions are the arguments of file(COPY) and file(INSTALL).
type copyOptions struct {
	files                []string
	destination, fromDir string
	fileMode, folderMode fs.FileMode // 0 when not given
	fromDirGiven         bool
	useSourceMode        bool
	followChain          bool
	onlyMatching         bool
	rules                []*copyRule

	// The rest belongs to INSTALL, as install scripts use it.
	kind, rename, messages string
	optional               bool
}

// parseCopy reads the arguments in order, since PERMISSIONS and EXCLUDE belong to the rule before them.
func parseCopy(call *interp.Call, args []string, installing bool) (*copyOptions, error) {
	o := &copyOptions{useSourceMode: !installing, kind: "FILE", fromDir: call.Dir().SourceDir}
	var mode *fs.FileMode // where permission words go
	listing := true       // whether plain words are files
	var open *string      // the TYPE or RENAME that a further plain word replaces
	for i := 0; i < len(args); i++ {
		word, operand := args[i], ""
		if open != nil && !isCopyKeyword(word, installing) {
			*open = word
			continue
		}
		open = nil
		takesOperand := slices.Contains([]string{"DESTINATION", "FILES_FROM_DIR", "PATTERN", "REGEX"}, word) ||
			installing && (word == "TYPE" || word == "RENAME")
		if takesOperand {
			if i+1 == len(args) || isCopyKeyword(args[i+1], installing) { // its value was an empty variable
				listing, mode = false, nil
				continue
			}
			i++
			operand = args[i]
		}
		wasListing, oldMode := listing, mode
		listing, mode = false, nil
		switch {
		case word == "DESTINATION" && operand == "":
			o.destination = ""
		case word == "DESTINATION":
			o.destination = under(call.Dir().BinaryDir, operand)
		case word == "FILES_FROM_DIR":
			o.fromDir, o.fromDirGiven = call.SourcePath(operand), true
		case word == "PATTERN" || word == "REGEX":
			rule, err := newCopyRule(call, word, operand)
			if err != nil {
				return nil, err
			}
			o.rules = append(o.rules, rule)
		case word == "EXCLUDE" && len(o.rules) > 0:
			o.rules[len(o.rules)-1].exclude = true
		case word == "PERMISSIONS" && len(o.rules) > 0:
			mode = &o.rules[len(o.rules)-1].mode
		case word == "FILE_PERMISSIONS" || word == "PERMISSIONS" && installing:
			mode = &o.fileMode
		case word == "EXCLUDE" || word == "PERMISSIONS":
			return nil, failure(call, "takes %s only after a PATTERN or a REGEX", word)
		case word == "DIRECTORY_PERMISSIONS" || word == "DIR_PERMISSIONS" && installing:
			mode = &o.folderMode
		case word == "USE_SOURCE_PERMISSIONS" || word == "NO_SOURCE_PERMISSIONS":
			o.useSourceMode = word == "USE_SOURCE_PERMISSIONS"
		case word == "FOLLOW_SYMLINK_CHAIN":
			o.followChain = true
		case word == "FILES_MATCHING":
			o.onlyMatching = true
		case installing && word == "FILES":
			listing = true
		case installing && word == "TYPE":
			o.kind, open = operand, &o.kind
		case installing && word == "RENAME":
			o.rename, open = operand, &o.rename
		case installing && word == "OPTIONAL":
			o.optional = true
		case installing && (word == "MESSAGE_ALWAYS" || word == "MESSAGE_LAZY" || word == "MESSAGE_NEVER"):
			if o.messages != "" && o.messages != word {
				return nil, failure(call, "cannot take both %s and %s", o.messages, word)
			}
			o.messages = word
		case wasListing:
			o.files, listing = append(o.files, word), true
		case oldMode != nil:
			bits, err := permissions(call, []string{word})
			if err != nil {
				return nil, err
			}
			mode = oldMode
			*mode |= bits
		default:
			return nil, unknown(call, "option", word, strings.Fields("DESTINATION PATTERN REGEX FILES_MATCHING FILE_PERMISSIONS"))
		}
	}
	return o, o.check(call)
}

func isCopyKeyword(word string, installing bool) bool {
	keywords := `DESTINATION FILES_FROM_DIR PATTERN REGEX EXCLUDE PERMISSIONS FILE_PERMISSIONS DIRECTORY_PERMISSIONS
		USE_SOURCE_PERMISSIONS NO_SOURCE_PERMISSIONS FOLLOW_SYMLINK_CHAIN FILES_MATCHING`
	if installing {
		keywords += " FILES TYPE RENAME OPTIONAL DIR_PERMISSIONS MESSAGE_ALWAYS MESSAGE_LAZY MESSAGE_NEVER"
	}
	return slices.Contains(strings.Fields(keywords), word)
}

func (o *copyOptions) check(call *interp.Call) error {
	kinds := strings.Fields("FILE PROGRAM EXECUTABLE STATIC_LIBRARY SHARED_LIBRARY MODULE DIRECTORY")
	switch {
	case o.destination == "":
		return failure(call, "needs a DESTINATION")
	case !slices.Contains(kinds, o.kind):
		return unknown(call, "TYPE", o.kind, kinds)
	case o.fromDirGiven && slices.ContainsFunc(o.files, cmpath.IsFull):
		return failure(call, "needs relative paths with FILES_FROM_DIR")
	case o.fromDirGiven && o.rename != "":
		return failure(call, "cannot take both RENAME and FILES_FROM_DIR")
	case o.rename != "" && len(o.files) > 1:
		return failure(call, "can RENAME only one file")
	}
	return nil
}

func newCopyRule(call *interp.Call, keyword, text string) (*copyRule, error) {
	if keyword == "PATTERN" {
		// A pattern stands for the last components of a path.
		depth := strings.Count(text, "/") + 1
		return &copyRule{matches: func(path string) bool {
			parts := strings.Split(path, "/")
			return len(parts) > depth && cmpath.Match(text, strings.Join(parts[len(parts)-depth:], "/"))
		}}, nil
	}
	fold := func(text string) string { return text }
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		fold = strings.ToLower
	}
	pattern, err := call.Regex(fold(text))
	return &copyRule{matches: func(path string) bool { return pattern.MatchString(fold(path)) }}, err
}
