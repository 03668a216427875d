package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/evacuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
)

// Evacuation is what a drain does to one node.
type Evacuation struct {
	Identity
	Pool   string            `json:"pool"`
	Name   string            `json:"name"`
	Host   string            `json:"host"`
	Action evacuation.Action `json:"action"`
	Reason string            `json:"reason"`
	// LostDataVolumes go with a node that is replaced, also after a wait.
	LostDataVolumes []string `json:"lostDataVolumes,omitempty"`
	// HasRoom says that another host can take the VM or its successor. Obstacle says why not.
	HasRoom  bool   `json:"hasRoom"`
	Obstacle string `json:"obstacle,omitempty"`
}

type poolKey struct {
	Identity
	pool string
}

func poolOf(object metav1.Object) poolKey {
	return poolKey{identityOf(object), object.GetLabels()[naming.LabelPool]}
}

// drain is the provider cluster while the hosts are drained.
type drain struct {
	remaining []*capacity.Host
	// drained holds the labels of the other hosts.
	drained map[string]map[string]string
	// placed holds the labels of the host of each VM, by pool and name. A VM on a drained host is among them until it has left.
	placed map[poolKey]map[string]map[string]string
	marks  map[poolKey]*coordinationv1.Lease
	// spared counts the nodes of a pool's zone that have gone without a successor.
	spared map[zoneKey]int
}

type zoneKey struct {
	poolKey
	zone string
}

func (d *drain) setHost(vm metav1.Object, hostLabels map[string]string) {
	if d.placed[poolOf(vm)] == nil {
		d.placed[poolOf(vm)] = map[string]map[string]string{}
	}
	d.placed[poolOf(vm)][vm.GetLabels()[naming.LabelMachine]] = hostLabels
}

// PlanDrain says what draining all of these hosts does to the nodes on them.
func PlanDrain(ctx context.Context, api *providercluster.Client, hosts []string, now time.Time) ([]Evacuation, error) {
	d := &drain{
		drained: map[string]map[string]string{}, placed: map[poolKey]map[string]map[string]string{},
		marks: map[poolKey]*coordinationv1.Lease{}, spared: map[zoneKey]int{},
	}
	unknown, byName := sets.New(hosts...), map[string]*capacity.Host{}
	if err := providercluster.Each(ctx, api, &corev1.NodeList{}, client.ListOptions{}, func(node *corev1.Node) {
		if unknown.Has(node.Name) {
			unknown.Delete(node.Name)
			d.drained[node.Name] = node.Labels
		} else {
			byName[node.Name] = capacity.NewHost(node)
			d.remaining = append(d.remaining, byName[node.Name])
		}
	}); err != nil {
		return nil, err
	}
	if len(unknown) > 0 {
		return nil, fmt.Errorf("the provider cluster has no host %s", strings.Join(sets.List(unknown), ", "))
	}
	onHosts := providercluster.Owned("", naming.LabelPool)
	ofHosts, err := labels.NewRequirement(kubevirtv1.NodeNameLabel, selection.In, hosts)
	if err != nil {
		return nil, fmt.Errorf("KubeVirt cannot run VMs on a host of such a name: %w", err)
	}
	onHosts.LabelSelector = onHosts.LabelSelector.Add(*ofHosts)
	var leaving []*kubevirtv1.VirtualMachineInstance
	lists, listing := errgroup.WithContext(ctx)
	lists.Go(func() error {
		return providercluster.Each(listing, api, &kubevirtv1.VirtualMachineInstanceList{}, providercluster.Recent(onHosts),
			func(instance *kubevirtv1.VirtualMachineInstance) {
				if instance.DeletionTimestamp == nil && !instance.IsFinal() {
					leaving = append(leaving, instance)
				}
			})
	})
	lists.Go(func() error {
		return providercluster.Each(listing, api, &corev1.PodList{}, client.ListOptions{FieldSelector: capacity.UnfinishedPods()},
			func(pod *corev1.Pod) {
				if host := byName[pod.Spec.NodeName]; host != nil {
					host.Reserve(pod)
					if pod.Labels[kubevirtv1.AppLabel] == naming.AppLauncher {
						d.setHost(pod, host.Labels)
					}
				}
			})
	})
	lists.Go(func() error {
		return providercluster.Each(listing, api, &coordinationv1.LeaseList{}, providercluster.Marks(""),
			func(mark *coordinationv1.Lease) {
				d.marks[poolKey{identityOf(mark), desiredpool.MarkedPool(mark)}] = mark
			})
	})
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	for _, instance := range leaving {
		d.setHost(instance, d.drained[instance.Status.NodeName])
	}
	plan := []Evacuation{}
	for _, instance := range leaving {
		plan = append(plan, d.evacuate(instance, now))
	}
	slices.SortStableFunc(plan, func(a, b Evacuation) int { return cmp.Or(cmp.Compare(a.Host, b.Host), a.compare(b.Identity)) })
	return plan, nil
}

