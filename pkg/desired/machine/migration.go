package machine

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// MigrationName names the one migration that we make for a VM at a time.
func MigrationName(vmName string) string {
	return naming.Name(vmName, "evacuation")
}

// Migration returns the request to move an instance off its host. It goes with the instance at the latest.
func Migration(
	instance *kubevirtv1.VirtualMachineInstance, owner v1alpha1.Owner, deadline time.Time,
) *kubevirtv1.VirtualMachineInstanceMigration {
	migration := &kubevirtv1.VirtualMachineInstanceMigration{
		ObjectMeta: naming.ObjectMeta(MigrationName(instance.Name), instance.Namespace, owner),
		Spec:       kubevirtv1.VirtualMachineInstanceMigrationSpec{VMIName: instance.Name},
	}
	migration.Annotations = map[string]string{naming.AnnotationDeadline: deadline.UTC().Format(time.RFC3339)}
	migration.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: kubevirtv1.GroupVersion.String(), Kind: "VirtualMachineInstance",
		Name: instance.Name, UID: instance.UID, Controller: new(true),
	}}
	return migration
}
