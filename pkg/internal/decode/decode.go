// Package decode reads JSON into API types, and names the field when that fails.
package decode

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
)

// MaxConfigBytes is above what etcd stores by default, so only a file can reach it.
const MaxConfigBytes = 2 << 20

// UnknownField is the detail of a finding about a field that its type lacks.
const UnknownField = "unknown field; check its spelling, case and indentation"

// maxConfigEntries bounds a config's fields and list entries together. A profile with 5,000 images has half as many.
const maxConfigEntries = 50_000

type config[T any] interface {
	*T
	runtime.Object
}

// Config decodes new input strictly. An absent or empty config gives the zero value. The result is never nil:
// beside errors it holds whatever could be read.
func Config[T any, P config[T]](raw *runtime.RawExtension, path *field.Path) (*T, field.ErrorList) {
	into := new(T)
	if raw == nil || len(raw.Raw) == 0 {
		return into, nil
	}
	if len(raw.Raw) > MaxConfigBytes {
		return into, field.ErrorList{field.TooLong(path, "", MaxConfigBytes)}
	}
	if _, shape, _ := bounded.ScanJSON(raw.Raw); shape.Entries > maxConfigEntries {
		return into, field.ErrorList{field.TooMany(path, shape.Entries, maxConfigEntries)}
	}
	errs := strict(raw.Raw, into, path, bounded.MaxAmount)
	if reflect.ValueOf(into).Elem().IsZero() {
		return into, errs
	}

	var header metav1.TypeMeta
	if kjson.UnmarshalCaseSensitivePreserveInts(raw.Raw, &header) != nil {
		return into, errs
	}
	if header.APIVersion != v1alpha1.APIVersion {
		errs = append(errs, field.NotSupported(path.Child("apiVersion"), header.APIVersion, []string{v1alpha1.APIVersion}))
	}
	if kind := reflect.TypeFor[T]().Name(); header.Kind != kind {
		errs = append(errs, field.NotSupported(path.Child("kind"), header.Kind, []string{kind}))
	}
	return into, errs
}

// Stored decodes what an API server holds already, and ignores fields that this version does not know.
func Stored[T any, P config[T]](raw *runtime.RawExtension) (*T, error) {
	into := new(T)
	if raw == nil || len(raw.Raw) == 0 {
		return into, nil
	}
	data, _, err := bounded.ScanJSON(raw.Raw)
	if err == nil {
		err = kjson.UnmarshalCaseSensitivePreserveInts(data, into)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the stored %s: %w", reflect.TypeFor[T]().Name(), err)
	}
	return into, nil
}

// Strict decodes JSON, and reports every field that is unknown, repeated or of the wrong type.
// It skips a value of the wrong type, so that one fault does not hide the others.
func Strict[T any](data []byte, into *T, path *field.Path) field.ErrorList {
	return strict(data, into, path, bounded.MaxComputable)
}

// unmarshal leaves no quantity above maxAmount in into.
func unmarshal[T any](data []byte, into *T, maxAmount float64) (strictErrs []error, err error) {
	if data, _, err = bounded.ScanJSON(data); err == nil {
		strictErrs, err = kjson.UnmarshalStrict(data, into)
	}
	if err = cmp.Or(err, bounded.Quantities(into, maxAmount)); err != nil {
		*into = *new(T)
	}
	return strictErrs, err
}

func strict[T any](data []byte, into *T, path *field.Path, maxAmount float64) field.ErrorList {
	var errs field.ErrorList
	strictErrs, err := unmarshal(data, into, maxAmount)
	if err != nil {
		if data, errs = dropTypeErrors[T](data, path, maxAmount); len(errs) == 0 { // a repeated field hides the bad value
			errs = field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
		}
		if data == nil {
			return errs
		}
		if strictErrs, err = unmarshal(data, into, maxAmount); err != nil {
			return append(errs, field.Invalid(path, field.OmitValueType{}, err.Error()))
		}
	}
	for _, strictErr := range strictErrs {
		at, detail := path, strictErr.Error()
		if fieldErr, ok := errors.AsType[kjson.FieldError](strictErr); ok {
			at = path.Child(fieldErr.FieldPath())
			detail, _, _ = strings.Cut(detail, ` "`)
		}
		if detail == "unknown field" {
			detail = UnknownField
		}
		errs = append(errs, field.Forbidden(at, detail))
	}
	return errs
}
