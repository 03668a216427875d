package controller

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// ControllerExpandVolume grows the disk's claim. The node plugin then waits until its guest sees the size.
func (s *Server) ControllerExpandVolume(ctx context.Context, request *csi.ControllerExpandVolumeRequest) (*csi.ControllerExpandVolumeResponse, error) {
	if request.GetCapacityRange() == nil || request.GetVolumeId() == "" {
		return nil, call.Require("a volume or its size", "")
	}
	size, err := sizeIn(request.GetCapacityRange())
	disk := &cdiv1beta1.DataVolume{}
	if err == nil {
		err = s.get(ctx, request.GetVolumeId(), disk)
	}
	if err == nil {
		err = s.growClaim(providercluster.WithReason(ctx, "its claim in the shoot has grown"), disk, size)
	}
	if err == nil {
		err = s.await(ctx, providercluster.Poll, func() error { return s.checkGrown(ctx, disk) })
	}
	if err != nil {
		return nil, err
	}
	return &csi.ControllerExpandVolumeResponse{CapacityBytes: size, NodeExpansionRequired: true}, nil
}

func (s *Server) growClaim(ctx context.Context, disk *cdiv1beta1.DataVolume, size int64) error {
	claim, err := s.claimOf(ctx, disk)
	if err != nil {
		return err
	}
	if ptr.Deref(claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem) == corev1.PersistentVolumeFilesystem {
		overhead, err := s.overheadOf(ctx, disk.Name)
		if err != nil {
			return err
		}
		// KubeVirt takes the overhead off the free space, of which the claim's file system has already taken its own.
		size = aligned(int64(math.Ceil(float64(size) / (1 - overhead) / (1 - overhead))))
	}
	if claim.Spec.Resources.Requests.Storage().Value() >= size {
		return nil
	}
	err = s.provider.GrowClaim(ctx, claim, *resource.NewQuantity(size, resource.BinarySI))
	if errorclass.Of(err) == errorclass.Unauthorized {
		return status.Errorf(codes.PermissionDenied, "%v: have the operator give the team the grant `volume-expansion`", err)
	}
	return translate(err)
}

// overheadOf returns the share of a claim that KubeVirt keeps from the guest. It grows an image only when it sees the claim
// of a plugged disk grow, so the claim must wait for that.
func (s *Server) overheadOf(ctx context.Context, disk string) (float64, error) {
	const usual, highest = 0.06, 0.5
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := s.cache.List(ctx, &instances); err != nil {
		return 0, translate(err)
	}
	for i := range instances.Items {
		if instance := &instances.Items[i]; isReady(instance, disk) {
			claim := ptr.Deref(statusIn(instance, disk).PersistentVolumeClaimInfo, kubevirtv1.PersistentVolumeClaimInfo{})
			if overhead, err := strconv.ParseFloat(string(ptr.Deref(claim.FilesystemOverhead, "")), 64); err == nil && overhead >= 0 {
				return min(overhead, highest), nil
			}
			return usual, nil
		}
	}
	return 0, status.Errorf(codes.Unavailable, "the disk %s is a file in the provider's storage, and grows once a pod uses it", disk)
}

// checkGrown goes by the claim's status, which needs no right beyond the namespace.
func (s *Server) checkGrown(ctx context.Context, disk *cdiv1beta1.DataVolume) error {
	claim, err := s.claimOf(ctx, disk)
	if err != nil || claim.Status.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 {
		return err
	}
	cause := "read its events"
	for _, condition := range claim.Status.Conditions {
		if condition.Type == corev1.PersistentVolumeClaimFileSystemResizePending {
			return nil // the rest is done on the host, once a VM has the disk
		}
		cause = cmp.Or(condition.Message, cause)
	}
	return pending("the storage has not yet grown the claim %s/%s in the provider cluster: %s", claim.Namespace, claim.Name, cause)
}
