package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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
	// LostDataVolumes go with a node that is replaced.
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

// drain is the provider cluster without the hosts that are to be drained.
type drain struct {
	remaining []*capacity.Host
	// placed holds the remaining hosts that have a VM of each pool.
	placed map[poolKey][]*capacity.Host
	// marks holds the labels of each migrating pool's Lease.
	marks map[poolKey]map[string]string
}

// PlanDrain says what draining all of these hosts does to the nodes on them.
func PlanDrain(ctx context.Context, api *providercluster.Client, hosts []string, now time.Time) ([]Evacuation, error) {
	d := &drain{placed: map[poolKey][]*capacity.Host{}, marks: map[poolKey]map[string]string{}}
	unknown, byName := sets.New(hosts...), map[string]*capacity.Host{}
	if err := providercluster.Each(ctx, api, &corev1.NodeList{}, client.ListOptions{}, func(node *corev1.Node) {
		if unknown.Has(node.Name) {
			unknown.Delete(node.Name)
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
						d.placed[poolOf(pod)] = append(d.placed[poolOf(pod)], host)
					}
				}
			})
	})
	lists.Go(func() error {
		return providercluster.Each(listing, api, &coordinationv1.LeaseList{}, providercluster.Owned("", naming.LabelMigratingPool),
			func(mark *coordinationv1.Lease) {
				d.marks[poolKey{identityOf(mark), mark.Labels[naming.LabelMigratingPool]}] = mark.Labels
			})
	})
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	plan := []Evacuation{}
	for _, instance := range leaving {
		plan = append(plan, d.evacuate(instance, now))
	}
	slices.SortStableFunc(plan, func(a, b Evacuation) int { return cmp.Or(cmp.Compare(a.Host, b.Host), a.compare(b.Identity)) })
	return plan, nil
}

func (d *drain) evacuate(instance *kubevirtv1.VirtualMachineInstance, now time.Time) Evacuation {
	pool, policy := poolOf(instance), v1alpha1.Replace
	mark, isMarked := d.marks[pool]
	if isMarked {
		policy = v1alpha1.Migrate
	}
	decision, obstacle := evacuation.Decide(policy, instance, nil, now), d.place(instance)
	switch {
	case decision.Action == evacuation.Replace:
	case mark[naming.LabelNotGranted] != "":
		decision = evacuation.Decision{Action: evacuation.Replace, Reason: "its shoot's credentials may not migrate VMs"}
	case obstacle != "":
		decision = evacuation.Decision{Action: evacuation.Replace, Reason: "its migration finds no host, and is given up"}
	default: // it may also wait for a migration that is under way
		decision.Action = evacuation.Migrate
	}
	planned := Evacuation{
		Identity: pool.Identity, Pool: pool.pool, Name: instance.Name, Host: instance.Status.NodeName,
		Action: decision.Action, Reason: decision.Reason, HasRoom: obstacle == "", Obstacle: obstacle,
	}
	for _, volume := range instance.Spec.Volumes {
		// The hot-plugged ones are the shoot's persistent volumes, which move to another node.
		if disk := volume.DataVolume; disk != nil && !disk.Hotpluggable && volume.Name != naming.RootDisk &&
			decision.Action == evacuation.Replace {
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
		for _, host := range d.placed[pool] {
			taken.Insert(host.Labels[term.TopologyKey])
		}
		candidates = slices.DeleteFunc(candidates, func(host *capacity.Host) bool {
			return taken.Has(host.Labels[term.TopologyKey])
		})
	}
	obstacle = "its pool's required spread leaves no host"
	for _, host := range candidates {
		placed, scarce := capacity.Place([]*capacity.Host{host}, capacity.Demand(&instance.Spec), 1)
		if placed == 1 {
			d.placed[pool] = append(d.placed[pool], host)
			return ""
		}
		obstacle = "no host has enough free " + string(scarce)
	}
	return obstacle
}
