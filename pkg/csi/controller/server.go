// Package controller makes a shoot's disks and snapshots in its provider namespace, and plugs the disks into its VMs.
package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/keymutex"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Server is CSI's controller service. Every call can be repeated after failing at any step.
type Server struct {
	csi.UnimplementedControllerServer
	// Patience bounds a call's wait for KubeVirt, CDI and the storage. It is below the sidecars' time-out, so that they learn the cause.
	Patience time.Duration

	provider *providercluster.Scope
	// cache holds VMs and instances as reduce leaves them. It watches from the first attach, detach or deletion on.
	cache  *providercluster.Cache
	config cloudconfig.Config

	calls call.InFlight
	// vms keeps the requests for one VM apart, as KubeVirt's patches for them would collide.
	vms keymutex.KeyMutex
	// requests holds, by disk, the VM that was asked to plug it in, until the cache shows that. An answer may have been lost.
	requests *utilcache.Expiring
}

// New returns a Server whose watches last until ctx ends.
func New(ctx context.Context, provider *providercluster.Scope, config cloudconfig.Config) (*Server, error) {
	const vmLocks = 64
	objects, err := provider.WatchReduced(ctx, reduce)
	return &Server{
		Patience: 2 * time.Minute, provider: provider, cache: objects, config: config,
		vms: keymutex.NewHashed(vmLocks), requests: utilcache.NewExpiring(),
	}, err
}

// ControllerGetCapabilities lists what the sidecars may call.
func (*Server) ControllerGetCapabilities(context.Context, *csi.ControllerGetCapabilitiesRequest) (*csi.ControllerGetCapabilitiesResponse, error) {
	response := &csi.ControllerGetCapabilitiesResponse{}
	for _, kind := range []csi.ControllerServiceCapability_RPC_Type{
		csi.ControllerServiceCapability_RPC_CREATE_DELETE_VOLUME, csi.ControllerServiceCapability_RPC_PUBLISH_UNPUBLISH_VOLUME,
		csi.ControllerServiceCapability_RPC_CREATE_DELETE_SNAPSHOT, csi.ControllerServiceCapability_RPC_LIST_SNAPSHOTS,
		csi.ControllerServiceCapability_RPC_CLONE_VOLUME, csi.ControllerServiceCapability_RPC_EXPAND_VOLUME,
	} {
		response.Capabilities = append(response.Capabilities, &csi.ControllerServiceCapability{
			Type: &csi.ControllerServiceCapability_Rpc{Rpc: &csi.ControllerServiceCapability_RPC{Type: kind}},
		})
	}
	return response, nil
}

// find reads one of the shoot's persistent disks or snapshots. A team writes the handles in its PersistentVolumes, so a node's
// own disk and another shoot's count as missing.
func (s *Server) find(ctx context.Context, name string, into client.Object) (bool, error) {
	if len(k8svalidation.IsDNS1123Subdomain(name)) > 0 {
		return false, nil
	}
	found, err := s.provider.Get(ctx, name, into)
	if errorclass.Of(err) == errorclass.NameClash {
		return false, nil
	}
	return found && providercluster.IsPersistent(into), translate(err)
}

// get is find for what must exist.
func (s *Server) get(ctx context.Context, name string, into client.Object) error {
	found, err := s.find(ctx, name, into)
	if err == nil && (!found || into.GetDeletionTimestamp() != nil) {
		return status.Errorf(codes.NotFound, "the shoot has no volume or snapshot %s in provider namespace %s; "+
			"to use a kept one, run `gardener-kubevirt volumes adopt`", name, s.provider.Namespace())
	}
	return err
}

// claimOf returns a disk's claim, which CDI makes a moment after the DataVolume.
func (s *Server) claimOf(ctx context.Context, disk *cdiv1beta1.DataVolume) (*corev1.PersistentVolumeClaim, error) {
	claim := &corev1.PersistentVolumeClaim{}
	found, err := s.provider.Read(ctx, client.ObjectKeyFromObject(disk), claim)
	if err == nil && (!found || !metav1.IsControlledBy(claim, disk)) {
		return nil, status.Errorf(codes.Unavailable, "DataVolume %s in the provider cluster has no claim yet", disk.Name)
	}
	return claim, translate(err)
}

// errPending is a wait's state, and becomes its error once the patience is over.
type errPending struct{ error }

func (e errPending) GRPCStatus() *status.Status {
	return status.New(codes.DeadlineExceeded, e.Error())
}

func pending(format string, args ...any) error {
	return errPending{fmt.Errorf(format, args...)}
}

// await calls check, at the times that repeat chooses, for as long as it returns pending.
func (s *Server) await(ctx context.Context, repeat func(context.Context, func() (bool, error)) error, check func() error) error {
	patience, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	var state errPending
	err := repeat(patience, func() (bool, error) {
		err := check()
		if errors.As(err, &state) {
			return false, nil
		}
		return true, err
	})
	if wait.Interrupted(err) && state.error != nil {
		return state
	}
	return translate(err)
}

// translate gives an error a code. Only a refusal gets one that the sidecars take as final: after any other error the object
// may exist, and they must go on until they can delete it.
func translate(err error) error {
	if _, hasCode := status.FromError(err); hasCode {
		return err
	}
	return status.Error(cmp.Or(map[errorclass.Class]codes.Code{
		errorclass.InvalidInput: codes.InvalidArgument, errorclass.QuotaExceeded: codes.ResourceExhausted, errorclass.NameClash: codes.AlreadyExists,
	}[errorclass.Of(err)], codes.Unavailable), err.Error())
}
