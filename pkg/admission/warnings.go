package admission

import (
	"context"

	"k8s.io/apimachinery/pkg/util/validation/field"
	ctrladmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

type warningsKey struct{}

// withWarnings lets a validator add warnings to its answer, for which the extension library has no place.
func withWarnings(next ctrladmission.Handler) ctrladmission.HandlerFunc {
	return func(ctx context.Context, request ctrladmission.Request) ctrladmission.Response {
		var warnings []string
		response := next.Handle(context.WithValue(ctx, warningsKey{}, &warnings), request)
		return response.WithWarnings(warnings...)
	}
}

func warn(ctx context.Context, findings field.ErrorList) {
	if warnings, collects := ctx.Value(warningsKey{}).(*[]string); collects {
		for _, finding := range errorclass.Shorten(findings) {
			*warnings = append(*warnings, finding.Field+": "+finding.Detail)
		}
	}
}
