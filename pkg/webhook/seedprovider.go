package webhook

import (
	"cmp"
	"context"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	gardencontext "github.com/gardener/gardener/extensions/pkg/webhook/context"
	"github.com/gardener/gardener/extensions/pkg/webhook/controlplane"
	"github.com/gardener/gardener/extensions/pkg/webhook/controlplane/genericmutator"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	configv1alpha1 "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/config/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// SeedProvider returns the webhook for the control planes in a seed that itself runs on KubeVirt.
func SeedProvider(mgr manager.Manager, storage configv1alpha1.ETCDStorage) (*extensionswebhook.Webhook, error) {
	return controlplane.New(mgr, controlplane.Args{
		Kind:     controlplane.KindSeed,
		Provider: naming.Type,
		Types:    []extensionswebhook.Type{{Obj: &druidv1alpha1.Etcd{}}},
		Mutator:  genericmutator.NewMutator(mgr, &seedEnsurer{storage: storage}, nil, nil, nil, mgr.GetLogger()),
	})
}

type seedEnsurer struct {
	genericmutator.NoopEnsurer
	storage configv1alpha1.ETCDStorage
}

// EnsureETCD configures the volume of a new etcd-main. An existing one keeps its own, which cannot be changed.
func (e *seedEnsurer) EnsureETCD(_ context.Context, _ gardencontext.GardenContext, etcd, old *druidv1alpha1.Etcd) error {
	switch {
	case etcd.Name != v1beta1constants.ETCDMain:
	case old != nil:
		etcd.Spec.StorageClass, etcd.Spec.StorageCapacity = old.Spec.StorageClass, old.Spec.StorageCapacity
	default:
		etcd.Spec.StorageClass = cmp.Or(e.storage.ClassName, etcd.Spec.StorageClass)
		etcd.Spec.StorageCapacity = cmp.Or(e.storage.Capacity, etcd.Spec.StorageCapacity)
	}
	return nil
}
