// Package webhook adapts what gardenlet deploys to KubeVirt.
package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"github.com/coreos/go-systemd/v22/unit"
	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	gardencontext "github.com/gardener/gardener/extensions/pkg/webhook/context"
	"github.com/gardener/gardener/extensions/pkg/webhook/controlplane"
	"github.com/gardener/gardener/extensions/pkg/webhook/controlplane/genericmutator"
	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/component/extensions/operatingsystemconfig/original/components/kubelet"
	oscutils "github.com/gardener/gardener/pkg/component/extensions/operatingsystemconfig/utils"
	"github.com/gardener/gardener/pkg/component/nodemanagement/machinecontrollermanager"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	kubeletv1beta1 "k8s.io/kubelet/config/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const (
	driverImage       = "machine-controller-manager-" + naming.ExtensionName
	cloudProviderFlag = "--cloud-provider="
)

// ControlPlane returns the webhook for the control planes and nodes of shoots that run on KubeVirt.
func ControlPlane(mgr manager.Manager, images imagevectorutils.ImageVector) (*extensionswebhook.Webhook, error) {
	image, err := images.FindImage(driverImage)
	if err != nil {
		return nil, err
	}
	codec := oscutils.NewFileContentInlineCodec()
	generic := genericmutator.NewMutator(mgr, &shootEnsurer{driverImage: image.String()},
		oscutils.NewUnitSerializer(), kubelet.NewConfigCodec(codec), codec, mgr.GetLogger())
	return controlplane.New(mgr, controlplane.Args{
		Kind:     controlplane.KindShoot,
		Provider: naming.Type,
		Types: []extensionswebhook.Type{
			{Obj: &appsv1.Deployment{}}, {Obj: &vpav1.VerticalPodAutoscaler{}},
			{Obj: &extensionsv1alpha1.OperatingSystemConfig{}},
		},
		ObjectSelector: &metav1.LabelSelector{
			MatchLabels: map[string]string{v1beta1constants.LabelExtensionProviderMutatedByControlplaneWebhook: "true"},
		},
		Mutator: &kubeletVolumeMutator{Mutator: generic, seedClient: mgr.GetClient()},
	})
}

type shootEnsurer struct {
	genericmutator.NoopEnsurer
	driverImage string
}

func (e *shootEnsurer) EnsureMachineControllerManagerDeployment(
	ctx context.Context, garden gardencontext.GardenContext, deployment, _ *appsv1.Deployment,
) error {
	cluster, err := garden.GetCluster(ctx)
	if err != nil {
		return err
	}
	// It has no command, so the image's entry point runs.
	sidecar := machinecontrollermanager.ProviderSidecarContainer(cluster.Shoot,
		deployment.Namespace, naming.ExtensionName, e.driverImage)
	sidecar.Env = append(sidecar.Env, desiredcontrolplane.FrugalHeap)
	pod := &deployment.Spec.Template.Spec
	pod.Containers = extensionswebhook.EnsureContainerWithName(pod.Containers, sidecar)
	return nil
}

func (*shootEnsurer) EnsureMachineControllerManagerVPA(
	_ context.Context, _ gardencontext.GardenContext, autoscaler, _ *vpav1.VerticalPodAutoscaler,
) error {
	policy := cmp.Or(autoscaler.Spec.ResourcePolicy, &vpav1.PodResourcePolicy{})
	policy.ContainerPolicies = extensionswebhook.EnsureVPAContainerResourcePolicyWithName(policy.ContainerPolicies,
		machinecontrollermanager.ProviderSidecarVPAContainerPolicy(naming.ExtensionName))
	autoscaler.Spec.ResourcePolicy = policy
	return nil
}

func (*shootEnsurer) EnsureKubeControllerManagerDeployment(
	_ context.Context, _ gardencontext.GardenContext, deployment, _ *appsv1.Deployment,
) error {
	if container := extensionswebhook.ContainerWithName(deployment.Spec.Template.Spec.Containers,
		v1beta1constants.DeploymentNameKubeControllerManager); container != nil {
		container.Command = extensionswebhook.EnsureStringWithPrefix(container.Command, cloudProviderFlag, "external")
	}
	return nil
}

// EnsureClusterAutoscalerDeployment lets the autoscaler balance a pool's zones, which it does only if their Nodes have
// the same labels.
func (*shootEnsurer) EnsureClusterAutoscalerDeployment(
	_ context.Context, _ gardencontext.GardenContext, deployment, _ *appsv1.Deployment,
) error {
	const flag = "--balancing-ignore-label=" + naming.LabelHost
	if container := extensionswebhook.ContainerWithName(deployment.Spec.Template.Spec.Containers,
		v1beta1constants.DeploymentNameClusterAutoscaler); container != nil && !slices.Contains(container.Command, flag) {
		container.Command = append(container.Command, flag)
	}
	return nil
}

// EnsureKubeletServiceUnitOptions sets no --node-ip, so that the Node's address can follow the VM's.
func (*shootEnsurer) EnsureKubeletServiceUnitOptions(
	_ context.Context, _ gardencontext.GardenContext, _ *semver.Version, options, _ []*unit.UnitOption,
) ([]*unit.UnitOption, error) {
	if start := extensionswebhook.UnitOptionWithSectionAndName(options, "Service", "ExecStart"); start != nil {
		command := extensionswebhook.EnsureStringWithPrefix(extensionswebhook.DeserializeCommandLine(start.Value),
			cloudProviderFlag, "external")
		start.Value = extensionswebhook.SerializeCommandLine(command, 1, " \\\n    ")
	}
	return extensionswebhook.EnsureUnitOption(options, setHostname()), nil
}

func (*shootEnsurer) EnsureKubeletConfiguration(
	_ context.Context, _ gardencontext.GardenContext, _ *semver.Version, config, _ *kubeletv1beta1.KubeletConfiguration,
) error {
	config.EnableControllerAttachDetach = new(true)
	return nil
}

// EnsureAdditionalProvisionUnits names the host before gardener-node-agent first starts, as that finds its Node by the name.
func (*shootEnsurer) EnsureAdditionalProvisionUnits(
	_ context.Context, _ gardencontext.GardenContext, units, _ *[]extensionsv1alpha1.Unit,
) error {
	return ensureInitDropIn(*units, "kubevirt-hostname.conf", setHostname())
}

// ensureInitDropIn adds an option to the unit that installs gardener-node-agent.
func ensureInitDropIn(units []extensionsv1alpha1.Unit, name string, option *unit.UnitOption) error {
	content, err := oscutils.NewUnitSerializer().Serialize([]*unit.UnitOption{option})
	if first := extensionswebhook.UnitWithName(units, nodeagentv1alpha1.InitUnitName); first != nil {
		first.DropIns = slices.DeleteFunc(first.DropIns, func(other extensionsv1alpha1.DropIn) bool { return other.Name == name })
		first.DropIns = append(first.DropIns, extensionsv1alpha1.DropIn{Name: name, Content: content})
	}
	return err
}

// setHostname gives the host, and so the Node, the Machine's name. DHCP or an image may have given it another,
// and under any other name MCM and the cloud controller do not find it.
func setHostname() *unit.UnitOption {
	return unit.NewUnitOption("Service", "ExecStartPre",
		fmt.Sprintf(`/bin/sh -c 'hostnamectl set-hostname "$$(cat %s)"'`, nodeagentv1alpha1.MachineNameFilePath))
}
