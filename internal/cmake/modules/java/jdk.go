package java

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/distinct"
	"ortbuild/internal/base/paths"
	"ortbuild/internal/cmake/commands/search"
	"ortbuild/internal/cmake/modules/kit"
)

const installHint = "install a JDK (a JRE is not enough) and put its javac on PATH, or set JAVA_HOME"

// namedHome returns the JDK that the user chose, or "".
func namedHome(s *kit.Script) string { return cmp.Or(s.Found("JAVA_HOME"), s.Env("JAVA_HOME")) }

// usualHomes returns the JDKs in the places where systems install them, the default first.
func usualHomes(s *kit.Script) []string {
	var homes []string
	for _, pattern := range []string{
		"/usr/lib/jvm/java", "/usr/lib/jvm/default-java", "/usr/lib/jvm/default", "/usr/lib/jvm/*", "/usr/lib64/jvm/*",
		"/Library/Java/JavaVirtualMachines/*/Contents/Home", "C:/Program Files/Java/*",
	} {
		if paths.IsAbs(pattern) {
			homes = append(homes, search.Glob(s.Interp, pattern)...)
		}
	}
	return distinct.Of(homes)
}

func findJava(s *kit.Script) {
	usual := usualHomes(s)
	for _, tool := range []string{"java", "jar", "javac", "javah", "javadoc", "idlj", "jarsigner"} {
		s.FindProgram("Java_"+strings.ToUpper(tool)+"_EXECUTABLE", tool, "HINTS", namedHome(s), "PATHS", usual, "PATH_SUFFIXES", "bin")
	}
	for old, tool := range map[string]string{"RUNTIME": "JAVA", "ARCHIVE": "JAR", "COMPILE": "JAVAC"} {
		s.Set("JAVA_"+old, s.Get("Java_"+tool+"_EXECUTABLE"))
	}
	if java := s.Found("Java_JAVA_EXECUTABLE"); java != "" {
		text := javaVersion(s, java)
		version := strings.ReplaceAll(kit.Capture(text, `^([0-9]+(?:[._][0-9]+)*)`), "_", ".")
		s.Set("Java_VERSION_STRING", text)
		s.Set("Java_VERSION", version)
		s.SetVersionParts("Java_VERSION", version)
		s.Set("Java_VERSION_TWEAK", kit.Capture(version, `^(?:[0-9]+\.){3}([0-9]+)`))
	}
	tools := map[string]string{"Runtime": "JAVA", "Development": "JAVA JAR JAVAC JAVADOC", "IdlJ": "IDLJ", "JarSigner": "JARSIGNER"}
	asked := s.List("Java_FIND_COMPONENTS")
	components := asked
	if len(asked) == 0 {
		components = []string{"Development"}
	}
	var required []string
	for _, component := range components {
		if tools[component] == "" {
			s.Failf("Java has no component %s; it has Runtime, Development, IdlJ and JarSigner", component)
		}
		found := true
		for tool := range strings.FieldsSeq(tools[component]) {
			found = found && s.Truthy("Java_"+tool+"_EXECUTABLE")
			if len(asked) == 0 || s.Truthy("Java_FIND_REQUIRED_"+component) {
				required = append(required, "Java_"+tool+"_EXECUTABLE")
			}
		}
		if len(asked) > 0 {
			s.SetBool("Java_"+component+"_FOUND", found)
		}
	}
	s.Conclude(kit.Verdict{Name: "Java", Required: distinct.Of(required), Version: s.Get("Java_VERSION"), Components: true, Hint: installHint})
}

// javaVersion reads the JDK's release file, and starts the virtual machine only when there is none.
func javaVersion(s *kit.Script, java string) string {
	release := s.Read(path.Join(s.Host.RealPath(java), "../../release"))
	if version := kit.Capture(release, `(?m)^JAVA_VERSION="([^"]+)"`); version != "" {
		return version
	}
	return kit.Capture(s.Describe(java, "-version").Stderr, `version "([^"]+)"`)
}

// jniHomes returns the JDKs to look in: the one named, javac's own, then the usual ones.
func jniHomes(s *kit.Script) []string {
	homes := usualHomes(s)
	if javac := cmp.Or(s.Found("Java_JAVAC_EXECUTABLE"), s.Locate("find_program", []string{"javac"})); javac != "" {
		own := path.Dir(path.Dir(s.Host.RealPath(javac)))
		// The system's link to that JDK, where there is one, outlives an upgrade.
		if at := slices.IndexFunc(homes, func(home string) bool { return s.Host.RealPath(home) == own }); at >= 0 {
			own = homes[at]
		}
		homes = slices.Insert(homes, 0, own)
	}
	return distinct.Of(kit.Expand(kit.Words(namedHome(s), homes)))
}

func findJNI(s *kit.Script) {
	s.Include("CheckSourceCompiles", "CMakePushCheckState") // projects use them without including them
	android := s.Truthy("ANDROID")
	defaults := []string{"AWT", "JVM"}
	var headerDirs, libraryDirs []string
	if android {
		defaults = nil
	}
	for _, home := range jniHomes(s) {
		headerDirs = append(headerDirs, home+"/include")
		libraryDirs = append(libraryDirs, kit.Each(home, []string{"/lib", "/jre/lib/amd64", "/jre/lib/aarch64", "/jre/lib"})...)
	}
	include := s.FindPath("JAVA_INCLUDE_PATH", "jni.h", "HINTS", headerDirs)
	required := []string{"JAVA_INCLUDE_PATH"}
	platform := s.FindPath("JAVA_INCLUDE_PATH2", "jni_md.h jniport.h", "HINTS", include,
		"PATH_SUFFIXES", "linux", "darwin", "win32", "freebsd", "openbsd", "solaris", "aix")
	if !android { // the NDK's jni.h stands alone
		required = append(required, "JAVA_INCLUDE_PATH2")
	}
	var libraries []string
	var targets []kit.Imported
	for _, component := range s.Components("JNI", defaults...) {
		target := kit.Imported{Name: "JNI::" + component, Links: "JNI::JNI"}
		needs := []string{"JAVA_" + strings.ToUpper(component) + "_LIBRARY"}
		file := map[string]string{"AWT": "jawt", "JVM": "jvm", "NativeHelper": "nativehelper"}[component]
		if file == "" {
			s.Failf("JNI has no component %s; it has AWT, JVM and NativeHelper", component)
		}
		target.Location = s.FindLibrary(needs[0], file, "HINTS", libraryDirs, "PATH_SUFFIXES", "server", "client", "minimal", "zero", "j9vm")
		if component == "AWT" {
			needs = append(needs, "JAVA_AWT_INCLUDE_PATH")
			target.Includes = s.FindPath(needs[1], "jawt.h", "HINTS", include)
		}
		found := !slices.ContainsFunc(needs, func(name string) bool { return !s.Truthy(name) })
		s.SetBool("JNI_"+component+"_FOUND", found)
		if found {
			libraries, targets = append(libraries, target.Location), append(targets, target)
		}
		if s.Truthy("JNI_FIND_REQUIRED_" + component) {
			required = append(required, needs...)
		}
	}
	s.SetList("JNI_LIBRARIES", libraries)
	s.SetList("JNI_INCLUDE_DIRS", include, platform, s.Found("JAVA_AWT_INCLUDE_PATH"))
	if s.Conclude(kit.Verdict{Name: "JNI", Required: required, Components: true, Hint: installHint}) {
		s.Import(kit.Imported{Name: "JNI::JNI", Includes: strings.TrimSuffix(include+";"+platform, ";")})
		for _, target := range targets {
			s.Import(target)
		}
	}
}
