package files

import (
	"bytes"
	"encoding/hex"
	"io"
	"strconv"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

// openLarge opens a device, or a file that no variable could hold, which the Host
// would read whole into memory. For any other name, and on failure, it returns nil.
func openLarge(call *interp.Call, name string) io.ReadSeekCloser {
	if !isLarge(call, name) {
		return nil
	}
	file, _ := call.Host.Open(name) // reading it whole then meets the same error
	return file
}

func isLarge(call *interp.Call, name string) bool {
	info, exists := call.Host.Stat(name)
	if !exists || !info.Mode.IsRegular() {
		return exists && !info.Mode.IsDir()
	}
	size, err := call.Host.FileSize(name)
	return err == nil && size > interp.MaxValueSize
}

// open returns the content of a file of any size.
func open(call *interp.Call, name string) (io.ReadCloser, error) {
	if file := openLarge(call, name); file != nil {
		return file, nil
	}
	data, err := readAll(call, name)
	return io.NopCloser(bytes.NewReader(data)), err
}

// readFrom returns a file from an offset on. Of a large one it returns no more than enough bytes.
func readFrom(call *interp.Call, name string, offset, enough int64) ([]byte, error) {
	file := openLarge(call, name)
	if file == nil {
		data, err := readAll(call, name)
		return data[min(offset, int64(len(data))):], err
	}
	defer file.Close()
	var err error
	if offset > 0 {
		_, err = file.Seek(offset, io.SeekStart)
	}
	var data []byte
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(file, enough))
	}
	return data, report(call, "", err, "read "+name)
}

func read(call *interp.Call, args []string) error {
	options := interp.Keywords{Flags: "HEX", Single: "OFFSET LIMIT"}.Parse(args[2:])
	offset, _ := wholeNumber(options.Value("OFFSET"))
	limit := interp.MaxValueSize + 1
	if given, ok := wholeNumber(options.Value("LIMIT")); ok && given >= 0 {
		limit = int(min(given, int64(limit)))
	}
	enough := int64(limit)
	if !options.Has("HEX") {
		enough *= 2 // at worst, every other byte is a CR
	}
	name := inSource(call, args[0])
	if isFolder(call, name) { // which reads as empty
		call.Set(args[1], "")
		return nil
	}
	data, err := readFrom(call, name, max(offset, 0), min(enough, interp.MaxValueSize+1))
	if err != nil {
		return err
	}
	if min(len(data), limit) > interp.MaxValueSize {
		return failure(call, "cannot take all of %s: it is larger than the limit of %d MiB for a value", args[0], interp.MaxValueSize>>20).
			WithHint("read a part with OFFSET and LIMIT")
	}
	if options.Has("HEX") {
		call.Set(args[1], hex.EncodeToString(data[:min(limit, len(data))]))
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

// wholeNumber reads an integer with nothing after it. file(READ) overlooks any other value.
func wholeNumber(text string) (number int64, ok bool) {
	number, err := strconv.ParseInt(strings.TrimLeft(text, value.Space), 10, 64)
	return number, err == nil
}

func cutNewline(line []byte) (body []byte, ended bool) {
	body, ended = bytes.CutSuffix(line, []byte("\n"))
	return bytes.TrimSuffix(body, []byte("\r")), ended
}

func hashFile(call *interp.Call, args []string) error {
	hash, err := hashOf(call, call.Args[0], inWorkDir(call, args[0]))
	if err == nil {
		call.Set(args[1], hash.Hex)
	}
	return err
}

func hashOf(call *interp.Call, algorithm, name string) (source.Hash, error) {
	content, err := open(call, name)
	if err != nil {
		return source.Hash{}, err
	}
	defer content.Close()
	hasher := source.NewHasher(algorithm)
	_, err = io.Copy(hasher, content)
	return source.Sum(algorithm, hasher), report(call, "", err, "read "+name)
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
	options, err := parse(call, interp.Keywords{Multi: "FILES"}, args[1:])
	if err != nil {
		return err
	}
	names := options.Values("FILES")
	if len(names) != 2 {
		return failure(call, "needs two FILES, not %d", len(names))
	}
	first, errFirst := call.Host.ReadFile(inWorkDir(call, names[0]))
	second, errSecond := call.Host.ReadFile(inWorkDir(call, names[1]))
	call.Set(args[0], value.Bit(errFirst != nil || errSecond != nil || !bytes.Equal(first, second)))
	return nil
}
