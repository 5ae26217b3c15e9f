package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func download(call *interp.Call, args []string) error {
	options := interp.Keywords{
		Flags: "SHOW_PROGRESS",
		Single: `INACTIVITY_TIMEOUT LOG STATUS TIMEOUT USERPWD HTTPHEADER NETRC NETRC_FILE TLS_VERSION TLS_VERIFY
			TLS_CAINFO EXPECTED_HASH EXPECTED_MD5 RANGE_START RANGE_END`,
	}.Parse(args[1:])
	if err := needValues(call, options, "USERPWD HTTPHEADER NETRC NETRC_FILE TLS_VERSION TLS_VERIFY TLS_CAINFO"); err != nil {
		return err
	}
	spec, err := downloadSpec(call, args[0], options)
	if err != nil {
		return err
	}
	file := ""
	if len(options.Rest) > 0 && options.Rest[0] != "" {
		file = under(call.Dir().BinaryDir, options.Rest[0])
	}
	if len(options.Rest) > 1 {
		call.AuthorWarnf("file(DOWNLOAD) does not know %s, and ignores it", source.Stray(options.Rest[1]))
	}
	conclude := func(code int, text, log string) {
		if variable := options.Value("STATUS"); variable != "" {
			call.Set(variable, fmt.Sprintf("%d;\"%s\"", code, text))
		}
		if variable := options.Value("LOG"); variable != "" {
			call.Set(variable, log)
		}
	}
	if !spec.Hash.IsZero() {
		if file == "" {
			return failure(call, "can check a hash only when it is given a file")
		}
		if old, err := hashOf(call, spec.Hash.Algorithm, file); err == nil && old == spec.Hash {
			conclude(0, "skipping download as file already exists with expected "+spec.Hash.Algorithm+" hash", "")
			return nil
		}
	}
	if file == "" { // the project wants to know whether the server answers
		spec.Asking = source.Live
	}
	stored, err := call.Host.Download(spec, call.Origin())
	if transfer, ok := errors.AsType[*source.TransferError](err); ok && spec.Hash.IsZero() {
		conclude(transfer.Code, transfer.Reason, transfer.Error())
		if !options.Has("STATUS") { // CMake says nothing, and the project fails later on a missing file
			call.Warnf("file(DOWNLOAD) failed: %v", transfer)
		}
		if file != "" {
			call.Host.Invalidate("the download of " + file + " failed")
			return writeText(call, file, "", false)
		}
		return nil
	}
	if err != nil {
		return err
	}
	conclude(0, "No error", "downloaded "+spec.Location()+"\n")
	if file == "" {
		return nil
	}
	return report(call, "", call.Host.CopyFile(stored, file, 0), "write "+file)
}

func downloadSpec(call *interp.Call, url string, options interp.Parsed) (source.Spec, error) {
	setting := func(keyword string) string { return cmp.Or(options.Value(keyword), call.Get("CMAKE_"+keyword)) }
	settingOrEnv := func(keyword string) string {
		text, _ := call.Host.LookupEnv("CMAKE_" + keyword)
		return cmp.Or(setting(keyword), text)
	}
	spec := source.Spec{URLs: []string{url}, Access: source.Access{
		Headers: options.Values("HTTPHEADER"), Netrc: cmp.Or(setting("NETRC"), "IGNORED"), NetrcFile: setting("NETRC_FILE"),
		CAFile: setting("TLS_CAINFO"), TLSVersion: settingOrEnv("TLS_VERSION"),
		Insecure: value.IsOff(cmp.Or(settingOrEnv("TLS_VERIFY"), "ON")),
	}}
	spec.Access.User, spec.Access.Password, _ = strings.Cut(options.Value("USERPWD"), ":")
	if options.Has("RANGE_START") || options.Has("RANGE_END") {
		spec.Access.Range = cmp.Or(options.Value("RANGE_START"), "0") + "-" + options.Value("RANGE_END")
	}
	switch {
	case !slices.Contains([]string{"OPTIONAL", "REQUIRED", "IGNORED"}, spec.Access.Netrc):
		return spec, failure(call, "needs OPTIONAL, REQUIRED or IGNORED for NETRC, not %q", spec.Access.Netrc)
	case !slices.Contains([]string{"", "1.0", "1.1", "1.2", "1.3"}, spec.Access.TLSVersion):
		return spec, failure(call, "needs 1.0, 1.1, 1.2 or 1.3 for TLS_VERSION, not %q", spec.Access.TLSVersion)
	}
	var problems [3]error
	spec.Access.Timeout, problems[0] = seconds(call, options, "TIMEOUT")
	spec.Access.Stall, problems[1] = seconds(call, options, "INACTIVITY_TIMEOUT")
	if options.Has("EXPECTED_HASH") {
		spec.Hash, problems[2] = source.ParseHash(options.Value("EXPECTED_HASH"))
	} else if options.Has("EXPECTED_MD5") {
		spec.Hash, problems[2] = source.ParseHash("MD5=" + options.Value("EXPECTED_MD5"))
	}
	return spec, cmp.Or(problems[:]...)
}

func upload(call *interp.Call, _ []string) error { return call.Unsupported("file(UPLOAD)") }
