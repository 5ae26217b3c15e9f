package codepage

import (
	"cmp"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

func (p Page) number() uint32 {
	if p != Console {
		return uint32(p) // CP_ACP and CP_OEMCP
	}
	number, _ := windows.GetConsoleOutputCP()
	return cmp.Or(number, uint32(OEM)) // without a console, a child gets a new one
}

// Decode returns text in the page as UTF-8.
func (p Page) Decode(text string) string {
	if text == "" {
		return ""
	}
	narrow, wide := []byte(text), make([]uint16, len(text))
	count, err := windows.MultiByteToWideChar(p.number(), 0, &narrow[0], int32(len(narrow)), &wide[0], int32(len(wide)))
	if err != nil {
		return text
	}
	return string(utf16.Decode(wide[:count]))
}

// Encode returns UTF-8 text in the page, or unchanged if the page cannot spell it.
func (p Page) Encode(text string) string {
	if text == "" {
		return ""
	}
	wide := utf16.Encode([]rune(text))
	narrow := make([]byte, 4*len(wide))
	count, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("WideCharToMultiByte").Call(uintptr(p.number()), 0,
		uintptr(unsafe.Pointer(&wide[0])), uintptr(len(wide)), uintptr(unsafe.Pointer(&narrow[0])), uintptr(len(narrow)), 0, 0)
	if encoded := string(narrow[:count]); p.Decode(encoded) == text {
		return encoded
	}
	return text
}
