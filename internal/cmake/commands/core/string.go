package core

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/api/source"
	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/genex"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/value"
)

func stringCommands() form.Table {
	forms := form.Table{
		"FIND":              form.Of(3, 4, "<string> <substring> <variable> [REVERSE]", stringFind),
		"REPLACE":           form.Of(4, form.Many, "<match> <replacement> <variable> <input>...", stringReplace),
		"REGEX":             form.Of(1, form.Many, "MATCH, MATCHALL or REPLACE", regexCommands().RunWith),
		"APPEND":            form.Of(1, form.Many, "<variable> <input>...", stringAppend),
		"PREPEND":           form.Of(1, form.Many, "<variable> <input>...", stringPrepend),
		"CONCAT":            form.Of(1, form.Many, "<variable> <input>...", stringConcat),
		"JOIN":              form.Of(2, form.Many, "<glue> <variable> <input>...", stringJoin),
		"TOLOWER":           converting(form.Many, value.Lower),
		"TOUPPER":           converting(form.Many, value.Upper),
		"STRIP":             converting(2, value.Trim),
		"GENEX_STRIP":       converting(2, genex.Strip),
		"MAKE_C_IDENTIFIER": converting(2, value.CIdentifier),
		"HEX":               converting(2, func(text string) string { return hex.EncodeToString([]byte(text)) }),
		"LENGTH":            converting(2, func(text string) string { return strconv.Itoa(len(text)) }),
		"SUBSTRING":         form.Of(4, 4, "<string> <begin> <length> <variable>", stringSubstring),
		"REPEAT":            form.Of(3, 3, "<string> <count> <variable>", stringRepeat),
		"COMPARE":           form.Of(4, form.Many, "<operator> <string> <string> <variable>", stringCompare),
		"ASCII":             form.Of(2, form.Many, "<number>... <variable>", stringASCII),
		"CONFIGURE":         form.Of(2, form.Many, "<string> <variable> [@ONLY] [ESCAPE_QUOTES]", stringConfigure),
		"RANDOM":            form.Of(1, form.Many, "[LENGTH <n>] [ALPHABET <text>] [RANDOM_SEED <n>] <variable>", stringRandom),
		"TIMESTAMP":         form.Of(1, 3, "<variable> [<format>] [UTC]", stringTimestamp),
		"UUID":              form.Of(1, form.Many, "<variable> NAMESPACE <uuid> NAME <name> TYPE MD5|SHA1 [UPPER]", stringUUID),
		"JSON":              form.Of(3, form.Many, "<variable> [ERROR_VARIABLE <variable>] <mode> <json> ...", stringJSON),
	}
	for algorithm := range strings.FieldsSeq(source.Algorithms) {
		forms[algorithm] = form.Of(2, 2, "<variable> <input>", func(call *interp.Call, args []string) error {
			return store(call, args[0], hashText(algorithm, args[1]))
		})
	}
	return forms
}

// converting returns a form that stores a function of one string.
func converting(most int, convert func(string) string) form.Form {
	return form.Of(2, most, "<string> <variable>", func(call *interp.Call, args []string) error {
		return store(call, args[1], convert(args[0]))
	})
}

func hashBytes(algorithm, text string) []byte {
	hasher := source.NewHasher(algorithm)
	hasher.Write([]byte(text))
	return hasher.Sum(nil)
}

func hashText(algorithm, text string) string { return hex.EncodeToString(hashBytes(algorithm, text)) }

func stringFind(call *interp.Call, args []string) error {
	switch {
	case len(args) == 3 && args[2] == "REVERSE":
		return errors.New("REVERSE stands where the variable belongs; quote a string that may be empty")
	case len(args) == 3:
		return setInt(call, args[2], strings.Index(args[0], args[1]))
	case args[3] != "REVERSE":
		return unexpected(args[3])
	}
	return setInt(call, args[2], strings.LastIndex(args[0], args[1]))
}

func stringReplace(call *interp.Call, args []string) error {
	old, replacement, input := args[0], args[1], strings.Join(args[3:], "")
	if old == "" {
		return store(call, args[2], input)
	}
	if growth := len(replacement) - len(old); growth*len(input) > interp.MaxValueSize {
		if err := call.CheckSize(len(input) + growth*strings.Count(input, old)); err != nil {
			return err
		}
	}
	return store(call, args[2], strings.ReplaceAll(input, old, replacement))
}

func stringAppend(call *interp.Call, args []string) error {
	if len(args) == 1 {
		return nil
	}
	return call.Append(args[0], "", strings.Join(args[1:], ""))
}

func stringPrepend(call *interp.Call, args []string) error {
	if len(args) == 1 {
		return nil
	}
	return join(call, args[0], append(slices.Clip(args[1:]), call.Get(args[0])), "")
}

func stringConcat(call *interp.Call, args []string) error { return join(call, args[0], args[1:], "") }

func stringJoin(call *interp.Call, args []string) error {
	return join(call, args[1], args[2:], args[0])
}

func stringSubstring(call *interp.Call, args []string) error {
	text := args[0]
	begin, _ := value.LeadingInt(args[1])
	length, _ := value.LeadingInt(args[2])
	switch {
	case begin < 0 || begin > int64(len(text)):
		return fmt.Errorf("the start %d is out of range for a string of length %d", begin, len(text))
	case length < -1:
		return fmt.Errorf("the length is %d, but must be -1 or more", length)
	}
	text = text[begin:]
	if length >= 0 && length < int64(len(text)) {
		text = text[:length]
	}
	return store(call, args[3], text)
}

func stringRepeat(call *interp.Call, args []string) error {
	count, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimLeft(args[1], value.Space), "+"), 10, 63)
	if err != nil {
		return fmt.Errorf("the count must be 0 or more, not \"%s\"", args[1])
	}
	times := int(min(count, interp.MaxValueSize+1))
	if err := call.CheckSize(times * len(args[0])); err != nil {
		return err
	}
	return store(call, args[2], strings.Repeat(args[0], times))
}

func stringCompare(call *interp.Call, args []string) error {
	var holds bool
	switch left, right := args[1], args[2]; args[0] {
	case "EQUAL":
		holds = left == right
	case "NOTEQUAL":
		holds = left != right
	case "LESS":
		holds = left < right
	case "LESS_EQUAL":
		holds = left <= right
	case "GREATER":
		holds = left > right
	case "GREATER_EQUAL":
		holds = left >= right
	default:
		return fmt.Errorf("unknown operator \"%s\"", args[0])
	}
	return store(call, args[3], value.Bit(holds))
}

func stringASCII(call *interp.Call, args []string) error {
	codes := args[:len(args)-1]
	text := make([]byte, len(codes))
	for i, code := range codes {
		number, _ := value.LeadingInt(code)
		if number < 1 || number > 255 {
			return fmt.Errorf("\"%s\" is not a character code from 1 to 255", code)
		}
		text[i] = byte(number)
	}
	return store(call, args[len(codes)], string(text))
}

func stringConfigure(call *interp.Call, args []string) error {
	parsed := interp.Keywords{Flags: "@ONLY ESCAPE_QUOTES"}.Parse(args[2:])
	if len(parsed.Rest) > 0 {
		return unexpected(parsed.Rest[0])
	}
	text, err := call.ConfigureText(args[0], parsed.Has("@ONLY"), parsed.Has("ESCAPE_QUOTES"))
	if err != nil {
		return err
	}
	return store(call, args[1], text)
}
