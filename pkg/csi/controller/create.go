package controller

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

const (
	defaultSize = 1 << 30
	// alignment is that of KubeVirt's disk images.
	alignment = 1 << 20
	maxSize   = 1 << 60
)

// CreateVolume returns once the disk is filled, or waits for its first VM.
func (s *Server) CreateVolume(ctx context.Context, request *csi.CreateVolumeRequest) (*csi.CreateVolumeResponse, error) {
	size, err := sizeIn(request.GetCapacityRange())
	if err := cmp.Or(err, call.Require("a name", request.GetName()), call.Check(request.GetVolumeCapabilities()...), s.checkParameters(request)); err != nil {
		return nil, err
	}
	disk := s.blankDisk(request, size)
	end, err := s.calls.Begin(disk.Name)
	if err != nil {
		return nil, err
	}
	defer end()
	if disk, err = s.ensureDisk(providercluster.WithReason(ctx, "the shoot has a new claim"), disk, request); err != nil {
		return nil, err
	}
	if err := s.await(ctx, providercluster.Poll, func() error { return s.checkFilled(ctx, disk) }); err != nil {
		return nil, err
	}
	topology, err := s.topologyOf(ctx, disk, request)
	if err != nil {
		return nil, err
	}
	attributes := map[string]string{
		naming.CSIBusAttribute: string(busIn(request.GetParameters())), naming.CSISerialAttribute: string(disk.UID),
	}
	if request.GetVolumeContentSource() == nil && request.GetVolumeCapabilities()[0].GetMount() != nil {
		attributes[naming.CSIBlankAttribute] = "true"
	}
	return &csi.CreateVolumeResponse{Volume: &csi.Volume{
		VolumeId: disk.Name, CapacityBytes: min(size, sizeOf(disk)), VolumeContext: attributes,
		ContentSource: request.GetVolumeContentSource(), AccessibleTopology: topology,
	}}, nil
}

func sizeIn(wanted *csi.CapacityRange) (int64, error) {
	limit := cmp.Or(wanted.GetLimitBytes(), maxSize)
	size := cmp.Or(wanted.GetRequiredBytes(), min(defaultSize, limit/alignment*alignment))
	if size > 0 && size <= maxSize && aligned(size) <= limit {
		return aligned(size), nil
	}
	return 0, status.Errorf(codes.OutOfRange, "a disk has whole MiB, and none fits between %d and %d bytes", wanted.GetRequiredBytes(), limit)
}

func aligned(size int64) int64 {
	return (size + alignment - 1) / alignment * alignment
}

func busIn(attributes map[string]string) kubevirtv1.DiskBus {
	return cmp.Or(kubevirtv1.DiskBus(attributes[naming.CSIBusAttribute]), kubevirtv1.DiskBusSCSI)
}

func (s *Server) checkParameters(request *csi.CreateVolumeRequest) error {
	class, bus := request.GetParameters()[naming.CSIClassParameter], busIn(request.GetParameters())
	if _, isOffered := s.config.StorageClasses[class]; !isOffered {
		return status.Errorf(codes.InvalidArgument, "the StorageClass's parameter %s is %q; the CloudProfile offers %q",
			naming.CSIClassParameter, class, slices.Sorted(maps.Keys(s.config.StorageClasses)))
	}
	if bus != kubevirtv1.DiskBusSCSI && bus != kubevirtv1.DiskBusVirtio {
		return status.Errorf(codes.InvalidArgument, "the StorageClass's parameter %s is %q; use scsi or virtio", naming.CSIBusAttribute, bus)
	}
	if len(request.GetMutableParameters()) > 0 {
		return status.Error(codes.InvalidArgument, "a VolumeAttributesClass is not supported; leave it out")
	}
	return nil
}

// objectName keeps the sidecars' names, which are DNS labels. CSI allows others.
func objectName(requested string) string {
	if len(k8svalidation.IsDNS1123Label(requested)) == 0 {
		return requested
	}
	return fmt.Sprintf("csi-%.16x", naming.Digest(requested))
}

// blankDisk leaves the modes to the class's StorageProfile, unless several VMs are to share the disk.
func (s *Server) blankDisk(request *csi.CreateVolumeRequest, size int64) *cdiv1beta1.DataVolume {
	disk := &cdiv1beta1.DataVolume{
		ObjectMeta: naming.ObjectMeta(objectName(request.GetName()), s.provider.Namespace(), s.provider.Owner),
		Spec: cdiv1beta1.DataVolumeSpec{
			Source:  &cdiv1beta1.DataVolumeSource{Blank: &cdiv1beta1.DataVolumeBlankImage{}},
			Storage: &cdiv1beta1.StorageSpec{StorageClassName: new(request.GetParameters()[naming.CSIClassParameter])},
		},
	}
	// The DataVolume has the owner, the policy and the serial, so a CDI that collects finished ones must spare it.
	disk.Annotations = map[string]string{"cdi.kubevirt.io/storage.deleteAfterCompletion": "false"}
	setSize(disk, size)
	if slices.ContainsFunc(request.GetVolumeCapabilities(), call.IsShared) {
		disk.Spec.Storage.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}
	}
	return disk
}

