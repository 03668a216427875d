// Package optional helps to fill the optional fields of API objects.
package optional

// UnlessZero returns nil for a zero value, to keep it out of the object.
func UnlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
