package simulated

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	cloudproviderapi "k8s.io/cloud-provider/api"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

// UserData returns a script with which a simulated guest joins a shoot. MCM fills in the placeholders. The target is
// a URL that AddShoot was given, or a word for whoever asks for the JoinRequest.
func UserData(target string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\n%s %s <<BOOTSTRAP_TOKEN>> <<MACHINE_NAME>>\n", JoinProgram, target)
}

// JoinProgram is the made-up program that UserData calls.
const JoinProgram = "join-cluster"

var joinCommand = regexp.MustCompile(JoinProgram + ` (\S+) ([a-z0-9]{6}\.[a-z0-9]{16}) (\S+)`)

// JoinRequest is what a simulated guest has found in its user data.
type JoinRequest struct {
	Target, Token string
}

// JoinRequest returns that of an instance whose guest is up and online.
func (s *Simulator) JoinRequest(instance types.UID) (JoinRequest, bool) {
	request, found := s.joinRequests.Load(instance)
	if !found {
		return JoinRequest{}, false
	}
	return request.(JoinRequest), true
}

// boot starts an instance's guest, and sets the status of one that is up. A simulated guest joins its shoot at once.
func (s *Simulator) boot(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance, pod *corev1.Pod) error {
	launch := guests.Launch{Instance: instance, Volumes: map[string]guests.Volume{}, Links: map[string]guests.Link{}}
	for _, scope := range []string{instance.Labels[naming.LabelCluster], instance.Namespace} {
		_, isAgentless := s.agentless.Load(scope)
		launch.WithoutAgent = launch.WithoutAgent || isAgentless
	}
	simulatedAgent, online := s.Hypervisor == nil && !launch.WithoutAgent, false
	var data bootData
	for _, volume := range instance.Spec.Volumes {
		if bootSecret(volume) != "" {
			var err error
			if data, err = s.readBootData(ctx, instance, volume); err != nil {
				return err
			}
			launch.Volumes[volume.Name] = data.Volume
		}
	}
	for i, device := range instance.Spec.Domain.Devices.Interfaces {
		settings := data.network.of(device)
		link, err := s.link(ctx, instance, i, settings, pod)
		if err != nil {
			return err
		}
		launch.Links[device.Name] = link
		status := kubevirtv1.VirtualMachineInstanceNetworkInterface{Name: device.Name, MAC: link.MAC}
		configured := link.Address.IsValid() && (settings.dhcp4 || !link.DHCP) && s.Hypervisor == nil
		configured6 := link.Address6.IsValid() && s.Hypervisor == nil
		online = online || (configured || configured6) && device.Name == naming.NodeInterface
		// By itself, KubeVirt knows only the addresses that a CNI has given.
		if configured && (simulatedAgent || link.DHCP && link.Address.Masked() != siteRange) {
			status.IP, status.IPs = link.Address.Addr().String(), []string{link.Address.Addr().String()}
		}
		if address := link.Address6.Addr().String(); configured6 && simulatedAgent {
			status.IP, status.IPs = cmp.Or(status.IP, address), append(status.IPs, address)
		}
		if simulatedAgent { // a guest's agent reports the link-local address too
			status.IPs = append(status.IPs, fmt.Sprintf("fe80::%.4s:%x", instance.UID, i+1))
		}
		instance.Status.Interfaces = append(instance.Status.Interfaces, status)
	}
	err := defineDomain(instance)
	if err == nil && s.Hypervisor != nil {
		err = s.bootRealGuest(ctx, launch)
	}
	if err != nil {
		instance.Status.Interfaces = nil
		addCondition(instance, kubevirtv1.VirtualMachineInstanceSynchronized,
			corev1.ConditionFalse, "Synchronizing with the Domain failed.", err.Error())
		return nil // KubeVirt tells libvirt's errors by this condition
	}
	instance.Status.Phase, instance.Status.NodeName = kubevirtv1.Running, pod.Spec.NodeName
	metav1.SetMetaDataLabel(&instance.ObjectMeta, kubevirtv1.NodeNameLabel, pod.Spec.NodeName)
	instance.Status.PhaseTransitionTimestamps = []kubevirtv1.VirtualMachineInstancePhaseTransitionTimestamp{
		{Phase: kubevirtv1.Running, PhaseTransitionTimestamp: metav1.Now()},
	}
	addCondition(instance, kubevirtv1.VirtualMachineInstanceReady, corev1.ConditionTrue, "", "")
	s.setMigratable(ctx, instance)
	if simulatedAgent {
		instance.Status.GuestOSInfo.ID = "gardener-kubevirt-simulation" // by which `probe` knows that no script will run
	}

	command := joinCommand.FindSubmatch(data.userData)
	if command == nil || !online || string(command[3]) != instance.Spec.Hostname {
		return nil
	}
	s.joinRequests.Store(instance.UID, JoinRequest{Target: string(command[1]), Token: string(command[2])})
	if shootClient, known := s.shoots.Load(string(command[1])); known {
		s.guests.Store(instance.UID, shootClient)
		return join(ctx, shootClient.(client.Client), instance)
	}
	return nil
}

