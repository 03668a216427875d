package preflight

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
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
		{"has only tolerated taints", func(host *corev1.Node) bool {
			repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
			_, found := schedulinghelpers.FindMatchingUntoleratedTaint(logr.Discard(),
				host.Spec.Taints, instance.Tolerations, repels, false)
			return !found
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
	for _, name := range slices.Sorted(maps.Keys(demandOf(instance))) {
		add(true, "has "+string(name), func(host *corev1.Node) bool {
			amount := host.Status.Allocatable[name]
			return !amount.IsZero()
		})
	}
	return requirements
}

// host is a Node with the room that is left on it.
type host struct {
	*corev1.Node
	free corev1.ResourceList
}

// suitable returns the hosts that meet all of an instance's requirements or, if none do, the one that ruled out the last.
func suitable(hosts []*host, instance *kubevirtv1.VirtualMachineInstanceSpec) ([]*host, string) {
	hosts = slices.Clone(hosts)
	for _, requirement := range requirementsOf(instance) {
		if hosts = slices.DeleteFunc(hosts, func(h *host) bool { return !requirement.isMet(h.Node) }); len(hosts) == 0 {
			return nil, requirement.description
		}
	}
	return hosts, ""
}

// place takes room for up to wanted VMs, and returns how many it has placed and what ran out.
func place(hosts []*host, demand corev1.ResourceList, wanted int64) (placed int64, scarce corev1.ResourceName) {
	for _, h := range hosts {
		var fits int64
		fits, scarce = timesFitting(demand, h.free)
		fits = min(fits, wanted-placed)
		h.free, placed = take(h.free, demand, fits), placed+fits
	}
	return placed, scarce
}
