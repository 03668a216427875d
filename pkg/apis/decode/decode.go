// Package decode reads JSON into API types, and names the field when that fails.
package decode

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// MaxConfigBytes is above what etcd stores by default, so only a file can reach it.
const MaxConfigBytes = 2 << 20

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
	errs := Strict(raw.Raw, into, path)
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
	if err := kjson.UnmarshalCaseSensitivePreserveInts(raw.Raw, into); err != nil {
		return nil, fmt.Errorf("cannot read the stored %s: %w", reflect.TypeFor[T]().Name(), err)
	}
	return into, nil
}

// Strict decodes JSON, and reports every field that is unknown, repeated or of the wrong type.
// It skips a value of the wrong type, so that one fault does not hide the others.
func Strict[T any](data []byte, into *T, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	strictErrs, err := kjson.UnmarshalStrict(data, into)
	if err != nil {
		if data, errs = dropTypeErrors[T](data, path); data == nil {
			return errs
		}
		*into = *new(T)
		if strictErrs, err = kjson.UnmarshalStrict(data, into); err != nil {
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
			detail += "; check its spelling, case and indentation"
		}
		errs = append(errs, field.Forbidden(at, detail))
	}
	return errs
}
