package files

import (
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func hostSystemInformation(call *interp.Call) error {
	args := call.Args
	if len(args) < 4 || args[0] != "RESULT" || args[2] != "QUERY" {
		return failure(call, "takes RESULT <variable> QUERY <key>...")
	}
	variable, keys := args[1], args[3:]
	if keys[0] == "WINDOWS_REGISTRY" {
		return queryRegistry(call, variable, keys[1:])
	}
	answers := make([]string, len(keys))
	for i, key := range keys {
		var err error
		if field, ok := strings.CutPrefix(key, "DISTRIB_"); ok {
			answers[i] = distribution(call, variable, field)
		} else if answers[i], err = systemFact(call, key); err != nil {
			return err
		}
	}
	call.Set(variable, value.Join(answers))
	return nil
}

func systemFact(call *interp.Call, key string) (string, error) {
	switch key {
	case "NUMBER_OF_LOGICAL_CORES":
		return strconv.Itoa(call.Host.Processors()), nil
	case "NUMBER_OF_PHYSICAL_CORES":
		return strconv.Itoa(physicalCores(call)), nil
	case "HOSTNAME", "FQDN":
		return call.Host.HostName(), nil
	case "TOTAL_VIRTUAL_MEMORY":
		return memory(call, key, "SwapTotal")
	case "AVAILABLE_VIRTUAL_MEMORY":
		return memory(call, key, "SwapFree")
	case "TOTAL_PHYSICAL_MEMORY":
		return memory(call, key, "MemTotal")
	case "AVAILABLE_PHYSICAL_MEMORY":
		return memory(call, key, "MemAvailable")
	case "IS_64BIT":
		return value.Bit(strconv.IntSize == 64), nil
	case "HAS_FPU", "HAS_MMX", "HAS_SSE", "HAS_SSE2":
		return value.Bit(runtime.GOARCH == "amd64" || runtime.GOARCH == "386"), nil
	case "HAS_MMX_PLUS", "HAS_SSE_FP", "HAS_SSE_MMX", "HAS_AMD_3DNOW", "HAS_AMD_3DNOW_PLUS", "HAS_IA64", "HAS_SERIAL_NUMBER":
		return "0", nil // no processor that Go runs on reports these to CMake
	case "PROCESSOR_SERIAL_NUMBER", "MSYSTEM_PREFIX":
		text, _ := call.Host.LookupEnv(key)
		return text, nil
	case "PROCESSOR_NAME":
		return processorName(call), nil
	case "PROCESSOR_DESCRIPTION":
		return strconv.Itoa(physicalCores(call)) + " core " + processorName(call), nil
	case "OS_NAME":
		if runtime.GOOS == "darwin" {
			return "macOS", nil
		}
		return call.Get("CMAKE_HOST_SYSTEM_NAME"), nil
	case "OS_RELEASE":
		return outputOf(call, "uname", "-r"), nil
	case "OS_VERSION":
		return outputOf(call, "uname", "-v"), nil
	case "OS_PLATFORM":
		if architecture, ok := call.Host.LookupEnv("PROCESSOR_ARCHITECTURE"); ok && runtime.GOOS == "windows" {
			return architecture, nil
		}
		return outputOf(call, "uname", "-m"), nil
	}
	return "", unknown(call, "key", key, strings.Fields(`NUMBER_OF_LOGICAL_CORES NUMBER_OF_PHYSICAL_CORES HOSTNAME
		TOTAL_PHYSICAL_MEMORY AVAILABLE_PHYSICAL_MEMORY PROCESSOR_NAME OS_NAME OS_RELEASE OS_VERSION OS_PLATFORM`))
}

// outputOf returns what a program prints, or "" where it fails or does not exist.
func outputOf(call *interp.Call, args ...string) string {
	return interp.Searcher{Machine: call.Host}.Output(args...)
}

// settings returns every value of each name in a file of NAME<separator>VALUE lines.
func settings(call *interp.Call, file, separator string) map[string][]string {
	data, _ := call.Host.ReadFile(file) // a system without the file has no settings
	found := map[string][]string{}
	for line := range strings.Lines(string(data)) {
		if name, text, ok := strings.Cut(line, separator); ok && !strings.HasPrefix(line, "#") {
			name = strings.TrimSpace(name)
			found[name] = append(found[name], strings.TrimSpace(text))
		}
	}
	return found
}

func physicalCores(call *interp.Call) int {
	info := settings(call, "/proc/cpuinfo", ":")
	cores := map[[2]string]bool{}
	for i := range min(len(info["physical id"]), len(info["core id"])) {
		cores[[2]string{info["physical id"][i], info["core id"][i]}] = true
	}
	if len(cores) == 0 {
		return call.Host.Processors()
	}
	return min(len(cores), call.Host.Processors())
}

func processorName(call *interp.Call) string {
	if names := settings(call, "/proc/cpuinfo", ":")["model name"]; len(names) > 0 {
		return names[0]
	}
	if runtime.GOOS == "darwin" {
		return outputOf(call, "sysctl", "-n", "machdep.cpu.brand_string")
	}
	name, _ := call.Host.LookupEnv("PROCESSOR_IDENTIFIER")
	return name
}

// memory returns an amount in MiB.
func memory(call *interp.Call, key, field string) (string, error) {
	if amounts := settings(call, "/proc/meminfo", ":")[field]; len(amounts) > 0 {
		kibibytes, _ := value.LeadingInt(amounts[0])
		return strconv.FormatInt(kibibytes>>10, 10), nil
	}
	if runtime.GOOS == "darwin" && field == "MemTotal" {
		total, _ := value.LeadingInt(outputOf(call, "sysctl", "-n", "hw.memsize"))
		return strconv.FormatInt(total>>20, 10), nil
	}
	return "", call.Unsupported("the query " + key + " on this system")
}

// releaseValue reads a value of os-release: one word, or a text in quotes.
func releaseValue(text string) (string, bool) {
	if text == "" || text[0] != '"' && text[0] != '\'' {
		word, _, _ := strings.Cut(strings.ReplaceAll(text, "#", " "), " ")
		return word, !strings.Contains(word, `\`)
	}
	for end := 1; end < len(text); end++ {
		if text[end] == text[0] && text[end-1] != '\\' {
			return strings.ReplaceAll(text[1:end], `\`+text[:1], text[:1]), true
		}
	}
	return "", false
}

// distribution answers from os-release. For INFO it sets a variable for each field, and lists them.
func distribution(call *interp.Call, variable, field string) string {
	root := call.Get("CMAKE_SYSROOT")
	release := settings(call, root+"/etc/os-release", "=")
	if len(release) == 0 {
		release = settings(call, root+"/usr/lib/os-release", "=")
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(release)) {
		text, valid := releaseValue(release[name][0])
		if !valid {
			continue
		}
		if name == field {
			return text
		}
		if field == "INFO" {
			call.Set(variable+"_"+name, text)
			names = append(names, variable+"_"+name)
		}
	}
	return value.Join(names)
}
