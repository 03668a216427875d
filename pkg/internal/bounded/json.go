package bounded

import (
	"bytes"
	"fmt"
	"strings"
)

// Shape counts what decoding a JSON document allocates. The two bytes {} in a list can become a struct of a kilobyte.
type Shape struct {
	// Entries is the number of entries of all lists and objects, and ListEntries that of all lists.
	Entries, ListEntries int
	// Items is the number of entries of the lists right below the top, where a Kubernetes list has its objects.
	Items int
}

// ScanJSON measures a document without decoding it, and returns it in a form that is quick to decode. Syntax errors are
// left to the decoder.
//
// A text such as 1e-99999999 would be slow to parse as a quantity, but 12e45678 may well be a commit's hash. Such a text
// gets its first digit escaped: that changes no string, and a quantity, which knows no escapes, is refused at once.
func ScanJSON(data []byte) ([]byte, Shape, error) {
	var shape Shape
	var escaped []byte
	copied := 0
	var open []byte
	for i := 0; i < len(data); i++ {
		start := i
		switch data[i] {
		case ' ', '\t', '\r', '\n', ':':
			continue
		case '}', ']':
			open = open[:max(len(open)-1, 0)]
			continue
		case '{', '[':
			open = append(open, data[i])
			fallthrough
		case ',':
			shape.Entries++
			if len(open) > 0 && open[len(open)-1] == '[' {
				if shape.ListEntries++; len(open) == 2 {
					shape.Items++
				}
			}
			continue
		case '"':
			for start, i = i+1, i+1; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
			if text := data[start:min(i, len(data))]; isSlowToParse(text) {
				digit := start + bytes.IndexAny(text, ".0123456789")
				escaped, copied = fmt.Appendf(escaped, `%s\u%04x`, data[copied:digit], data[digit]), digit+1
			}
		default:
			for i+1 < len(data) && strings.IndexByte(",]}", data[i+1]) < 0 {
				i++
			}
			if isSlowToParse(data[start : i+1]) {
				return nil, shape, ErrOutOfRange
			}
		}
	}
	if escaped != nil {
		data = append(escaped, data[copied:]...)
	}
	return data, shape, nil
}
