package providercluster

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

type reasonKey struct{}

// WithReason returns a context whose changes to the provider cluster are logged with this reason.
func WithReason(ctx context.Context, reason string) context.Context {
	return context.WithValue(ctx, reasonKey{}, reason)
}

// logChange names the object and never shows its content, which may be a secret.
func (s *Scope) logChange(ctx context.Context, message string, object client.Object) {
	reason, _ := ctx.Value(reasonKey{}).(string)
	logf.FromContext(ctx).Info(message+" in the provider cluster",
		"shoot", s.Owner.TechnicalID, "object",
		kindOf(object).Kind+" "+client.ObjectKeyFromObject(object).String(), "reason", reason)
}
