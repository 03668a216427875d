// Package bounded keeps what strangers write from costing more than its size: quantities, JSON, YAML and messages.
package bounded

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"reflect"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Arithmetic on a quantity writes out all of its digits, and 1e999999999 has a billion of them.
const (
	// MaxAmount is the largest quantity in a provider config or a machine type: 8Pi. Its thousandths still fit an int64.
	MaxAmount = 1 << 53
	// MaxComputable is the largest quantity that is accepted in others' fields, where a huge one may stand for no limit.
	MaxComputable = 1e100
)

// ErrOutOfRange refuses a quantity.
var ErrOutOfRange = errors.New("is a number that is out of range; a quantity must be at most 8Pi, and have a short exponent")

// slowToParse matches the start of numbers whose digits resource.ParseQuantity itself may write out.
var slowToParse = regexp.MustCompile(`^[+-]?(?:[0-9.]{100}|[0-9.]*[eE][+-]?[0-9]{4})`)

func isSlowToParse(text []byte) bool {
	// Most texts are ruled out by their first character, which spares the regular expression.
	text = bytes.TrimSpace(text)
	return len(text) > 0 && strings.IndexByte("+-.0123456789eE", text[0]) >= 0 && slowToParse.Match(text)
}

// ParseQuantity is resource.ParseQuantity for amounts up to MaxAmount.
func ParseQuantity(text string) (resource.Quantity, error) {
	if isSlowToParse([]byte(text)) {
		return resource.Quantity{}, ErrOutOfRange
	}
	amount, err := resource.ParseQuantity(text)
	if err = cmp.Or(err, Quantities(amount, MaxAmount)); err != nil {
		return resource.Quantity{}, err
	}
	return amount, nil
}

// Quantities returns ErrOutOfRange if any quantity in a decoded value is above the limit.
func Quantities(value any, limit float64) error {
	if !allWithin(reflect.ValueOf(value), limit) {
		return ErrOutOfRange
	}
	return nil
}

func allWithin(value reflect.Value, limit float64) bool {
	switch value.Kind() {
	case reflect.Pointer:
		return allWithin(value.Elem(), limit)
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[resource.Quantity]() {
			amount, _ := reflect.TypeAssert[resource.Quantity](value)
			return math.Abs(amount.AsApproximateFloat64()) <= limit // false also for the NaN of 0e999999999
		}
		for i := range value.NumField() {
			if field := value.Field(i); field.CanInterface() && !allWithin(field, limit) {
				return false
			}
		}
	case reflect.Slice, reflect.Map:
		if element := value.Type().Elem().Kind(); element == reflect.Uint8 || element == reflect.String {
			return true
		}
		for _, element := range value.Seq2() {
			if !allWithin(element, limit) {
				return false
			}
		}
	}
	return true
}
