package neighbours

import (
	"context"
	"errors"
	"testing/fstest"

	gardencorev1 "github.com/gardener/gardener/pkg/apis/core/v1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const (
	// Type is the provider type of the seeds and of their DNS.
	Type = "stand-in"
	// BackupType is that of their backups. It must be one that etcd-druid knows.
	BackupType = "local"
)

// Register tells the garden of the stand-ins' extensions. Their chart installs nothing that runs.
func Register(ctx context.Context, garden *local.Cluster) error {
	chart, err := charts.Pack(fstest.MapFS{
		Type + "/Chart.yaml":            {Data: []byte("{apiVersion: v2, name: " + Type + ", version: 0.0.0}")},
		Type + "/templates/marker.yaml": {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: installed, namespace: '{{ .Release.Namespace }}'}}")},
	}, Type)
	named := metav1.ObjectMeta{Name: Type}
	registration := &gardencorev1beta1.ControllerRegistration{ObjectMeta: named}
	registration.Spec.Deployment = &gardencorev1beta1.ControllerRegistrationDeployment{
		DeploymentRefs: []gardencorev1beta1.DeploymentRef{{Name: Type}},
	}
	for _, kind := range []string{
		extensionsv1alpha1.DNSRecordResource,
		// Gardener wants these for a seed's own provider type.
		extensionsv1alpha1.InfrastructureResource, extensionsv1alpha1.ControlPlaneResource, extensionsv1alpha1.WorkerResource,
	} {
		offer(registration, kind, Type)
	}
	offer(registration, extensionsv1alpha1.BackupBucketResource, BackupType)
	offer(registration, extensionsv1alpha1.BackupEntryResource, BackupType)
	offer(registration, extensionsv1alpha1.NetworkResource, "calico")
	offer(registration, extensionsv1alpha1.NetworkResource, "cilium")
	return errors.Join(err, garden.CreateMissing(ctx,
		&gardencorev1.ControllerDeployment{ObjectMeta: named, Helm: &gardencorev1.HelmControllerDeployment{RawChart: chart}},
		registration))
}

// RegisterImages makes the stand-in the extension of a profile's operating systems.
func RegisterImages(ctx context.Context, garden client.Client, profile *gardencorev1beta1.CloudProfile) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		registration := &gardencorev1beta1.ControllerRegistration{}
		if err := garden.Get(ctx, client.ObjectKey{Name: Type}, registration); err != nil {
			return err
		}
		for _, image := range profile.Spec.MachineImages {
			offer(registration, extensionsv1alpha1.OperatingSystemConfigResource, image.Name)
		}
		return garden.Update(ctx, registration)
	})
}

func offer(registration *gardencorev1beta1.ControllerRegistration, kind, resourceType string) {
	for _, resource := range registration.Spec.Resources {
		if resource.Kind == kind && resource.Type == resourceType {
			return
		}
	}
	registration.Spec.Resources = append(registration.Spec.Resources, gardencorev1beta1.ControllerResource{Kind: kind, Type: resourceType})
}
