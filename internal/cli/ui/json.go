package ui

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// WriteJSON writes value as indented JSON.
func WriteJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// SaveJSON writes value to a file that the user named.
func SaveJSON(path string, value any) error {
	return Save(path, func(to io.Writer) error { return WriteJSON(to, value) })
}

// Save writes what render gives to a file that the user named, making its folder.
func Save(path string, render func(io.Writer) error) error {
	var content bytes.Buffer
	err := render(&content)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, content.Bytes(), 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
