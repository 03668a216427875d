package infrastructure

import (
	"context"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// startImports lets a new shoot's images be imported while its control plane starts. The Worker waits for them, reports what
// goes wrong, and removes those that no pool needs by then.
func startImports(ctx context.Context, scope *providercluster.Scope, cluster *extensionscontroller.Cluster, profile shootpkg.Profile) {
	if shootpkg.HasComeUp(cluster.Shoot) || extensionscontroller.IsHibernationEnabled(cluster) || cluster.Shoot.DeletionTimestamp != nil {
		return
	}
	resolved, errs := validation.Resolve(cluster.Shoot, profile, scope.Namespace())
	if len(errs) > 0 {
		return
	}
	ctx = providercluster.WithReason(ctx, "a worker pool needs the image")
	for _, image := range desiredpool.CachedImages(resolved) {
		if _, err := providercluster.Ensure(ctx, scope, image, nil); err != nil {
			logf.FromContext(ctx).Info("Leaving an image's import to the Worker", "cause", err.Error())
		}
	}
}
