package simulated

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// UserData returns a script with which a simulated guest joins a shoot. MCM fills in the placeholders.
func UserData(server string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\n%s %s <<BOOTSTRAP_TOKEN>> <<MACHINE_NAME>>\n", JoinProgram, server)
}

// JoinProgram is the made-up program that UserData calls.
const JoinProgram = "join-cluster"

var joinCommand = regexp.MustCompile(JoinProgram + ` (\S+) [a-z0-9]{6}\.[a-z0-9]{16} (\S+)`)

func bootSecrets(volume kubevirtv1.Volume) (userData, networkData *corev1.LocalObjectReference) {
	switch {
	case volume.CloudInitNoCloud != nil:
		return volume.CloudInitNoCloud.UserDataSecretRef, volume.CloudInitNoCloud.NetworkDataSecretRef
	case volume.CloudInitConfigDrive != nil:
		return volume.CloudInitConfigDrive.UserDataSecretRef, volume.CloudInitConfigDrive.NetworkDataSecretRef
	}
	return nil, nil
}

func (s *Simulator) bootData(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) (userData []byte, network guestNetworkData, err error) {
	read := func(reference *corev1.LocalObjectReference, key string) []byte {
		var secret corev1.Secret
		if reference != nil {
			err = errors.Join(err, s.client.Get(ctx, client.ObjectKey{Namespace: instance.Namespace, Name: reference.Name}, &secret))
		}
		return secret.Data[key]
	}
	for _, volume := range instance.Spec.Volumes {
		if userSecret, networkSecret := bootSecrets(volume); userSecret != nil {
			userData = read(userSecret, "userdata")
			networkData := read(networkSecret, "networkdata")
			err = errors.Join(err, yaml.Unmarshal(networkData, &network))
		}
	}
	return userData, network, err
}

// boot sets the status of an instance whose guest is up, and lets the guest join its shoot.
func (s *Simulator) boot(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance, pod *corev1.Pod) error {
	userData, networkData, err := s.bootData(ctx, instance)
	if err != nil {
		return err
	}
	var nodeAddress string
	for i, device := range instance.Spec.Domain.Devices.Interfaces {
		address, err := s.guestAddress(ctx, device, instance.Spec.Networks[i], networkData, pod.Status.PodIP)
		if err != nil {
			return err
		}
		status := kubevirtv1.VirtualMachineInstanceNetworkInterface{Name: device.Name, MAC: device.MacAddress}
		if address != "" {
			status.IP, status.IPs = address, []string{address}
		}
		instance.Status.Interfaces = append(instance.Status.Interfaces, status)
		if device.Name == "default" { // the only one that the cloud controller reads
			nodeAddress = address
		}
	}
	instance.Status.Phase, instance.Status.NodeName = kubevirtv1.Running, pod.Spec.NodeName
	instance.Status.PhaseTransitionTimestamps = []kubevirtv1.VirtualMachineInstancePhaseTransitionTimestamp{{Phase: kubevirtv1.Running, PhaseTransitionTimestamp: metav1.Now()}}
	addCondition(instance, kubevirtv1.VirtualMachineInstanceReady, corev1.ConditionTrue, "", "")

	s.setMigratable(ctx, instance)

	command := joinCommand.FindSubmatch(userData)
	if command == nil || nodeAddress == "" || string(command[2]) != instance.Spec.Hostname {
		return nil
	}
	if shootClient, known := s.shoots.Load(string(command[1])); known {
		s.guests.Store(instance.UID, shootClient)
		return join(ctx, shootClient.(client.Client), instance, nodeAddress)
	}
	return nil
}

// join leaves the Node as the kubelet and the cloud controller would.
func join(ctx context.Context, shootClient client.Client, instance *kubevirtv1.VirtualMachineInstance, address string) error {
	cpu := instance.Spec.Domain.CPU
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: instance.Spec.Hostname, Labels: map[string]string{corev1.LabelHostname: instance.Spec.Hostname}},
		Spec:       corev1.NodeSpec{ProviderID: "kubevirt://" + instance.Name},
		Status: corev1.NodeStatus{
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}},
			Conditions: ReadyCondition(corev1.ConditionTrue),
			Capacity: corev1.ResourceList{
				corev1.ResourceCPU:    *resource.NewQuantity(int64(cpu.Sockets*cpu.Cores*cpu.Threads), resource.DecimalSI),
				corev1.ResourceMemory: *instance.Spec.Domain.Memory.Guest,
			},
		},
	}
	if err := shootClient.Create(ctx, node); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return shootClient.Status().Patch(ctx, node, client.MergeFrom(&corev1.Node{ObjectMeta: node.ObjectMeta}))
}

func (s *Simulator) shutDown(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) {
	if shootClient, joined := s.guests.LoadAndDelete(instance.UID); joined {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: instance.Spec.Hostname}}
		patch := client.MergeFrom(node.DeepCopy())
		node.Status.Conditions = ReadyCondition(corev1.ConditionUnknown)
		_ = shootClient.(client.Client).Status().Patch(ctx, node, patch) // the Node or its cluster may be gone
	}
}

// ReadyCondition returns the conditions of a Node.
func ReadyCondition(status corev1.ConditionStatus) []corev1.NodeCondition {
	return []corev1.NodeCondition{{Type: corev1.NodeReady, Status: status, LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now()}}
}
