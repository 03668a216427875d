package controlplane

import (
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// nonRootUser is any user but root: the images need no particular one.
const nonRootUser = 65532

// FrugalHeap is for the programs that a seed runs once for each shoot. They are mostly idle, so memory counts for more
// than processor time.
var FrugalHeap = corev1.EnvVar{Name: "GOGC", Value: "50"}

// workload is a Deployment in the seed.
type workload struct {
	name       string
	containers []corev1.Container
	volumes    []corev1.Volume
	// providerChecksum is set for a workload that talks to the provider cluster.
	providerChecksum map[string]string
}

func workloadLabels(name string) map[string]string {
	return map[string]string{v1beta1constants.LabelApp: v1beta1constants.LabelKubernetes, v1beta1constants.LabelRole: name}
}

// seedWorkload returns the Deployment, with its autoscaler and disruption budget, by Gardener's conventions.
func (c ControlPlane) seedWorkload(w workload) []client.Object {
	const allowed = v1beta1constants.LabelNetworkPolicyAllowed
	selector := &metav1.LabelSelector{MatchLabels: workloadLabels(w.name)}
	named := metav1.ObjectMeta{Name: w.name, Namespace: c.SeedNamespace, Labels: workloadLabels(w.name)}
	podLabels := labels.Merge(named.Labels, labels.Set{
		v1beta1constants.GardenRole:                                                         v1beta1constants.GardenRoleControlPlane,
		v1beta1constants.LabelPodMaintenanceRestart:                                         "true",
		v1beta1constants.LabelNetworkPolicyToDNS:                                            allowed,
		gardenerutils.NetworkPolicyLabel(v1beta1constants.DeploymentNameKubeAPIServer, 443): allowed,
	})
	if w.providerChecksum != nil {
		podLabels[v1beta1constants.LabelNetworkPolicyToPublicNetworks], podLabels[v1beta1constants.LabelNetworkPolicyToPrivateNetworks] = allowed, allowed
		// The provider cluster may be the seed itself.
		podLabels[v1beta1constants.LabelNetworkPolicyToRuntimeAPIServer] = allowed
		w.volumes = append(w.volumes, c.providerVolume())
	}
	for _, container := range w.containers {
		if slices.Contains(ShootAccessNames(), container.Name) {
			w.volumes = append(w.volumes, gardenerutils.GenerateGenericKubeconfigVolume(
				c.GenericKubeconfig, gardenerutils.SecretNamePrefixShootAccess+container.Name,
				shootAccessMount(container.Name).Name))
		}
	}

	deployment := &appsv1.Deployment{
		ObjectMeta: named,
		Spec: appsv1.DeploymentSpec{
			Replicas:             &c.Replicas,
			RevisionHistoryLimit: new(int32(1)),
			Selector:             selector,
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: podLabels, Annotations: w.providerChecksum},
				Spec: corev1.PodSpec{
					AutomountServiceAccountToken: new(false),
					PriorityClassName:            v1beta1constants.PriorityClassNameShootControlPlane300,
					SecurityContext: &corev1.PodSecurityContext{
						RunAsNonRoot: new(true), RunAsUser: new(int64(nonRootUser)), RunAsGroup: new(int64(nonRootUser)),
						SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
					},
					Containers: w.containers,
					Volumes:    w.volumes,
				},
			},
		},
	}
	deployment.Labels = labels.Merge(named.Labels, labels.Set{
		v1beta1constants.GardenRole:                  v1beta1constants.GardenRoleControlPlane,
		resourcesv1alpha1.HighAvailabilityConfigType: resourcesv1alpha1.HighAvailabilityConfigTypeController,
	})
	return []client.Object{
		deployment,
		&policyv1.PodDisruptionBudget{ObjectMeta: named, Spec: policyv1.PodDisruptionBudgetSpec{
			Selector: selector, MaxUnavailable: new(intstr.FromInt32(1)), UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		}},
		&vpav1.VerticalPodAutoscaler{ObjectMeta: named, Spec: vpav1.VerticalPodAutoscalerSpec{
			TargetRef: &autoscalingv1.CrossVersionObjectReference{
				APIVersion: appsv1.SchemeGroupVersion.String(), Kind: "Deployment", Name: w.name,
			},
			UpdatePolicy: &vpav1.PodUpdatePolicy{UpdateMode: new(vpav1.UpdateModeInPlaceOrRecreate)},
			ResourcePolicy: &vpav1.PodResourcePolicy{ContainerPolicies: []vpav1.ContainerResourcePolicy{{
				ContainerName:    vpav1.DefaultContainerResourcePolicy,
				ControlledValues: new(vpav1.ContainerControlledValuesRequestsOnly),
			}}},
		}},
	}
}

// container runs an image's own entry point, without any privilege.
func (c ControlPlane) container(image string, mounts []corev1.VolumeMount, args ...string) corev1.Container {
	return corev1.Container{
		Name:         image,
		Image:        c.Images[image],
		Args:         args,
		VolumeMounts: mounts,
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU: resource.MustParse("5m"), corev1.ResourceMemory: resource.MustParse("40Mi"),
		}},
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false), ReadOnlyRootFilesystem: new(true),
			Capabilities: &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
}

func shootAccessMount(name string) corev1.VolumeMount {
	return gardenerutils.GenerateGenericKubeconfigVolumeMount("kubeconfig-"+name, gardenerutils.VolumeMountPathGenericKubeconfig)
}

func livenessProbe(port int32, scheme corev1.URIScheme, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{
			HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(port), Scheme: scheme},
		},
		InitialDelaySeconds: 15, PeriodSeconds: 10, TimeoutSeconds: 10, FailureThreshold: failures,
	}
}
