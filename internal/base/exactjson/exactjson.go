// Package exactjson is encoding/json for ortbuild's own state, in which a path
// or a value must come back byte for byte even if it is not UTF-8.
package exactjson

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// quotedMark starts a string that is written as a Go literal. No path, argument or variable holds a NUL.
const quotedMark = "\x00"

// Marshal is json.Marshal.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(mapped(reflect.ValueOf(value), func(text string) string {
		if utf8.ValidString(text) && !strings.HasPrefix(text, quotedMark) {
			return text
		}
		return quotedMark + strconv.Quote(text)
	}).Interface())
}

// Unmarshal is json.Unmarshal for what Marshal or json.Marshal wrote.
func Unmarshal[T any](data []byte, value *T) error {
	if err := json.Unmarshal(data, value); err != nil || !bytes.Contains(data, []byte(`"\u0000`)) {
		return err
	}
	reflect.ValueOf(value).Elem().Set(mapped(reflect.ValueOf(value).Elem(), func(text string) string {
		if literal, marked := strings.CutPrefix(text, quotedMark); marked {
			if exact, err := strconv.Unquote(literal); err == nil {
				return exact
			}
		}
		return text
	}))
	return nil
}

// mapped returns a copy of value in which change has been applied to every string that JSON shows.
func mapped(value reflect.Value, change func(string) string) reflect.Value {
	result := reflect.New(value.Type()).Elem()
	result.Set(value)
	switch kind := value.Kind(); {
	case value.IsZero():
	case kind == reflect.String:
		result.SetString(change(value.String()))
	case kind == reflect.Pointer:
		result.Set(mapped(value.Elem(), change).Addr())
	case kind == reflect.Interface:
		result.Set(mapped(value.Elem(), change))
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		result.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			result.Index(i).Set(mapped(value.Index(i), change))
		}
	case kind == reflect.Map:
		result.Set(reflect.MakeMap(value.Type()))
		for key, element := range value.Seq2() {
			result.SetMapIndex(mapped(key, change), mapped(element, change))
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if result.Field(i).CanSet() && value.Type().Field(i).Tag.Get("json") != "-" {
				result.Field(i).Set(mapped(value.Field(i), change))
			}
		}
	}
	return result
}
