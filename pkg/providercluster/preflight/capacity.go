package preflight

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// share is a pool's part in one zone.
type share struct {
	pool     *shootpkg.Pool
	path     *field.Path
	zone     string
	instance *kubevirtv1.VirtualMachineInstanceSpec
	// These are numbers of VMs; the peak includes the surge of a rollout.
	minimum, maximum, peak int64
}

func (s *checker) shares() []share {
	paths := maps.Collect(s.pools())
	zones, err := desiredpool.Zones(s.Resolved)
	s.err = cmp.Or(s.err, err)
	var shares []share
	for _, zone := range zones {
		deployment, name := zone.Deployment, zone.NodeTemplate.Zone
		surge, _ := intstr.GetScaledValueFromIntOrPercent(deployment.Strategy.RollingUpdate.MaxSurge,
			int(deployment.Maximum), true) // validated
		shares = append(shares, share{
			zone.Pool, paths[zone.Pool], name, s.instanceSpec(zone.Pool, name),
			int64(deployment.Minimum), int64(deployment.Maximum), int64(deployment.Maximum) + int64(surge),
		})
	}
	return shares
}

func (s *checker) checkCapacity(ctx context.Context) {
	var nodes corev1.NodeList
	seen := s.browse(ctx, "hosts", shootpkg.WorkersPath(),
		"the hosts: their zones, architectures, CPU models, page sizes, devices, free room and overlay network",
		&nodes, client.ListOptions{})
	s.checkPodNetwork(ctx, nodes.Items)
	shares := s.shares()
	s.checkQuotas(ctx, shares)
	if !seen {
		return
	}

	hosts := capacity.NewHosts(nodes.Items)
	spreads := map[*shootpkg.Pool]*spread{}
	shares = slices.DeleteFunc(shares, func(part share) bool {
		candidates, unmet := capacity.Suitable(hosts, part.instance)
		if unmet == "" {
			spreads[part.pool] = cmp.Or(spreads[part.pool], &spread{})
			s.checkSpread(part, candidates, spreads[part.pool])
		} else {
			s.report(Error, "hosts", part.path, "change the pool or its machine type, or add such a host",
				"for pool %s in zone %s, no host is left that %s", part.pool.Name, part.zone, unmet)
		}
		return unmet != ""
	})
	if s.subtractOthers(ctx, hosts) {
		s.checkRoom(hosts, shares)
	}
}

// spread adds up a pool's zones. Its VMs keep apart over all of them, and two zones may well have racks of the same name.
type spread struct {
	places  sets.Set[string]
	needed  int64
	isShort bool
}

// checkSpread refuses a required spread that a rollout would get stuck on.
func (s *checker) checkSpread(part share, hosts []*capacity.Host, total *spread) {
	placement, places := part.pool.Placement(), sets.New[string]()
	for _, h := range hosts {
		places.Insert(h.Labels[placement.TopologyKey])
	}
	needed, what := part.peak, "hosts"
	if part.pool.Config.HostMaintenance == v1alpha1.Migrate { // a VM must not move to where it is
		needed = max(needed, part.maximum+1)
	}
	if placement.TopologyKey != corev1.LabelHostname {
		what = "hosts with different " + placement.TopologyKey
	}
	if placement.Spread != v1alpha1.SpreadRequired || part.maximum == 0 {
		return
	}
	total.places, total.needed = total.places.Union(places), total.needed+needed
	where := "in zone " + part.zone
	if int64(len(places)) >= needed && !total.isShort {
		where, places, needed = "over its zones up to "+part.zone, total.places, total.needed
	}
	if int64(len(places)) < needed {
		total.isShort = true
		s.report(Error, "spread", part.path.Child("providerConfig", "placement"),
			"add hosts, lower the pool's maximum or maxSurge, or use spread: Preferred",
			"%s, pool %s needs %d %s to roll or move its VMs at its maximum, and there are %d",
			where, part.pool.Name, needed, what, len(places))
	}
}

