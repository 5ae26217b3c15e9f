package files

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"unicode/utf8"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/regex"
)

// encoding says how file(STRINGS) finds the characters of a file.
type encoding struct {
	name, mark string
	// width is the size of a code unit, and low the place of its low byte.
	width, low int
}

func encodings() []encoding {
	return []encoding{
		{"UTF-8", "\xef\xbb\xbf", 1, 0},
		{"UTF-32LE", "\xff\xfe\x00\x00", 4, 0}, {"UTF-32BE", "\x00\x00\xfe\xff", 4, 3},
		{"UTF-16LE", "\xff\xfe", 2, 0}, {"UTF-16BE", "\xfe\xff", 2, 1},
	}
}

// stringScanner collects the runs of printable characters that pass its limits.
type stringScanner struct {
	minLength, maxLength, maxCount, maxInput, maxOutput int
	keepNewlines                                        bool
	pattern                                             *regex.Regexp

	found     []string
	output    int
	lastMatch regex.Match
}

func readStrings(call *interp.Call, args []string) error {
	if last := len(args) - 1; last >= 2 && args[last] == "REGEX" && args[last-1] != "REGEX" {
		args = args[:last] // its pattern was an empty variable, and so everything matches
	}
	options, err := parse(call, interp.Keywords{
		Flags:  "NEWLINE_CONSUME NO_HEX_CONVERSION",
		Single: "LENGTH_MAXIMUM LENGTH_MINIMUM LIMIT_COUNT LIMIT_INPUT LIMIT_OUTPUT REGEX ENCODING",
	}, args[2:])
	if err != nil {
		return err
	}
	s := stringScanner{keepNewlines: options.Has("NEWLINE_CONSUME")}
	var problems [5]error
	s.minLength, problems[0] = number(call, options, "LENGTH_MINIMUM", 0)
	s.maxLength, problems[1] = number(call, options, "LENGTH_MAXIMUM", 0)
	s.maxCount, problems[2] = number(call, options, "LIMIT_COUNT", 0)
	s.maxInput, problems[3] = number(call, options, "LIMIT_INPUT", math.MaxInt)
	s.maxOutput, problems[4] = number(call, options, "LIMIT_OUTPUT", math.MaxInt)
	if err := errors.Join(problems[:]...); err != nil {
		return err
	}
	if options.Has("REGEX") {
		if s.pattern, err = call.Regex(options.Value("REGEX")); err != nil {
			return err
		}
	}
	data, err := readAll(call, inSource(call, args[0]))
	if err != nil {
		return err
	}
	if !options.Has("NO_HEX_CONVERSION") {
		data = decodeHexRecords(data)
	}
	chosen := encoding{width: 1}
	for _, known := range encodings() {
		marked := bytes.HasPrefix(data, []byte(known.mark))
		if known.name == options.Value("ENCODING") || marked && !options.Has("ENCODING") {
			chosen, data = known, bytes.TrimPrefix(data, []byte(known.mark))
			break
		}
	}
	if options.Has("ENCODING") && chosen.name == "" {
		return unknown(call, "encoding", options.Value("ENCODING"), []string{"UTF-8", "UTF-16LE", "UTF-32LE"})
	}
	s.scan(data[:min(len(data), s.maxInput)], chosen)
	if s.pattern != nil && call.Policies().IsNew(159) {
		call.SetMatch(&s.lastMatch)
	}
	call.Set(args[1], strings.Join(s.found, ";"))
	return nil
}

func (s *stringScanner) scan(data []byte, code encoding) {
	var run []byte
	for len(data) >= code.width {
		c, taken, ends := data[code.low], code.width, false
		switch {
		case c == '\r':
		case c >= ' ' && c < 0x7f || c == '\t' || c == '\n' && s.keepNewlines:
			run = append(run, c)
			ends = s.maxLength > 0 && len(run) >= s.maxLength
		case c == '\n':
			ends = true
		default:
			if _, width := utf8.DecodeRune(data); code.name == "UTF-8" && width > 1 {
				run, taken = append(run, data[:width]...), width
				ends = s.maxLength > 0 && len(run) >= s.maxLength
			} else {
				ends = len(run) > 0
			}
		}
		data = data[taken:]
		if ends {
			if !s.offer(run) {
				return
			}
			run = run[:0]
		}
	}
	if len(run) > 0 {
		s.offer(run)
	}
}

// offer takes a run if it qualifies, and reports whether there is room for more.
func (s *stringScanner) offer(run []byte) bool {
	if len(run) < s.minLength {
		return true
	}
	text := string(run)
	if s.pattern != nil {
		match, found := s.pattern.Find(text)
		if !found {
			return true
		}
		s.lastMatch = match
	}
	if s.output += len(text) + 1; s.output >= s.maxOutput {
		return false
	}
	s.found = append(s.found, strings.ReplaceAll(text, ";", `\;`))
	return len(s.found) != s.maxCount
}

// decodeHexRecords returns the payload of an Intel Hex or Motorola S-record file, and any other file as it is.
func decodeHexRecords(data []byte) []byte {
	if len(data) == 0 || data[0] != ':' && data[0] != 'S' {
		return data
	}
	var payload []byte
	for line := range bytes.FieldsSeq(data) {
		digits, header, isData := line[1:], 4, false
		if data[0] == 'S' && len(line) > 2 {
			// S1, S2 and S3 hold data, after a count and an address of 2, 3 or 4 bytes.
			digits, header, isData = line[2:], int(line[1]-'0')+2, line[1] >= '1' && line[1] <= '3'
		}
		record, err := hex.DecodeString(string(digits))
		// The count covers what follows it in an S-record, and only the payload in Intel's.
		uncounted := 5
		if data[0] == 'S' {
			uncounted = 1
		}
		if err != nil || line[0] != data[0] || len(record) < 4 || int(record[0]) != len(record)-uncounted {
			return data
		}
		if isData = isData || data[0] == ':' && record[3] == 0; isData && len(record) > header {
			payload = append(payload, record[header:len(record)-1]...)
		}
	}
	return payload
}
