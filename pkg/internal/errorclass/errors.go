// Package errorclass gives an error a class where it arises, and translates that into Gardener's and MCM's codes.
package errorclass

import (
	"errors"
	"fmt"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
)

// Class says what kind of fault an error is. It is set where the error arises, and translated at the edge.
type Class int

const (
	// Unclassified errors come from elsewhere than the provider cluster or a user's input.
	Unclassified Class = iota
	// InvalidInput needs a change to a manifest.
	InvalidInput
	// Unauthenticated means that the provider cluster does not accept the credentials.
	Unauthenticated
	// Unauthorized means that the credentials lack a permission.
	Unauthorized
	// NameClash means that somebody else's object has a name that we need.
	NameClash
	// MissingDependency means that something must be installed or created in the provider cluster first.
	MissingDependency
	// QuotaExceeded means that a ResourceQuota refuses an object.
	QuotaExceeded
	// NoCapacity means that no host or address is free.
	NoCapacity
	// Transient faults, and work that is not finished, need only another try.
	Transient
	// HostLost means that a VM cannot finish stopping, as its host does not answer.
	HostLost
)

var translations = []struct {
	class    Class
	gardener gardencorev1beta1.ErrorCode
	machine  codes.Code
}{
	{InvalidInput, gardencorev1beta1.ErrorConfigurationProblem, codes.InvalidArgument},
	{Unauthenticated, gardencorev1beta1.ErrorInfraUnauthenticated, codes.Unauthenticated},
	{Unauthorized, gardencorev1beta1.ErrorInfraUnauthorized, codes.PermissionDenied},
	{NameClash, gardencorev1beta1.ErrorInfraDependencies, codes.AlreadyExists},
	{MissingDependency, gardencorev1beta1.ErrorInfraDependencies, codes.FailedPrecondition},
	// First of the two with this machine code, so that Gardener keeps retrying for a Machine that lacks room.
	{NoCapacity, gardencorev1beta1.ErrorInfraResourcesDepleted, codes.ResourceExhausted},
	{QuotaExceeded, gardencorev1beta1.ErrorInfraQuotaExceeded, codes.ResourceExhausted},
	{Transient, gardencorev1beta1.ErrorRetryableInfraDependencies, codes.Unavailable},
	// Gardener retries at this code, and lets the owner force the deletion.
	{HostLost, gardencorev1beta1.ErrorCleanupClusterResources, codes.Unavailable},
}

// GardenerCodes returns the class's codes for an extension resource's status.
func (c Class) GardenerCodes() []gardencorev1beta1.ErrorCode {
	for _, translation := range translations {
		if translation.class == c {
			return []gardencorev1beta1.ErrorCode{translation.gardener}
		}
	}
	return nil
}

// MachineCode returns the class's code for machine-controller-manager.
func (c Class) MachineCode() codes.Code {
	for _, translation := range translations {
		if translation.class == c {
			return translation.machine
		}
	}
	return codes.Unknown
}

// OfMachineCode returns the class of the error code in a Machine's last operation.
func OfMachineCode(code string) Class {
	for _, translation := range translations {
		if translation.machine.String() == code {
			return translation.class
		}
	}
	return Unclassified
}

type classifiedError struct {
	error
	class Class
	// whole is set for a message that is bounded already, and must not lose a part.
	whole bool
}

// Error is bounded, as it may quote a stranger's server.
func (e classifiedError) Error() string {
	if e.whole {
		return e.error.Error()
	}
	return bounded.Text(e.error.Error(), bounded.MaxMessageBytes)
}

func (e classifiedError) Unwrap() error { return e.error }

// Errorf is fmt.Errorf with a class. The message should name the object, the cause and the remedy.
func Errorf(class Class, format string, args ...any) error {
	return classifiedError{error: fmt.Errorf(format, args...), class: class}
}

// Invalid turns findings into one InvalidInput error; none give nil.
func Invalid(errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return classifiedError{error: Shorten(errs).ToAggregate(), class: InvalidInput, whole: true}
}

// maxFindings keeps the findings about one object readable. Joining them also takes quadratic time.
const maxFindings = 100

// Shorten bounds the number of findings, and the length of each.
func Shorten(errs field.ErrorList) field.ErrorList {
	const limit = 512
	var short field.ErrorList
	for _, err := range errs[:min(len(errs), maxFindings)] {
		one := *err
		one.Field, one.Detail = bounded.Text(one.Field, limit), bounded.Text(one.Detail, 2*limit)
		if value := fmt.Sprint(one.BadValue); len(value) > limit {
			one.BadValue = bounded.Text(value, limit)
		}
		short = append(short, &one)
	}
	if more := len(errs) - maxFindings; more > 0 {
		short = append(short, &field.Error{
			Type: field.ErrorTypeInvalid, Field: bounded.Text(errs[maxFindings].Field, limit), BadValue: field.OmitValueType{},
			Detail: fmt.Sprintf("this is the first of %d more findings; correct the others first", more),
		})
	}
	return short
}

// Of returns the outermost class in an error's chain.
func Of(err error) Class {
	classified, _ := errors.AsType[classifiedError](err)
	return classified.class
}

// IsQuotaRefusal recognises the ResourceQuota admission plugin. Only its text tells it from other refusals,
// and only its text is passed on by KubeVirt.
func IsQuotaRefusal(message string) bool {
	return strings.Contains(message, "exceeded quota")
}
