package engine

const (
	// transcriptLimit bounds the memory that one job's output takes.
	transcriptLimit = 8 << 20
	// transcriptTail is how much of a longer output stays, to tell why a command failed.
	transcriptTail = 64 << 10
)

// transcript holds what a job's commands print, so that it can be shown in one piece.
// Output that outgrows the limit is handed to spill, but for its last part.
type transcript struct {
	spill   func(text string)
	text    []byte
	spilled int // bytes that came before text
}

func (t *transcript) Write(data []byte) (int, error) {
	t.text = append(t.text, data...)
	if len(t.text) > transcriptLimit {
		cut := len(t.text) - transcriptTail
		t.spill(string(t.text[:cut]))
		t.text, t.spilled = t.text[:copy(t.text, t.text[cut:])], t.spilled+cut
	}
	return len(data), nil
}

func (t *transcript) add(text string) { _, _ = t.Write([]byte(text)) }

// mark returns the present position, for since and rewind.
func (t *transcript) mark() int { return t.spilled + len(t.text) }

// since returns what is still held of the output after a mark.
func (t *transcript) since(mark int) string { return string(t.text[max(0, mark-t.spilled):]) }

// rewind drops the same.
func (t *transcript) rewind(mark int) { t.text = t.text[:max(0, mark-t.spilled)] }

// replace puts text in place of the same.
func (t *transcript) replace(mark int, text string) {
	t.rewind(mark)
	t.add(text)
}
