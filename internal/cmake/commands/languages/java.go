package languages

import (
	"ortbuild/internal/cmake/interp"
)

// enableJava finds the tools of a JDK. It sets no rules: Java is compiled by add_jar, and not as the sources of a library.
func enableJava(in *interp.Interp) error {
	var hints []string
	if home, _ := in.Host.LookupEnv("JAVA_HOME"); home != "" {
		hints = []string{"HINTS", home + "/bin"}
	}
	for _, tool := range [][2]string{{"COMPILER", "javac"}, {"RUNTIME", "java"}, {"ARCHIVE", "jar"}} {
		variable := "CMAKE_Java_" + tool[0]
		if err := in.Invoke("find_program", append([]string{variable, "NAMES", tool[1]}, hints...)...); err != nil {
			return err
		}
		if err := in.Invoke("mark_as_advanced", variable); err != nil {
			return err
		}
	}
	if !in.Truthy("CMAKE_Java_COMPILER") {
		return in.Errorf("no Java compiler was found").WithHint("install a JDK, or name one with JAVA_HOME")
	}
	in.Set("CMAKE_Java_COMPILER_LOADED", "1")
	in.Set("CMAKE_Java_SOURCE_FILE_EXTENSIONS", "java")
	in.Project.AddLanguage("Java", in.List("CMAKE_Java_SOURCE_FILE_EXTENSIONS"))
	return nil
}
