package support

// Files returns the templates and sources that projects name by their paths under CMAKE_ROOT/Modules.
func Files() map[string]string {
	const includes = "#include <${CHECK_INCLUDE_FILE_VAR}>\nint main(void) { return 0; }\n"
	return map[string]string{
		"CMakeConfigurableFile.in": "@CMAKE_CONFIGURABLE_FILE_CONTENT@\n",
		"CheckIncludeFile.c.in":    includes,
		"CheckIncludeFile.cxx.in":  includes,
		"TestForAnsiForScope.cxx":  "int main() { for (int n = 1; n; --n) {} int n = 0; return n; }\n",
		"DummyCXXFile.cxx":         "int main() { return 0; }\n",
		"CheckFunctionExists.c": "#ifdef __cplusplus\nextern \"C\"\n#endif\nchar CHECK_FUNCTION_EXISTS(void);\n" +
			"int main(int count, char **words) { (void)words; return count > 1 ? CHECK_FUNCTION_EXISTS() : 0; }\n",
	}
}