// defineDomain refuses a disk that KubeVirt admits, and libvirt does not.
func defineDomain(instance *kubevirtv1.VirtualMachineInstance) error {
	for _, disk := range instance.Spec.Domain.Devices.Disks {
		if disk.IO == kubevirtv1.IONative && (disk.Cache == kubevirtv1.CacheWriteThrough || disk.Cache == kubevirtv1.CacheWriteBack) {
			return fmt.Errorf("libvirt refuses disk %s: native I/O does not go with the cache mode %s", disk.Name, disk.Cache)
		}
	}
	return nil
}

// Node returns an instance's Node as a kubelet would register it, for the cloud controller to initialize.
func Node(instance *kubevirtv1.VirtualMachineInstance) *corev1.Node {
	cpu := instance.Spec.Domain.CPU
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: instance.Spec.Hostname,
			Labels: map[string]string{
				corev1.LabelHostname: instance.Spec.Hostname, corev1.LabelArchStable: instance.Spec.Architecture,
			},
		},
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{
			{Key: cloudproviderapi.TaintExternalCloudProvider, Value: "true", Effect: corev1.TaintEffectNoSchedule},
		}},
		Status: corev1.NodeStatus{
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeHostName, Address: instance.Spec.Hostname}},
			Conditions: ReadyCondition(corev1.ConditionTrue),
			Capacity: corev1.ResourceList{
				corev1.ResourceCPU:    *resource.NewQuantity(int64(cpu.Sockets*cpu.Cores*cpu.Threads), resource.DecimalSI),
				corev1.ResourceMemory: *instance.Spec.Domain.Memory.Guest,
				corev1.ResourcePods:   resource.MustParse("110"),
			},
		},
	}
}

func join(ctx context.Context, shootClient client.Client, instance *kubevirtv1.VirtualMachineInstance) error {
	node := Node(instance)
	if err := shootClient.Create(ctx, node); !apierrors.IsAlreadyExists(err) {
		return err
	}
	node.Status.Addresses = nil // they are the cloud controller's by now
	return shootClient.Status().Patch(ctx, node, client.MergeFrom(&corev1.Node{ObjectMeta: node.ObjectMeta}))
}

func (s *Simulator) shutDown(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) {
	if s.Hypervisor != nil {
		s.Hypervisor.Stop(ctx, instance.UID,
			time.Duration(ptr.Deref(instance.Spec.TerminationGracePeriodSeconds, 30))*time.Second)
	}
	s.joinRequests.Delete(instance.UID)
	if shootClient, joined := s.guests.LoadAndDelete(instance.UID); joined {
		leave(ctx, shootClient.(client.Client), instance.Spec.Hostname)
	}
}

// ReadyCondition returns the conditions of a Node.
func ReadyCondition(status corev1.ConditionStatus) []corev1.NodeCondition {
	return []corev1.NodeCondition{
		{Type: corev1.NodeReady, Status: status, LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now()},
	}
}
