package machinedriver

import (
	"context"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// preferHostsOfVolumes draws a new VM to the hosts that hold volumes of the shoot, and would otherwise have none of its nodes.
func (d *Driver) preferHostsOfVolumes(
	ctx context.Context, scope *providercluster.Scope, machine *machinev1alpha1.Machine, spec *kubevirtv1.VirtualMachineInstanceSpec,
) error {
	volumes, err := scope.Volumes(ctx, providercluster.Disks)
	hosts := sets.New[string]()
	for _, volume := range volumes {
		if record := providercluster.RecordOf(&volume); !record.Released {
			hosts.Insert(record.Place(naming.LabelHost))
		}
	}
	if hosts.Delete("").Len() == 0 {
		return err
	}
	// The labels say enough, and a whole instance is many times as large.
	instances := &metav1.PartialObjectMetadataList{}
	instances.SetGroupVersionKind(kubevirtv1.GroupVersion.WithKind("VirtualMachineInstanceList"))
	if err := scope.List(ctx, instances, map[string]string{naming.LabelCCMRole: naming.CCMRoleWorker}); err != nil {
		return err
	}
	leaving := map[string][]string{}
	for _, instance := range instances.Items {
		host := naming.Name(instance.Labels[kubevirtv1.NodeNameLabel])
		if hosts.Has(host) && (instance.DeletionTimestamp != nil || d.givesWay(ctx, instance.Name, machine)) {
			leaving[host] = append(leaving[host], instance.Name)
		} else {
			hosts.Delete(host)
		}
	}
	var beside []string
	for _, host := range sets.List(hosts) {
		beside = append(beside, leaving[host]...)
	}
	desiredmachine.PreferHosts(spec, sets.List(hosts), beside)
	return nil
}

// givesWay reports whether a node is being deleted, or goes in the rollout that brings the new Machine.
func (d *Driver) givesWay(ctx context.Context, node string, to *machinev1alpha1.Machine) bool {
	mgr := d.controllers.Load()
	if mgr == nil {
		return false
	}
	machine, _ := mgr.Machine(ctx, node) // one that cannot be read stays
	return machine != nil && (machine.DeletionTimestamp != nil || drivermanager.Supersedes(to, machine))
}
