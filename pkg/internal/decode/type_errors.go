package decode

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
)

// maxTypeErrors bounds the report, and the work, for a document that is wrong all over.
const maxTypeErrors = 50

// dropTypeErrors finds the values that T cannot hold, and returns the document without them; nil if nothing remains.
// The JSON decoder stops at the first, and for types such as quantities does not say where it was.
func dropTypeErrors[T any](data []byte, path *field.Path, maxAmount float64) ([]byte, field.ErrorList) {
	var document any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &document); err != nil {
		return nil, field.ErrorList{field.Invalid(path, field.OmitValueType{}, "not JSON: "+err.Error())}
	}
	search := typeErrorSearch{budget: 16*len(data) + 64<<10}
	search.decode = func(document any) error {
		data, err := json.Marshal(document)
		if err != nil {
			return err
		}
		const costOfAnyDecoding = 128
		search.budget -= costOfAnyDecoding + len(data)
		_, err = unmarshal(data, new(T), maxAmount)
		return err
	}
	rest := search.clean(document, path, func(value any) any { return value })
	if rest == nil || len(search.errs) >= maxTypeErrors || search.budget < 0 { // what it has not looked at is missing
		return nil, search.errs
	}
	data, err := json.Marshal(rest)
	if err != nil {
		return nil, append(search.errs, field.InternalError(path, err))
	}
	return data, search.errs
}

type typeErrorSearch struct {
	decode func(document any) error
	errs   field.ErrorList
	// budget is how many bytes may still be decoded, so that the search takes time in step with the document's size.
	budget int
}

// clean returns value with each part of the wrong type set to null. alone puts a value into an otherwise empty document, at path.
func (s *typeErrorSearch) clean(value any, path *field.Path, alone func(any) any) any {
	if len(s.errs) >= maxTypeErrors || s.budget < 0 {
		return nil
	}
	err := s.decode(alone(value))
	if err == nil {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		if s.decode(alone(map[string]any{})) == nil {
			for _, key := range slices.Sorted(maps.Keys(value)) {
				value[key] = s.clean(value[key], path.Child(key), func(child any) any {
					return alone(map[string]any{key: child})
				})
			}
			return value
		}
	case []any:
		if s.decode(alone([]any{})) == nil {
			for i := range value {
				value[i] = s.clean(value[i], path.Index(i), func(child any) any { return alone([]any{child}) })
			}
			return value
		}
	}
	s.errs = append(s.errs, field.TypeInvalid(path, field.OmitValueType{}, explain(value, err)))
	return nil
}

// explain leaves the value out, as it may be a credential.
func explain(value any, err error) string {
	if text, ok := value.(string); ok && errors.Is(err, resource.ErrFormatWrong) {
		_, cause := bounded.ParseQuantity(text)
		return cmp.Or(cause, err).Error()
	}
	typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err.Error()
	}
	switch kind := typeErr.Type.Kind(); {
	case kind == reflect.String:
		switch value.(type) {
		case int64, float64:
			return "must be text, but is an unquoted number; put it in quotes"
		case bool:
			return "must be text, but reads as true or false; put it in quotes"
		}
		return "must be text"
	case kind == reflect.Bool:
		return "must be true or false, without quotes"
	case kind == reflect.Slice:
		return "must be a list"
	case kind == reflect.Struct, kind == reflect.Map:
		return "must be an object with named fields"
	case kind >= reflect.Int && kind <= reflect.Uint64:
		return fmt.Sprintf("must be a whole number that fits %s, without quotes", kind)
	}
	return err.Error()
}
