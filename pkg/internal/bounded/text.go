package bounded

import "strings"

// MaxMessageBytes is the most that an error puts into a log or a status.
const MaxMessageBytes = 4096

// Text shortens a text to about the limit. It keeps both ends, as a message starts with its object and ends in its remedy.
func Text(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+" … "+text[len(text)-limit/2:], "")
}
