package conformance

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// absent names what no cluster has, and unreachableImage is on the loopback of CDI's own pod.
const (
	absent           = "gardener-conformance-absent"
	unreachableImage = "http://127.0.0.1:1/" + simulated.MissingImage
)

// stalls gives the driver Machines that can never start, past the checks that would keep them from it. Each must say why.
func stalls(t *testing.T) {
	type class = v1alpha1.MachineProviderSpec
	importFrom := func(source cdiv1beta1.DataVolumeSourceHTTP) func(step, *class) {
		return func(_ step, c *class) {
			c.VM.DataVolumeTemplates[0].Spec.Source = &cdiv1beta1.DataVolumeSource{HTTP: &source}
		}
	}
	for _, stall := range []struct {
		name   string
		spoil  func(step, *class)
		code   codes.Code
		reason string
	}{
		{"no host", func(_ step, c *class) {
			c.VM.Template.Spec.NodeSelector = map[string]string{absent: "true"}
		}, codes.ResourceExhausted, "no host can take VM"},
		{"quota", exceedQuota, codes.ResourceExhausted, "the quota has no room"},
		{"missing storage class", func(_ step, c *class) {
			c.VM.DataVolumeTemplates[0].Spec.Storage.StorageClassName = new(absent)
		}, codes.Unavailable, "check the volume type's class"},
		{
			"unreachable image", importFrom(cdiv1beta1.DataVolumeSourceHTTP{URL: unreachableImage}),
			codes.Unavailable, "check the image's URL",
		},
		{
			"missing image Secret", importFrom(cdiv1beta1.DataVolumeSourceHTTP{URL: unreachableImage, SecretRef: absent}),
			codes.Unavailable, "create the image's Secret",
		},
		{"missing network", func(_ step, c *class) {
			c.Networks = append(c.Networks, v1alpha1.NetworkStatus{Name: land.External.Namespace + "/" + absent})
			// Before v1.9, KubeVirt names the network itself.
		}, codes.Unavailable, "missing network|" + absent},
		{"guest that cannot start", func(_ step, c *class) {
			root := &c.VM.Template.Spec.Domain.Devices.Disks[0] // libvirt refuses this pair
			root.IO, root.Cache = kubevirtv1.IONative, kubevirtv1.CacheWriteThrough
		}, codes.Unavailable, "KubeVirt cannot start VM|keeps failing"},
	} {
		runStep(t, "stall: "+stall.name, func(s step) {
			spec, template := s.blankClass()
			s.Parallel()
			stall.spoil(s, spec)
			machine := s.addMachine(spec, template)
			isRefused := func() bool {
				return strings.Contains(machine.Status.LastOperation.Description, "ValidatingAdmissionPolicy")
			}
			s.eventually(func(t require.TestingT) {
				require.NoError(t, land.Seed.Get(s.Context(), client.ObjectKeyFromObject(machine), machine))
				if isRefused() {
					return
				}
				require.Regexp(t, stall.reason, machine.Status.LastOperation.Description)
				require.Equal(t, stall.code.String(), machine.Status.LastOperation.ErrorCode)
			})
			if s.Log(machine.Status.LastOperation.Description); isRefused() {
				defer s.skip("the team's policy refuses such a VM")
			}

			require.NoError(s, land.Seed.Delete(s.Context(), machine))
			s.eventually(func(t require.TestingT) {
				require.True(t, apierrors.IsNotFound(land.Seed.Get(s.Context(), client.ObjectKeyFromObject(machine), machine)),
					machine.Status.LastOperation)
			})
			require.True(s,
				apierrors.IsNotFound(land.External.Get(s.Context(), inProvider(machine.Name), &kubevirtv1.VirtualMachine{})))
		})
	}
}

