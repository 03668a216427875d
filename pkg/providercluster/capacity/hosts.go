package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	quota "k8s.io/apiserver/pkg/quota/v1"
	resourcehelpers "k8s.io/component-helpers/resource"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// requirement is one thing that a VM asks of its host.
type requirement struct {
	// description completes "no host is left that ...".
	description string
	isMet       func(*corev1.Node) bool
}

func hasLabel(keys ...string) func(*corev1.Node) bool {
	return func(host *corev1.Node) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return host.Labels[key] == "true" })
	}
}

// requirementsOf returns what KubeVirt and the scheduler ask of a host, but for free room.
func requirementsOf(instance *kubevirtv1.VirtualMachineInstanceSpec) []requirement {
	cpu := ptr.Deref(instance.Domain.CPU, kubevirtv1.CPU{})
	placement := nodeaffinity.NewRequiredNodeAffinity(nil, instance.Affinity)
	requirements := []requirement{
		{"is schedulable for KubeVirt", func(host *corev1.Node) bool {
			return !host.Spec.Unschedulable && hasLabel(kubevirtv1.NodeSchedulable)(host)
		}},
		{"has the topology labels of that region and zone, and the label of a required spread", func(host *corev1.Node) bool {
			matches, _ := placement.Match(host)
			return matches
		}},
		{"is " + instance.Architecture, func(host *corev1.Node) bool {
			return instance.Architecture == "" || host.Labels[corev1.LabelArchStable] == instance.Architecture
		}},
		{"has the labels " + labels.Set(instance.NodeSelector).String(), func(host *corev1.Node) bool {
			return labels.SelectorFromSet(instance.NodeSelector).Matches(labels.Set(host.Labels))
		}},
	}
	add := func(needed bool, description string, isMet func(*corev1.Node) bool) {
		if needed {
			requirements = append(requirements, requirement{description, isMet})
		}
	}
	add(!slices.Contains([]string{"", kubevirtv1.CPUModeHostModel, kubevirtv1.CPUModeHostPassthrough}, cpu.Model),
		"offers the CPU model "+cpu.Model, hasLabel(kubevirtv1.CPUModelLabel+cpu.Model))
	for _, feature := range cpu.Features {
		add(cmp.Or(feature.Policy, "require") == "require", "offers the CPU feature "+feature.Name,
			hasLabel(kubevirtv1.CPUFeatureLabel+feature.Name))
	}
	// KubeVirt v1.8 has renamed the label.
	add(cpu.DedicatedCPUPlacement, "can pin CPUs", hasLabel("cpumanager", "kubevirt.io/cpumanager"))
	add(cpu.Realtime != nil, "can run realtime guests", func(host *corev1.Node) bool {
		return metav1.HasLabel(host.ObjectMeta, kubevirtv1.RealtimeLabel)
	})
	add(instance.Domain.LaunchSecurity != nil, "offers SEV", func(host *corev1.Node) bool {
		return metav1.HasLabel(host.ObjectMeta, kubevirtv1.SEVLabel)
	})
	for _, name := range slices.Sorted(maps.Keys(Demand(instance))) {
		add(true, "has "+string(name), func(host *corev1.Node) bool {
			amount := host.Status.Allocatable[name]
			return !amount.IsZero()
		})
	}
	return requirements
}

// Host is a Node with the room that is left on it.
type Host struct {
	*corev1.Node
	free corev1.ResourceList
}

// NewHost returns a host on which nothing runs.
func NewHost(node *corev1.Node) *Host {
	return &Host{Node: node, free: node.Status.Allocatable}
}

// Reserve takes from a host what a pod on it holds.
func (h *Host) Reserve(pod *corev1.Pod) {
	h.free = quota.Subtract(h.free, quota.Add(resourcehelpers.PodRequests(pod, resourcehelpers.PodResourcesOptions{}),
		corev1.ResourceList{corev1.ResourcePods: one()}))
}

// UnfinishedPods selects the pods that hold room on their hosts.
func UnfinishedPods() fields.Selector {
	return fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed")
}

// Suitable returns the hosts that meet all of an instance's requirements or, if none do, the one that ruled out the last.
func Suitable(hosts []*Host, instance *kubevirtv1.VirtualMachineInstanceSpec) ([]*Host, string) {
	hosts = slices.Clone(hosts)
	for _, requirement := range requirementsOf(instance) {
		if hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return !requirement.isMet(h.Node) }); len(hosts) == 0 {
			return nil, requirement.description
		}
	}
	// Taints come last, so that the one which is named is all that stands in the way.
	var obstacle string
	hosts = slices.DeleteFunc(hosts, func(h *Host) bool {
		taint, found := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(), h.Spec.Taints, instance.Tolerations,
			Repels, false)
		if found && obstacle == "" {
			obstacle = fmt.Sprintf("has only tolerated taints: host %s would do but for its taint %s", h.Name, taint.ToString())
		}
		return found
	})
	if len(hosts) == 0 {
		return nil, obstacle
	}
	return hosts, ""
}

// Repels reports whether a taint keeps the pods off that do not tolerate it.
func Repels(taint *corev1.Taint) bool {
	return taint.Effect != corev1.TaintEffectPreferNoSchedule
}

// Place takes room for up to wanted VMs, and returns how many it has placed and what ran out.
func Place(hosts []*Host, demand corev1.ResourceList, wanted int64) (placed int64, scarce corev1.ResourceName) {
	for _, h := range hosts {
		var fits int64
		fits, scarce = timesFitting(demand, h.free)
		fits = min(fits, wanted-placed)
		h.free, placed = Take(h.free, demand, fits), placed+fits
	}
	return placed, scarce
}

// Obstacle returns why no host could run an instance even if it were empty, as Suitable words it; nothing if one could.
func Obstacle(hosts []*Host, instance *kubevirtv1.VirtualMachineInstanceSpec) string {
	candidates, unmet := Suitable(hosts, instance)
	for _, h := range candidates {
		fits, scarce := timesFitting(Demand(instance), h.Status.Allocatable)
		if fits > 0 {
			return ""
		}
		unmet = "has enough " + string(scarce)
	}
	return unmet
}

// NewHosts is NewHost for each of the Nodes.
func NewHosts(nodes []corev1.Node) (hosts []*Host) {
	for i := range nodes {
		hosts = append(hosts, NewHost(&nodes[i]))
	}
	return hosts
}
