package files

import (
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// decodeOutput turns a program's output into UTF-8 from the code page that execute_process's ENCODING names.
func decodeOutput(output, encoding string) string {
	const ansiPage, oemPage = 0, 1
	var page uint32
	switch encoding {
	case "ANSI":
		page = ansiPage
	case "OEM":
		page = oemPage
	case "AUTO":
		page, _ = windows.GetConsoleOutputCP() // 0, which is ANSI, without a console
	default:
		return output
	}
	if output == "" {
		return ""
	}
	narrow, wide := []byte(output), make([]uint16, len(output))
	count, err := windows.MultiByteToWideChar(page, 0, &narrow[0], int32(len(narrow)), &wide[0], int32(len(wide)))
	if err != nil {
		return output
	}
	return string(utf16.Decode(wide[:count]))
}
