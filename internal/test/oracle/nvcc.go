package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// nvccReader runs a script of FindCUDA's, and prints the commands that it would start.
const nvccReader = `function(execute_process)
  cmake_parse_arguments(PARSE_ARGV 0 given "" RESULT_VARIABLE COMMAND)
  list(JOIN given_COMMAND "\t" words)
  message(STATUS "${words}")
endfunction()
include("${ORACLE_SCRIPT}")
`

// withoutNvccScript returns the call of nvcc, if the commands of a step are those by which CMake's FindCUDA makes it. Others stay.
func withoutNvccScript(step []command) ([]command, error) {
	const outputFlag = "generated_file:STRING="
	if len(step) == 0 {
		return step, nil
	}
	last := step[len(step)-1]
	flag := slices.IndexFunc(last.words, func(word string) bool { return strings.HasPrefix(word, outputFlag) })
	end := len(last.words) - 2
	if flag < 0 || end < 1 || last.words[end] != "-P" {
		return step, nil
	}
	work, err := os.MkdirTemp("", "oracle")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	reader := filepath.Join(work, "reader.cmake")
	if err := os.WriteFile(reader, []byte(nvccReader), 0o644); err != nil {
		return nil, err
	}
	script := last.words[end+1]
	printed, err := output(work, nil, last.words[0], slices.Concat(last.words[1:end], []string{"-DORACLE_SCRIPT=" + script, "-P", reader})...)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(printed)) {
		words := strings.Split(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "-- "), "\t")
		if i := slices.Index(words, strings.TrimPrefix(last.words[flag], outputFlag)); i > 0 && words[i-1] == "-o" {
			return []command{{last.dir, words}}, nil
		}
	}
	return nil, fmt.Errorf("%s starts no command that writes its output", script)
}
