package machine

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// PreferHosts makes a VM prefer these hosts, also beside the named machines, which are about to leave them.
func PreferHosts(spec *kubevirtv1.VirtualMachineInstanceSpec, hosts, beside []string) {
	if len(hosts) == 0 {
		return
	}
	const weight = 100
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	nodes := cmp.Or(spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	for _, host := range hosts { // a field's selector takes one value
		nodes.PreferredDuringSchedulingIgnoredDuringExecution = append(nodes.PreferredDuringSchedulingIgnoredDuringExecution,
			corev1.PreferredSchedulingTerm{Weight: weight, Preference: corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
				{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{host}},
			}}})
	}
	if spec.Affinity.NodeAffinity = nodes; len(beside) == 0 {
		return
	}
	term := corev1.WeightedPodAffinityTerm{Weight: weight, PodAffinityTerm: corev1.PodAffinityTerm{
		TopologyKey: corev1.LabelHostname,
		LabelSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: naming.LabelMachine, Operator: metav1.LabelSelectorOpIn, Values: beside},
		}},
	}}
	// Twice, as the scheduler counts the pool's wish to spread for the new VM and for the old one.
	spec.Affinity.PodAffinity = &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{term, term}}
}
