package fleet

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// OtherVM is a VM that is no shoot's node. No driver looks after it.
type OtherVM struct {
	Context   string `json:"context,omitempty"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Host      string `json:"host,omitempty"`
	Size
	State  string `json:"state"`
	Reason string `json:"reason"`
}

// notNodes narrows a selection in turn to each way in which an object can lack a node's labels.
func notNodes(options client.ListOptions) (selections []client.ListOptions) {
	for _, label := range []string{naming.LabelPool, naming.LabelCluster, naming.LabelShootUID} {
		lacks, _ := labels.NewRequirement(label, selection.DoesNotExist, nil) // the key is valid
		narrowed := options
		narrowed.LabelSelector = options.LabelSelector.Add(*lacks)
		selections = append(selections, providercluster.Recent(narrowed))
	}
	return selections
}

func otherVM(object metav1.Object, instance *kubevirtv1.VirtualMachineInstanceSpec) OtherVM {
	vm := OtherVM{Namespace: object.GetNamespace(), Name: object.GetName(), Size: sizeOf(instance), Reason: "it is no node"}
	if object.GetLabels()[naming.LabelBastion] != "" {
		vm.Reason += ", but a bastion of " + object.GetLabels()[naming.LabelCluster]
	}
	return vm
}

// addInstances lays the selected instances that are no nodes over their VMs.
func addInstances(ctx context.Context, api *providercluster.Client, options client.ListOptions, found map[client.ObjectKey]OtherVM) (err error) {
	for _, narrowed := range notNodes(options) {
		err = errors.Join(err, providercluster.Each(ctx, api, &kubevirtv1.VirtualMachineInstanceList{}, narrowed,
			func(instance *kubevirtv1.VirtualMachineInstance) {
				vm := otherVM(instance, &instance.Spec)
				vm.Host, vm.State = instance.Status.NodeName, string(instance.Status.Phase)
				found[client.ObjectKeyFromObject(instance)] = vm
			}))
	}
	return err
}

func sortedVMs(found map[client.ObjectKey]OtherVM) []OtherVM {
	return slices.SortedFunc(maps.Values(found), func(a, b OtherVM) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
}

// OtherVMs returns those in a namespace, or with "" in all.
func OtherVMs(ctx context.Context, api *providercluster.Client, namespace string) ([]OtherVM, error) {
	found, options := map[client.ObjectKey]OtherVM{}, client.ListOptions{Namespace: namespace, LabelSelector: labels.NewSelector()}
	for _, narrowed := range notNodes(options) {
		if err := providercluster.Each(ctx, api, &kubevirtv1.VirtualMachineList{}, narrowed, func(defined *kubevirtv1.VirtualMachine) {
			vm := otherVM(defined, &cmp.Or(defined.Spec.Template, &kubevirtv1.VirtualMachineInstanceTemplateSpec{}).Spec)
			vm.State = string(cmp.Or(defined.Status.PrintableStatus, kubevirtv1.VirtualMachineStatusUnknown))
			found[client.ObjectKeyFromObject(defined)] = vm
		}); err != nil {
			return nil, err
		}
	}
	err := addInstances(ctx, api, options, found)
	return sortedVMs(found), err
}

// OtherVMsOn returns those of any namespace that run on these hosts.
func OtherVMsOn(ctx context.Context, api *providercluster.Client, hosts []string) ([]OtherVM, error) {
	onHosts, err := labels.NewRequirement(kubevirtv1.NodeNameLabel, selection.In, hosts)
	if err != nil {
		return nil, err
	}
	found := map[client.ObjectKey]OtherVM{}
	err = addInstances(ctx, api, client.ListOptions{LabelSelector: labels.NewSelector().Add(*onHosts)}, found)
	maps.DeleteFunc(found, func(_ client.ObjectKey, vm OtherVM) bool {
		return vm.State == string(kubevirtv1.Succeeded) || vm.State == string(kubevirtv1.Failed)
	})
	return sortedVMs(found), err
}
