package pool

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

func affinity(region, zone string, placement v1alpha1.Placement, poolLabels map[string]string) *corev1.Affinity {
	hosts := []corev1.NodeSelectorRequirement{
		hostsIn(corev1.LabelTopologyRegion, region), hostsIn(corev1.LabelTopologyZone, zone),
	}
	term := corev1.PodAffinityTerm{
		LabelSelector: &metav1.LabelSelector{MatchLabels: poolLabels}, TopologyKey: placement.TopologyKey,
	}
	apart := &corev1.PodAntiAffinity{}
	if placement.Spread == v1alpha1.SpreadRequired {
		// CDI's pods have the pool's labels too, and must get onto the host that waits for their disk.
		term.LabelSelector.MatchLabels = labels.Merge(poolLabels, labels.Set{kubevirtv1.AppLabel: naming.AppLauncher})
		apart.RequiredDuringSchedulingIgnoredDuringExecution = []corev1.PodAffinityTerm{term}
		// To the scheduler, a host without the label conflicts with none, and would take any number of VMs.
		hosts = append(hosts, corev1.NodeSelectorRequirement{Key: placement.TopologyKey, Operator: corev1.NodeSelectorOpExists})
	} else {
		apart.PreferredDuringSchedulingIgnoredDuringExecution = []corev1.WeightedPodAffinityTerm{
			{Weight: 100, PodAffinityTerm: term},
		}
	}
	return &corev1.Affinity{
		NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: hosts}},
		}},
		PodAntiAffinity: apart,
	}
}

func hostsIn(label, place string) corev1.NodeSelectorRequirement {
	if place == naming.Unlabelled {
		return corev1.NodeSelectorRequirement{Key: label, Operator: corev1.NodeSelectorOpDoesNotExist}
	}
	return corev1.NodeSelectorRequirement{Key: label, Operator: corev1.NodeSelectorOpIn, Values: []string{place}}
}