func setSize(disk *cdiv1beta1.DataVolume, size int64) {
	disk.Spec.Storage.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *resource.NewQuantity(size, resource.BinarySI)}
}

// sizeOf returns the size that a disk was made with.
func sizeOf(disk *cdiv1beta1.DataVolume) int64 {
	requests := ptr.Deref(disk.Spec.Storage, cdiv1beta1.StorageSpec{}).Resources.Requests
	return requests.Storage().Value()
}

func (s *Server) ensureDisk(ctx context.Context, wanted *cdiv1beta1.DataVolume, request *csi.CreateVolumeRequest) (*cdiv1beta1.DataVolume, error) {
	existing, source := &cdiv1beta1.DataVolume{}, request.GetVolumeContentSource()
	found, err := s.provider.Get(ctx, wanted.Name, existing)
	switch {
	case err != nil:
		return nil, translate(err)
	case !found:
		if err := s.setSource(ctx, wanted, source); err != nil {
			return nil, err
		}
		return wanted, translate(s.provider.Create(ctx, wanted))
	case !providercluster.IsPersistent(existing), sourceOf(existing) != cmp.Or(source.GetVolume().GetVolumeId(), source.GetSnapshot().GetSnapshotId()),
		sizeOf(existing) < request.GetCapacityRange().GetRequiredBytes(), source == nil && sizeOf(existing) > sizeOf(wanted):
		return nil, status.Errorf(codes.AlreadyExists, "DataVolume %s exists in the provider cluster, with another size or source", wanted.Name)
	}
	return existing, nil
}

// checkFilled reads the disk again, unless it is known to be usable.
func (s *Server) checkFilled(ctx context.Context, disk *cdiv1beta1.DataVolume) error {
	isUsable := func() bool {
		return disk.DeletionTimestamp == nil && (disk.Status.Phase == cdiv1beta1.Succeeded || awaitsFirstVM(disk))
	}
	if !isUsable() {
		if found, err := s.find(ctx, disk.Name, disk); !found {
			return cmp.Or(err, status.Errorf(codes.Unavailable, "DataVolume %s is gone, and is made anew", disk.Name))
		}
	}
	if isUsable() {
		return nil
	}
	if stalls := vmstatus.VolumeStalls(disk); len(stalls) > 0 {
		return pending("%v", stalls[0].Err)
	}
	return pending("CDI is still filling DataVolume %s/%s, in phase %q; if that lasts, read its events", disk.Namespace, disk.Name, disk.Status.Phase)
}

// awaitsFirstVM reports whether the storage makes the disk only once it knows the host.
func awaitsFirstVM(disk *cdiv1beta1.DataVolume) bool {
	return disk.Status.Phase == cdiv1beta1.WaitForFirstConsumer || disk.Status.Phase == cdiv1beta1.PendingPopulation
}

// ValidateVolumeCapabilities confirms what Check accepts, and sharing only for a disk that was made for it.
func (s *Server) ValidateVolumeCapabilities(ctx context.Context, request *csi.ValidateVolumeCapabilitiesRequest) (*csi.ValidateVolumeCapabilitiesResponse, error) {
	disk, capabilities := &cdiv1beta1.DataVolume{}, request.GetVolumeCapabilities()
	if len(capabilities) == 0 || request.GetVolumeId() == "" {
		return nil, call.Require("a volume or its capabilities", "")
	}
	if err := s.get(ctx, request.GetVolumeId(), disk); err != nil {
		return nil, err
	}
	if refusal := status.Convert(call.Check(capabilities...)).Message(); refusal != "" {
		return &csi.ValidateVolumeCapabilitiesResponse{Message: refusal}, nil
	}
	if slices.ContainsFunc(capabilities, call.IsShared) &&
		!slices.Contains(ptr.Deref(disk.Spec.Storage, cdiv1beta1.StorageSpec{}).AccessModes, corev1.ReadWriteMany) {
		return &csi.ValidateVolumeCapabilitiesResponse{Message: "the disk was made for one node"}, nil
	}
	return &csi.ValidateVolumeCapabilitiesResponse{Confirmed: &csi.ValidateVolumeCapabilitiesResponse_Confirmed{VolumeCapabilities: capabilities}}, nil
}