// movableNetworks returns those of an instance's networks on which its pool's mark says that addresses move. A mark without
// that list is from v0.2.0-dev, which made one only if all do.
func movableNetworks(mark *coordinationv1.Lease, instance *kubevirtv1.VirtualMachineInstance) (networks []v1alpha1.NetworkStatus) {
	names, isListed := mark.Annotations[naming.AnnotationMovableNetworks]
	for _, network := range instance.Spec.Networks {
		if network.Multus != nil && (!isListed || slices.Contains(strings.Split(names, ","), network.Multus.NetworkName)) {
			networks = append(networks, v1alpha1.NetworkStatus{Name: network.Multus.NetworkName, AddressesMove: true})
		}
	}
	return networks
}

// decide is the driver's first decision, as far as the pool's mark tells.
func decide(instance *kubevirtv1.VirtualMachineInstance, mark *coordinationv1.Lease, now time.Time) evacuation.Decision {
	ofClass := v1alpha1.Replace
	if mark.Labels[naming.LabelMigratingPool] != "" {
		ofClass = v1alpha1.Auto
	}
	decision := evacuation.Decide(evacuation.PolicyFor(ofClass, instance, movableNetworks(mark, instance)), instance, nil, now)
	switch {
	case decision.Action == evacuation.Replace:
	case mark.Labels[naming.LabelNotGranted] != "":
		return evacuation.Decision{Action: evacuation.Replace, Reason: "its shoot's credentials may not migrate VMs"}
	default: // it may also wait for a migration that is under way
		decision.Action = evacuation.Migrate
	}
	return decision
}

func (d *drain) evacuate(instance *kubevirtv1.VirtualMachineInstance, now time.Time) Evacuation {
	pool := poolOf(instance)
	mark := cmp.Or(d.marks[pool], &coordinationv1.Lease{})
	zone := zoneKey{pool, cmp.Or(d.drained[instance.Status.NodeName][corev1.LabelTopologyZone], naming.Unlabelled)}
	spare, _ := labels.ConvertSelectorToLabelsMap(mark.Annotations[naming.AnnotationSpareNodes]) // or else none
	canSpare, _ := strconv.Atoi(spare[zone.zone])

	// A migration's target and a successor both start while the VM is still where it was.
	decision, obstacle := decide(instance, mark, now), d.place(instance)
	loses := decision.Action == evacuation.Replace
	switch {
	case obstacle == "":
	case d.spared[zone] >= canSpare:
		decision = evacuation.Decision{Action: evacuation.Wait, Reason: "its pool cannot spare it before another VM runs"}
	default:
		if decision.Action == evacuation.Migrate {
			decision, loses = evacuation.Decision{Action: evacuation.Replace, Reason: "its migration finds no host, and is given up"}, true
		}
		d.setHost(instance, nil)
		if obstacle = d.place(instance); obstacle != "" {
			d.spared[zone]++
		}
	}
	planned := Evacuation{
		Identity: pool.Identity, Pool: pool.pool, Name: instance.Name, Host: instance.Status.NodeName,
		Action: decision.Action, Reason: decision.Reason, HasRoom: obstacle == "", Obstacle: obstacle,
	}
	for _, volume := range instance.Spec.Volumes {
		// The hot-plugged ones are the shoot's persistent volumes, which move to another node.
		if disk := volume.DataVolume; disk != nil && !disk.Hotpluggable && volume.Name != naming.RootDisk && loses {
			planned.LostDataVolumes = append(planned.LostDataVolumes, volume.Name)
		}
	}
	return planned
}

// place takes room for an instance on a remaining host, or says why there is none.
func (d *drain) place(instance *kubevirtv1.VirtualMachineInstance) (obstacle string) {
	candidates, unmet := capacity.Suitable(d.remaining, &instance.Spec)
	if unmet != "" {
		return "no host is left that " + unmet
	}
	pool := poolOf(instance)
	apart := ptr.Deref(ptr.Deref(instance.Spec.Affinity, corev1.Affinity{}).PodAntiAffinity, corev1.PodAntiAffinity{})
	for _, term := range apart.RequiredDuringSchedulingIgnoredDuringExecution {
		taken := sets.New[string]()
		for _, hostLabels := range d.placed[pool] {
			taken.Insert(hostLabels[term.TopologyKey])
		}
		candidates = slices.DeleteFunc(candidates, func(host *capacity.Host) bool {
			return taken.Has(host.Labels[term.TopologyKey])
		})
	}
	obstacle = "its pool's required spread leaves no host"
	for _, host := range candidates {
		placed, scarce := capacity.Place([]*capacity.Host{host}, capacity.Demand(&instance.Spec), 1)
		if placed == 1 {
			d.setHost(instance, host.Labels)
			return ""
		}
		obstacle = "no host has enough free " + string(scarce)
	}
	return obstacle
}
