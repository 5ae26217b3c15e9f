package files

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
	"ortbuild/internal/source"
)

func read(call *interp.Call, args []string) error {
	options := interp.Keywords{Flags: "HEX", Single: "OFFSET LIMIT"}.Parse(args[2:])
	data, err := readAll(call, inSource(call, args[0]))
	if err != nil {
		return err
	}
	offset, _ := value.LeadingInt(options.Value("OFFSET"))
	data = data[min(max(offset, 0), int64(len(data))):]
	limit := len(data)
	if given, _ := value.LeadingInt(options.Value("LIMIT")); options.Value("LIMIT") != "" && given >= 0 {
		limit = int(min(given, int64(limit)))
	}
	if options.Has("HEX") {
		call.Set(args[1], hex.EncodeToString(data[:limit]))
		return nil
	}
	// Text is read by lines: each loses a final CR, and one that the limit cuts keeps its newline.
	var text strings.Builder
	for line := range bytes.Lines(data) {
		if text.Len() >= limit {
			break
		}
		body, ended := cutNewline(line)
		text.Write(body[:min(len(body), limit-text.Len())])
		if ended {
			text.WriteByte('\n')
		}
	}
	call.Set(args[1], text.String())
	return nil
}

func cutNewline(line []byte) (body []byte, ended bool) {
	body, ended = bytes.CutSuffix(line, []byte("\n"))
	return bytes.TrimSuffix(body, []byte("\r")), ended
}

func hashFile(call *interp.Call, args []string) error {
	data, err := readAll(call, inWorkDir(call, args[0]))
	if err == nil {
		call.Set(args[1], hashOf(call.Args[0], data).Hex)
	}
	return err
}

func hashOf(algorithm string, data []byte) source.Hash {
	hasher := source.NewHasher(algorithm)
	hasher.Write(data)
	return source.Sum(algorithm, hasher)
}

func timestamp(call *interp.Call, args []string) error {
	format, rest := "", args[2:]
	if len(rest) > 0 && rest[0] != "UTC" {
		format, rest = rest[0], rest[1:]
	}
	if len(rest) > 0 && rest[0] != "UTC" {
		return unknown(call, "option", rest[0], []string{"UTC"})
	}
	text := ""
	if when, err := call.Host.ModTime(inSource(call, args[0])); err == nil {
		text = value.FormatTime(when, format, len(rest) > 0)
	}
	call.Set(args[1], text)
	return nil
}

func size(call *interp.Call, args []string) error {
	name := inWorkDir(call, args[0])
	length, err := call.Host.FileSize(name)
	if err != nil || isFolder(call, name) {
		return failure(call, "needs a readable file, which %s is not", name)
	}
	call.Set(args[1], strconv.FormatInt(length, 10))
	return nil
}

func readSymlink(call *interp.Call, args []string) error {
	target, err := call.Host.Readlink(inWorkDir(call, args[0]))
	if err != nil {
		return failure(call, "needs a symbolic link, which %s is not", args[0])
	}
	call.Set(args[1], target)
	return nil
}

func different(call *interp.Call, args []string) error {
	if args[1] != "FILES" {
		return unknown(call, "option", args[1], []string{"FILES"})
	}
	first, errFirst := call.Host.ReadFile(inWorkDir(call, args[2]))
	second, errSecond := call.Host.ReadFile(inWorkDir(call, args[3]))
	call.Set(args[0], value.Bit(errFirst != nil || errSecond != nil || !bytes.Equal(first, second)))
	return nil
}
