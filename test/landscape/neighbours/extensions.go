package neighbours

import (
	"context"
	"errors"
	"net/netip"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/controller/backupbucket"
	"github.com/gardener/gardener/extensions/pkg/controller/backupentry"
	"github.com/gardener/gardener/extensions/pkg/controller/backupentry/genericactuator"
	"github.com/gardener/gardener/extensions/pkg/controller/dnsrecord"
	"github.com/gardener/gardener/extensions/pkg/controller/network"
	"github.com/gardener/gardener/extensions/pkg/controller/operatingsystemconfig"
	extensionspredicate "github.com/gardener/gardener/extensions/pkg/predicate"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// addExtensions runs the extension library's own reconcilers, for resources of any type.
func (n neighbours) addExtensions() (err error) {
	mgr := n.seed.Manager
	for kind, reconciler := range map[client.Object]reconcile.Reconciler{
		&extensionsv1alpha1.DNSRecord{}:             dnsrecord.NewReconciler(mgr, records{network: n.seed.Network}),
		&extensionsv1alpha1.Network{}:               network.NewReconciler(mgr, networking{client: mgr.GetClient()}),
		&extensionsv1alpha1.OperatingSystemConfig{}: operatingsystemconfig.NewReconciler(mgr, operatingSystem{n}),
		&extensionsv1alpha1.BackupBucket{}:          backupbucket.NewReconciler(mgr, buckets{}),
		&extensionsv1alpha1.BackupEntry{}:           backupentry.NewReconciler(mgr, genericactuator.NewActuator(mgr, entries{})),
	} {
		err = errors.Join(err, builder.ControllerManagedBy(mgr).
			For(kind, builder.WithPredicates(extensionspredicate.DefaultControllerPredicates(false)...)).Complete(reconciler))
	}
	return err
}

type cluster = extensionscontroller.Cluster

// idle is an actuator that has nothing to do.
type idle[T any] struct{}

func (idle[T]) Reconcile(context.Context, logr.Logger, T, *cluster) error   { return nil }
func (idle[T]) Restore(context.Context, logr.Logger, T, *cluster) error     { return nil }
func (idle[T]) Migrate(context.Context, logr.Logger, T, *cluster) error     { return nil }
func (idle[T]) Delete(context.Context, logr.Logger, T, *cluster) error      { return nil }
func (idle[T]) ForceDelete(context.Context, logr.Logger, T, *cluster) error { return nil }

// networking reports its IP families as Calico's extension does. By those, gardenlet follows a migration to dual-stack.
type networking struct {
	idle[*extensionsv1alpha1.Network]
	client client.Client
}

func (n networking) Reconcile(ctx context.Context, _ logr.Logger, network *extensionsv1alpha1.Network, shoot *cluster) error {
	patch := client.MergeFrom(network.DeepCopy())
	network.Status.IPFamilies = network.Spec.IPFamilies
	if nodes := v1beta1helper.GetCondition(shoot.Shoot.Status.Constraints, gardencorev1beta1.ShootDualStackNodesMigrationReady); nodes != nil &&
		nodes.Status != gardencorev1beta1.ConditionTrue {
		network.Status.IPFamilies = network.Spec.IPFamilies[:1]
	}
	return n.client.Status().Patch(ctx, network, patch)
}

type records struct {
	idle[*extensionsv1alpha1.DNSRecord]
	network *seedcluster.Network
}

func (r records) Reconcile(_ context.Context, _ logr.Logger, record *extensionsv1alpha1.DNSRecord, _ *cluster) error {
	address, err := netip.ParseAddr(record.Spec.Values[0])
	if err == nil {
		r.network.SetRecord(record.Spec.Name, address)
	}
	return err
}

func (r records) Restore(ctx context.Context, log logr.Logger, record *extensionsv1alpha1.DNSRecord, _ *cluster) error {
	return r.Reconcile(ctx, log, record, nil)
}

func (r records) Delete(_ context.Context, _ logr.Logger, record *extensionsv1alpha1.DNSRecord, _ *cluster) error {
	r.network.DeleteRecord(record.Spec.Name)
	return nil
}

// buckets and entries store nothing: all seeds share etcd's directories.
type (
	buckets struct{}
	entries struct{}
)

func (buckets) Reconcile(context.Context, logr.Logger, *extensionsv1alpha1.BackupBucket) error {
	return nil
}
func (buckets) Delete(context.Context, logr.Logger, *extensionsv1alpha1.BackupBucket) error {
	return nil
}
func (entries) Delete(context.Context, logr.Logger, *extensionsv1alpha1.BackupEntry) error {
	return nil
}

func (entries) GetETCDSecretData(
	_ context.Context, _ logr.Logger, _ *extensionsv1alpha1.BackupEntry, data map[string][]byte,
) (map[string][]byte, error) {
	return data, nil
}
