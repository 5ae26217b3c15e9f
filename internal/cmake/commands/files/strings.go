package files

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/regex"
	"ortbuild/internal/cmake/value"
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

	run           []byte // the characters since the last run ended
	found         strings.Builder
	count, output int
	full          bool // nothing more is wanted
	failure       error
	lastMatch     regex.Match
}

func readStrings(call *interp.Call, args []string) error {
	// A keyword whose value was an empty variable counts for nothing.
	options, err := parseLoosely(call, interp.Keywords{
		Flags:  "NEWLINE_CONSUME NO_HEX_CONVERSION",
		Single: "LENGTH_MAXIMUM LENGTH_MINIMUM LIMIT_COUNT LIMIT_INPUT LIMIT_OUTPUT REGEX ENCODING",
	}, args[2:])
	if err != nil {
		return err
	}
	s := stringScanner{keepNewlines: options.Has("NEWLINE_CONSUME")}
	var problems [5]error
	s.minLength, problems[0] = scanLimit(call, options, "LENGTH_MINIMUM", 0)
	s.maxLength, problems[1] = scanLimit(call, options, "LENGTH_MAXIMUM", 0)
	s.maxCount, problems[2] = scanLimit(call, options, "LIMIT_COUNT", 0)
	s.maxInput, problems[3] = scanLimit(call, options, "LIMIT_INPUT", math.MaxInt)
	s.maxOutput, problems[4] = scanLimit(call, options, "LIMIT_OUTPUT", math.MaxInt)
	if err := errors.Join(problems[:]...); err != nil {
		return err
	}
	if options.Value("REGEX") != "" {
		if s.pattern, err = call.Regex(options.Value("REGEX")); err != nil {
			return err
		}
	}
	name := inSource(call, args[0])
	if isFolder(call, name) { // which reads as empty
		call.Set(args[1], "")
		return nil
	}
	content, err := open(call, name)
	if err != nil {
		return err
	}
	defer content.Close()
	input := bufio.NewReader(content)
	if first, _ := input.Peek(1); !options.Has("NO_HEX_CONVERSION") && (string(first) == ":" || string(first) == "S") {
		data, err := io.ReadAll(io.LimitReader(input, interp.MaxValueSize))
		if err != nil {
			return report(call, "", err, "read "+name)
		}
		input = bufio.NewReader(io.MultiReader(bytes.NewReader(decodeHexRecords(data)), input))
	}
	code := encoding{width: 1}
	for _, known := range encodings() {
		start, _ := input.Peek(len(known.mark)) // scan meets any error again
		marked := string(start) == known.mark
		if known.name == options.Value("ENCODING") || marked && len(options.Values("ENCODING")) == 0 {
			code = known
			if marked {
				_, _ = input.Discard(len(start))
			}
			break
		}
	}
	if len(options.Values("ENCODING")) > 0 && code.name == "" {
		return unknown(call, "encoding", options.Value("ENCODING"), []string{"UTF-8", "UTF-16LE", "UTF-32LE"})
	}
	if err := s.scan(call, io.LimitReader(input, int64(s.maxInput)), code); err != nil {
		return err
	}
	if s.pattern == nil && s.count > 0 {
		s.lastMatch = emptyMatch(call)
	}
	if s.lastMatch.Has(0) && call.Policies().IsNew(159) {
		call.SetMatch(&s.lastMatch)
	}
	call.Set(args[1], s.found.String())
	return nil
}

// emptyMatch is how a string matches when there is no REGEX.
func emptyMatch(call *interp.Call) regex.Match {
	pattern, _ := call.Regex("") // neither this nor the search can fail
	match, _ := pattern.Search("")
	return match
}

// scanLimit returns the number that a keyword's value starts with, or otherwise if there is no value.
func scanLimit(call *interp.Call, options interp.Parsed, keyword string, otherwise int) (int, error) {
	if len(options.Values(keyword)) == 0 {
		return otherwise, nil
	}
	if n, ok := value.LeadingInt(options.Value(keyword)); ok && n >= 0 {
		return int(min(n, math.MaxInt)), nil
	}
	return number(call, options, keyword, otherwise)
}

// scan reads input a piece at a time, until it ends or the scanner is full.
func (s *stringScanner) scan(call *interp.Call, input io.Reader, code encoding) error {
	pieces := bufio.NewReader(input)
	for !s.full {
		data, err := pieces.Peek(pieces.Size())
		if errors.Is(err, io.EOF) {
			s.take(data, code.width, code)
			if !s.full && len(s.run) > 0 {
				s.offer(s.run)
			}
			break
		}
		if err := cmp.Or(err, call.Context().Err(), call.CheckSize(s.output+len(s.run))); err != nil {
			return err
		}
		_, _ = pieces.Discard(s.take(data, utf8.UTFMax, code)) // they are in the buffer
	}
	return s.failure
}

// take reads characters while at least ahead bytes are left, and returns how many bytes it used.
func (s *stringScanner) take(data []byte, ahead int, code encoding) int {
	size, run := len(data), s.run
	for len(data) >= ahead && !s.full {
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
			s.offer(run)
			run = run[:0]
		}
	}
	s.run = run
	return size - len(data)
}

// offer keeps a run if it qualifies.
func (s *stringScanner) offer(run []byte) {
	if len(run) < s.minLength {
		return
	}
	text := string(run)
	if s.pattern != nil {
		match, err := s.pattern.Search(text)
		s.failure, s.full = err, err != nil
		if !match.Has(0) {
			return
		}
		s.lastMatch = match
	}
	s.output += len(text) + 1
	if s.output >= s.maxOutput {
		s.full = true
		return
	}
	s.count++
	if s.count > 1 {
		s.found.WriteByte(';')
	}
	s.found.WriteString(strings.ReplaceAll(text, ";", `\;`))
	s.full = s.count == s.maxCount
}

// decodeHexRecords returns the payload of an Intel Hex or Motorola S-record file, and as it is any other
// file that starts like one, with a colon or an S.
func decodeHexRecords(data []byte) []byte {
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
		isData = isData || data[0] == ':' && record[3] == 0
		if isData && len(record) > header {
			payload = append(payload, record[header:len(record)-1]...)
		}
	}
	return payload
}