// exceedQuota makes up a size of huge pages, so that the quota holds back no other pod in the namespace.
func exceedQuota(s step, class *v1alpha1.MachineProviderSpec) {
	s.needs(authorizationv1.ResourceAttributes{Verb: "create", Resource: "resourcequotas"}, "conformance-grant.yaml")
	const madeUp = "8Mi"
	quota := &corev1.ResourceQuota{ObjectMeta: ownedMeta(shoot.Status.TechnicalID)}
	quota.Spec.Hard = corev1.ResourceList{corev1.ResourceRequestsHugePagesPrefix + madeUp: resource.MustParse("0")}
	require.NoError(s, land.External.Create(s.Context(), quota))
	land.Defer(func() { _ = land.External.Delete(context.Background(), quota) }) // also after Ctrl-C
	s.eventually(func(t require.TestingT) {
		var quotas corev1.ResourceQuotaList
		require.NoError(t, land.External.List(s.Context(), &quotas, land.External.Owned(shoot)...))
		require.NotEmpty(t, quotas.Items[0].Status.Used)
	})

	class.VM.Template.Spec.Domain.Memory.Hugepages = &kubevirtv1.Hugepages{PageSize: madeUp}
}

// blankClass returns the pool's class with a small VM and blank disks, so that all stalls together take little time and room.
func (s step) blankClass() (*v1alpha1.MachineProviderSpec, *machinev1alpha1.MachineClass) {
	class, spec := &machinev1alpha1.MachineClass{}, &v1alpha1.MachineProviderSpec{}
	machine := s.awaitNode().machine
	require.NoError(s, land.Seed.Get(s.Context(), client.ObjectKey{Namespace: machine.Namespace, Name: machine.Spec.Class.Name}, class))
	require.NoError(s, json.Unmarshal(class.ProviderSpec.Raw, spec))
	spec.CachedImage, spec.VM.Instancetype, spec.VM.Preference = nil, nil, nil
	for i := range spec.VM.DataVolumeTemplates {
		spec.VM.DataVolumeTemplates[i].Spec = blankVolume(*spec.VM)
	}
	memory, instance := resource.MustParse("128Mi"), &spec.VM.Template.Spec
	instance.TerminationGracePeriodSeconds = new(int64(0))
	instance.Domain = kubevirtv1.DomainSpec{
		CPU: &kubevirtv1.CPU{Sockets: 1, Cores: 1, Threads: 1}, Memory: &kubevirtv1.Memory{Guest: &memory},
		Resources: kubevirtv1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceMemory: memory}},
		Devices:   kubevirtv1.Devices{Disks: instance.Domain.Devices.Disks},
	}
	return spec, class
}

// addMachine creates a Machine with a class of its own.
func (s step) addMachine(spec *v1alpha1.MachineProviderSpec, template *machinev1alpha1.MachineClass) *machinev1alpha1.Machine {
	raw, err := json.Marshal(spec)
	require.NoError(s, err)
	class := template.DeepCopy()
	class.ObjectMeta = metav1.ObjectMeta{Namespace: class.Namespace, Name: shoot.Status.TechnicalID + "-stall-" + utilrand.String(5)}
	class.ProviderSpec = runtime.RawExtension{Raw: raw}
	machine := &machinev1alpha1.Machine{ObjectMeta: class.ObjectMeta}
	machine.Spec.Class = machinev1alpha1.ClassSpec{Kind: "MachineClass", Name: class.Name}
	require.NoError(s, land.Seed.CreateMissing(s.Context(), class, machine))
	return machine
}

// blankVolume is in the storage class of a VM's root disk.
func blankVolume(vm kubevirtv1.VirtualMachineSpec) cdiv1beta1.DataVolumeSpec {
	storage := vm.DataVolumeTemplates[0].Spec.Storage.DeepCopy()
	storage.Resources.Requests[corev1.ResourceStorage] = resource.MustParse("1Gi")
	return cdiv1beta1.DataVolumeSpec{Source: &cdiv1beta1.DataVolumeSource{Blank: &cdiv1beta1.DataVolumeBlankImage{}}, Storage: storage}
}
