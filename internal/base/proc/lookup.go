package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Getenv returns a variable of env, a list of NAME=VALUE in which the last
// entry wins. A nil env is that of this process.
func Getenv(env []string, name string) string {
	if env == nil {
		return os.Getenv(name)
	}
	for _, entry := range slices.Backward(env) {
		if len(entry) > len(name) && entry[len(name)] == '=' &&
			(entry[:len(name)] == name || runtime.GOOS == "windows" && strings.EqualFold(entry[:len(name)], name)) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// EnvKey returns what all spellings of a variable's name have in common: Windows ignores their case.
func EnvKey(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// LookPath returns the absolute path of the program that a Spec with this
// Args[0], Dir and Env would run. A name with a folder is not checked.
func LookPath(name, dir string, env []string) (string, error) {
	if filepath.Base(name) != name {
		return absolute(name, dir)
	}
	for _, candidate := range Candidates(name, dir, env) {
		if info, err := os.Stat(candidate); err == nil && !info.IsDir() && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0) {
			return candidate, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// Candidates lists the places where LookPath looks for a bare name, in order.
func Candidates(name, dir string, env []string) []string {
	suffixes := []string{""}
	if runtime.GOOS == "windows" {
		known := []string{".com", ".exe", ".bat", ".cmd"}
		if !slices.Contains(known, strings.ToLower(filepath.Ext(name))) {
			suffixes = known
		}
	}
	var candidates []string
	for _, folder := range filepath.SplitList(Getenv(env, "PATH")) {
		if path, err := absolute(filepath.Join(folder, name), dir); err == nil {
			for _, suffix := range suffixes {
				candidates = append(candidates, path+suffix)
			}
		}
	}
	return candidates
}

func absolute(path, dir string) (string, error) {
	if filepath.IsAbs(path) {
		return path, nil
	}
	if path != "" && os.IsPathSeparator(path[0]) { // on Windows, the top of the current drive
		return filepath.Abs(path)
	}
	return filepath.Abs(filepath.Join(dir, path))
}