// checkRoom places all minimums first, as one pool's growth must not hide that another cannot start.
func (s *checker) checkRoom(hosts []*capacity.Host, shares []share) {
	placed, scarce := make([]int64, len(shares)), make([]corev1.ResourceName, len(shares))
	for _, wanted := range []func(share) int64{func(part share) int64 {
		return part.minimum
	}, func(part share) int64 { return part.peak }} {
		for i, part := range shares {
			candidates, _ := capacity.Suitable(hosts, part.instance)
			var more int64
			more, scarce[i] = capacity.Place(candidates, capacity.Demand(part.instance), wanted(part)-placed[i])
			placed[i] += more
		}
	}
	for i, part := range shares {
		if severity, needed, short := shortfall(placed[i], part.minimum, part.peak); short {
			s.report(severity, "capacity", part.path, "free or add hosts, or shrink the pool",
				"in zone %s, the hosts' free %s has room for %d VMs of pool %s, too few for %s",
				part.zone, scarce[i], placed[i], part.pool.Name, needed)
		}
	}
}

// subtractOthers takes from the hosts what pods hold and what starting VMs are about to. The shoot's own VMs are left
// out, as its pools count them.
func (s *checker) subtractOthers(ctx context.Context, hosts []*capacity.Host) bool {
	var pods corev1.PodList
	var vms kubevirtv1.VirtualMachineList
	unfinished := client.ListOptions{FieldSelector: capacity.UnfinishedPods()}
	if !s.browse(ctx, "capacity", shootpkg.WorkersPath(), "the pods on the hosts, and so their free room", &pods, unfinished) ||
		!s.browse(ctx, "capacity", shootpkg.WorkersPath(),
			"the VMs that are about to take room on the hosts", &vms, client.ListOptions{}) {
		return false
	}
	byName := map[string]*capacity.Host{}
	for _, h := range hosts {
		byName[h.Name] = h
	}
	onHosts := sets.New[client.ObjectKey]()
	for i := range pods.Items {
		pod := &pods.Items[i]
		if h := byName[pod.Spec.NodeName]; h != nil && !s.isOwn(pod) {
			h.Reserve(pod)
			onHosts.Insert(client.ObjectKey{Namespace: pod.Namespace, Name: pod.Annotations[kubevirtv1.DomainAnnotation]})
		}
	}
	for i := range vms.Items {
		if vm := &vms.Items[i]; isStarting(vm) && !s.isOwn(vm) && !onHosts.Has(client.ObjectKeyFromObject(vm)) {
			instance := s.instanceOf(ctx, vm)
			candidates, _ := capacity.Suitable(hosts, instance)
			capacity.Place(candidates, capacity.Demand(instance), 1)
		}
	}
	return true
}

func isStarting(vm *kubevirtv1.VirtualMachine) bool {
	return vm.DeletionTimestamp == nil && vm.Spec.Template != nil && slices.Contains([]kubevirtv1.VirtualMachinePrintableStatus{
		"", kubevirtv1.VirtualMachineStatusProvisioning, kubevirtv1.VirtualMachineStatusWaitingForVolumeBinding,
		kubevirtv1.VirtualMachineStatusStarting, kubevirtv1.VirtualMachineStatusUnschedulable,
	}, vm.Status.PrintableStatus)
}

// instanceOf returns what an existing VM runs as. One whose instancetype cannot be read counts with what it sets itself.
func (s *checker) instanceOf(ctx context.Context, vm *kubevirtv1.VirtualMachine) *kubevirtv1.VirtualMachineInstanceSpec {
	instance := &vm.Spec.Template.Spec
	if matcher := vm.Spec.Instancetype; matcher != nil && s.err == nil {
		key, object, spec := instancetypeTarget(matcher.Kind, vm.Namespace, matcher.Name)
		if found, err := s.api.Read(ctx, key, object); s.readable(err, "capacity",
			shootpkg.WorkersPath(), "the size of VM "+client.ObjectKeyFromObject(vm).String()) && found {
			capacity.ApplyInstancetype(instance, *spec)
		}
	}
	return instance
}
