package files

import "ortbuild/internal/base/codepage"

// decodeOutput turns a program's output into UTF-8 from the code page that execute_process's ENCODING names.
func decodeOutput(output, encoding string) string {
	page, named := map[string]codepage.Page{"ANSI": codepage.ANSI, "OEM": codepage.OEM, "AUTO": codepage.Console}[encoding]
	if !named {
		return output
	}
	return page.Decode(output)
}
