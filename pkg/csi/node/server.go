// Package node mounts the disks that KubeVirt has plugged into one node's VM. It has no access to the provider cluster.
package node

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	mountutils "k8s.io/mount-utils"
	utilexec "k8s.io/utils/exec"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
)

// maxVolumes is far below the 256 disks of a SCSI bus, as KubeVirt attaches all of a VM's volumes anew at each change.
const maxVolumes = 64

// Machine is what the plugin uses of its node.
type Machine struct {
	// Sys and Dev are the directories /sys and /dev.
	Sys, Dev string
	Mounter  mountutils.Interface
	Exec     utilexec.Interface
	// Patience is how long the guest's kernel may take to show a disk that is plugged in or grown.
	Patience time.Duration
}

// ThisMachine returns the one that the program runs on.
func ThisMachine() Machine {
	return Machine{Sys: "/sys", Dev: "/dev", Mounter: mountutils.NewWithoutSystemd(""), Exec: utilexec.New(), Patience: 20 * time.Second}
}

// Server is CSI's node service. Every call can be repeated after failing at any step.
type Server struct {
	csi.UnimplementedNodeServer
	machine  Machine
	id, zone string
	calls    call.InFlight
	// emptyUpTo holds, by serial, how far a search for data has got, so that it can outlast the kubelet's time-out.
	emptyUpTo sync.Map
	// waitsForSize counts, by volume and size, the calls that have waited in vain for a disk to grow.
	waitsForSize sync.Map
}

// New returns the Server of the node with this ID, which is the namespace and the name of its VM.
func New(id, zone string, machine Machine) *Server {
	return &Server{machine: machine, id: id, zone: zone}
}

// NodeGetInfo leaves out the host: a migration changes it, and a kubelet refuses a changed topology.
func (s *Server) NodeGetInfo(context.Context, *csi.NodeGetInfoRequest) (*csi.NodeGetInfoResponse, error) {
	return &csi.NodeGetInfoResponse{
		NodeId: s.id, MaxVolumesPerNode: maxVolumes,
		AccessibleTopology: &csi.Topology{Segments: map[string]string{corev1.LabelTopologyZone: s.zone}},
	}, nil
}

// NodeGetCapabilities lists what the kubelet may call.
func (*Server) NodeGetCapabilities(context.Context, *csi.NodeGetCapabilitiesRequest) (*csi.NodeGetCapabilitiesResponse, error) {
	response := &csi.NodeGetCapabilitiesResponse{}
	for _, kind := range []csi.NodeServiceCapability_RPC_Type{
		csi.NodeServiceCapability_RPC_STAGE_UNSTAGE_VOLUME, csi.NodeServiceCapability_RPC_GET_VOLUME_STATS, csi.NodeServiceCapability_RPC_EXPAND_VOLUME,
	} {
		response.Capabilities = append(response.Capabilities, &csi.NodeServiceCapability{
			Type: &csi.NodeServiceCapability_Rpc{Rpc: &csi.NodeServiceCapability_RPC{Type: kind}},
		})
	}
	return response, nil
}

// change runs work unless the request is invalid, or another call is changing the volume.
func (s *Server) change(volume string, invalid error, work func() error) error {
	if err := cmp.Or(call.Require("a volume", volume), invalid); err != nil {
		return err
	}
	end, err := s.calls.Begin(volume)
	if err != nil {
		return err
	}
	defer end()
	return translate(work())
}

func translate(err error) error {
	if _, hasCode := status.FromError(err); hasCode {
		return err
	}
	return status.Error(codes.Internal, err.Error())
}
