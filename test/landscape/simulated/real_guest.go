package simulated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

// bootRealGuest adds the instance's DataVolumes to the launch, and starts QEMU.
func (s *Simulator) bootRealGuest(ctx context.Context, launch guests.Launch) error {
	instance := launch.Instance
	launch.VM = metav1.GetControllerOf(instance).UID
	for _, given := range instance.Spec.Volumes {
		if given.DataVolume == nil || isHotplugged(given) {
			continue
		}
		volume, claim := &cdiv1beta1.DataVolume{}, &corev1.PersistentVolumeClaim{}
		key := client.ObjectKey{Namespace: instance.Namespace, Name: given.DataVolume.Name}
		if err := errors.Join(s.client.Get(ctx, key, volume), s.client.Get(ctx, key, claim)); err != nil {
			return err
		}
		disk := guests.Volume{Bytes: requestedSize(volume).Value()}
		if ptr.Deref(claim.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock {
			disk.Bytes += 1 << 20 // CDI fits the file to its filesystem, in whole MiB, so it is seldom the size that was asked for
		}
		if from := volume.Spec.Source.PVC; from != nil && !s.find(ctx, from.Namespace, from.Name, volume) {
			return fmt.Errorf("the source of DataVolume %s is gone", key)
		}
		if from := volume.Spec.Source.HTTP; from != nil {
			disk.SourceURL = from.URL
		}
		launch.Volumes[given.Name] = disk
	}
	return s.Hypervisor.Boot(ctx, launch)
}

// followRealGuest reports that the guest agent is there, and what it says of addresses and operating system.
func (s *Simulator) followRealGuest(instance *kubevirtv1.VirtualMachineInstance) {
	guest := s.Hypervisor.Guest(instance.UID)
	if addresses, err := guest.Addresses(); err == nil { // it fails while the guest boots
		if instance.Status.GuestOSInfo.Name == "" {
			addCondition(instance, kubevirtv1.VirtualMachineInstanceAgentConnected, corev1.ConditionTrue, "", "")
		}
		name, _ := guest.OperatingSystem() // without an answer, the last one stays
		instance.Status.GuestOSInfo.Name = cmp.Or(name, instance.Status.GuestOSInfo.Name)
		for i := range instance.Status.Interfaces {
			status := &instance.Status.Interfaces[i]
			status.IP, status.IPs = "", addresses[status.MAC]
			if index := slices.IndexFunc(status.IPs, func(address string) bool {
				return netip.MustParseAddr(address).Is4()
			}); index >= 0 {
				status.IP = status.IPs[index]
			}
		}
	}
}
