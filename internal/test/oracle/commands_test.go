package oracle

import "testing"

func TestOnlyWhatChangesTheProductIsADifference(t *testing.T) {
	const link = " && cc x.o -lm -lz -o app"
	reference := commandFacts(shellCommands("cc -DA -DB -Ia -I/b -O2 -c /src/x.c -o x.o"+link, "/build"))
	for line, want := range map[string]int{
		"/bin/cc -DB -DA -I /build/a -I../b -O2 -MD -MF x.d -c ../src/x.c -o x.o" + link:      0,
		"cd sub && cc -DA -DB -I../a -I/b -O2 -c /src/x.c -o y.o && cc y.o -lm -lz -o ../app": 0,
		"cc -DA -Ia -I/b -O2 -c /src/x.c -o x.o" + link:                                       1,
		"cc -DA -DB -I/b -Ia -O2 -c /src/x.c -o x.o" + link:                                   1,
		"cc -DA -DB -Ia -I/b -O2 -c /src/x.c -o x.o && cc x.o -lz -lm -o app":                 1,
		"cc -DA -DB -Ia -I/b -O2 -c /src/x.c -o x.o" + link + " && ar qc libx.a x.o":          1,
		"cc -DA -DB -Ia -I/b -O2 -c /src/y.c -o x.o" + link:                                   3,
	} {
		if got := differences(reference, commandFacts(shellCommands(line, "/build"))); len(got) != want {
			t.Errorf("%s\ngives %d differences, want %d: %q", line, len(got), want, got)
		}
	}
}
