package externaldata

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/modules/kit"
	"ortbuild/internal/cmake/value"
)

// customScheme starts a URL template that a script of the project's serves.
const customScheme = "ExternalDataCustomScript://"

func keyedAlgorithm() *regexp.Regexp { return regexp.MustCompile(`%\(algo:([^)]*)\)`) }

func isIdentifier(key string) bool { return key != "" && value.CIdentifier(key) == key }

func checkTemplates(s *kit.Script) {
	for _, template := range s.List("ExternalData_URL_TEMPLATES") {
		for _, match := range keyedAlgorithm().FindAllStringSubmatch(template, -1) {
			if !isIdentifier(match[1]) {
				s.Failf("the key of %s in ExternalData_URL_TEMPLATES is not a C identifier", match[0])
			}
		}
		rest, custom := strings.CutPrefix(template, customScheme)
		key, _, _ := strings.Cut(rest, "/")
		if custom && (!isIdentifier(key) || !paths.IsAbs(s.Get("ExternalData_CUSTOM_SCRIPT_"+key))) {
			s.Failf("the key %q of a custom fetch script must be a C identifier, and ExternalData_CUSTOM_SCRIPT_%[1]s an absolute path", key)
		}
	}
}

// fetch takes an output, the file's path in the source tree, and the algorithms of its content links.
func fetch(s *kit.Script, args []string) {
	output, original := args[0], args[1]
	object := original
	if args[2] != "" {
		object = obtain(s, original, strings.Split(args[2], ","))
	}
	s.Run("file", "MAKE_DIRECTORY", path.Dir(output))
	// A link that is still there would have a copy written through it.
	s.Run("file", "REMOVE", output)
	if s.Truthy("ExternalData_NO_SYMLINKS") || s.Truthy("CMAKE_HOST_WIN32") {
		s.Run("file", "COPY_FILE", object, output)
	} else {
		s.Run("file", "CREATE_LINK", kit.Relative(s.Host.RealPath(path.Dir(output)), s.Host.RealPath(object)), output, "SYMBOLIC")
	}
}

// obtain returns a file with the content that the links of original ask for.
func obtain(s *kit.Script, original string, algorithms []string) string {
	var hashes []source.Hash
	for _, algorithm := range algorithms {
		link := original + linkExtension(algorithm)
		hash, err := source.ParseHash(algorithm + "=" + strings.TrimSpace(strings.TrimPrefix(s.Read(link), "\uFEFF")))
		if err != nil {
			s.Failf("the content link %s holds no hash", link)
			return ""
		}
		hashes = append(hashes, hash)
	}
	stores := s.List("ExternalData_OBJECT_STORES")
	for _, hash := range hashes {
		for _, store := range stores {
			if object := path.Join(store, hash.Algorithm, hash.Hex); s.Exists(object) {
				return object
			}
		}
	}
	problem := s.Errorf("the content of %s is in no object store, and could not be fetched", original)
	for _, hash := range hashes {
		object := path.Join(stores[0], hash.Algorithm, hash.Hex)
		for _, template := range s.List("ExternalData_URL_TEMPLATES") {
			reason := download(s, urlOf(s, template, hash), hash, object)
			if reason == "" {
				return object
			}
			problem = problem.WithNote("%s: %s", source.Spec{URLs: []string{urlOf(s, template, hash)}}.Location(), reason)
		}
		if staged := stagedPath(original, hash.Algorithm, hash.Hex); s.Exists(staged) {
			return staged
		}
	}
	s.Fail(problem.WithHint("check ExternalData_URL_TEMPLATES, or put the file in %s/ALGORITHM/HASH", stores[0]))
	return ""
}

func urlOf(s *kit.Script, template string, hash source.Hash) string {
	template = keyedAlgorithm().ReplaceAllStringFunc(template, func(text string) string {
		return cmp.Or(s.Get("ExternalData_URL_ALGO_"+hash.Algorithm+"_"+text[len("%(algo:"):len(text)-1]), hash.Algorithm)
	})
	return strings.NewReplacer("%(algo)", hash.Algorithm, "%(hash)", hash.Hex).Replace(template)
}

// download puts the content at url in the file object if it has the hash. Otherwise it says why not.
func download(s *kit.Script, url string, hash source.Hash, object string) (reason string) {
	// Builds may share a store, and two files of one build may have the same content.
	partial := object + "." + s.Query("string", "RANDOM", "LENGTH", "12", kit.Answer)
	s.Run("file", "MAKE_DIRECTORY", path.Dir(object))
	defer s.Run("file", "REMOVE", partial)
	if rest, custom := strings.CutPrefix(url, customScheme); custom {
		key, location, _ := strings.Cut(rest, "/")
		s.Scoped(func() {
			s.Set("ExternalData_CUSTOM_LOCATION", location)
			s.Set("ExternalData_CUSTOM_FILE", partial)
			s.Run("include", s.Get("ExternalData_CUSTOM_SCRIPT_"+key))
			reason = s.Get("ExternalData_CUSTOM_ERROR")
		})
	} else {
		status := s.Query("file", "DOWNLOAD", url, partial, "STATUS", kit.Answer,
			"TIMEOUT", cmp.Or(s.Get("ExternalData_TIMEOUT_ABSOLUTE"), "300"), "INACTIVITY_TIMEOUT", cmp.Or(s.Get("ExternalData_TIMEOUT_INACTIVITY"), "60"))
		if code, text, _ := strings.Cut(status, ";"); code != "0" {
			reason = cmp.Or(text, "failed")
		}
	}
	switch {
	case reason != "":
	case !s.Exists(partial):
		reason = "no file came"
	case s.Query("file", hash.Algorithm, partial, kit.Answer) != hash.Hex:
		reason = "it has another hash"
	default:
		s.Run("file", "RENAME", partial, object)
	}
	return reason
}
