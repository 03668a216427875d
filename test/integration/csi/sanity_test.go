package csi_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	driver "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/node"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture/fakenode"
)

// guest is a node plugin whose machine shows the disks that its VM has.
type guest struct {
	*node.Server
	namespace string
	machine   fakenode.Node
}

func (g guest) scanBus(ctx context.Context) error {
	instance, key := &kubevirtv1.VirtualMachineInstance{}, client.ObjectKey{Namespace: g.namespace, Name: "vm"}
	err := cluster.Get(ctx, key, instance)
	for _, disk := range instance.Spec.Domain.Devices.Disks {
		claim := &corev1.PersistentVolumeClaim{}
		if key.Name = disk.Name; slices.ContainsFunc(instance.Status.VolumeStatus, func(volume kubevirtv1.VolumeStatus) bool {
			return volume.Name == disk.Name && volume.Phase == kubevirtv1.VolumeReady
		}) && cluster.Get(ctx, key, claim) == nil {
			_, failure := g.machine.Plug(disk.Serial, disk.Serial, claim.Status.Capacity.Storage().Value())
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (g guest) NodeStageVolume(ctx context.Context, request *csi.NodeStageVolumeRequest) (*csi.NodeStageVolumeResponse, error) {
	if err := g.scanBus(ctx); err != nil {
		return nil, err
	}
	return g.Server.NodeStageVolume(ctx, request)
}

func (g guest) NodeExpandVolume(ctx context.Context, request *csi.NodeExpandVolumeRequest) (*csi.NodeExpandVolumeResponse, error) {
	if err := g.scanBus(ctx); err != nil {
		return nil, err
	}
	return g.Server.NodeExpandVolume(ctx, request)
}

func TestSanity(t *testing.T) {
	r, dir, machine := newRig(t), t.TempDir(), fakenode.New(t)
	r.addVMs("vm")
	server, socket, parameters := driver.NewServer(), filepath.Join(dir, "csi.sock"), filepath.Join(dir, "parameters.yaml")
	csi.RegisterControllerServer(server, r.server)
	csi.RegisterNodeServer(server, guest{node.New(r.tenant.Namespace+"/vm", "north-a", machine.Machine), r.tenant.Namespace, machine})
	go func() { _ = driver.Serve(t.Context(), server, socket) }() // the suite fails if nothing serves
	require.NoError(t, os.WriteFile(parameters, []byte(naming.CSIClassParameter+": "+shared), 0o600))

	output, err := exec.CommandContext(t.Context(), "go", "tool", "csi-sanity", "-ginkgo.no-color", "-ginkgo.seed=1", "-csi.endpoint=unix://"+socket,
		"-csi.testvolumeparameters="+parameters, "-csi.testvolumesize=16777216", "-csi.testvolumeexpandsize=33554432",
		"-csi.mountdir="+filepath.Join(dir, "target"), "-csi.stagingdir="+filepath.Join(dir, "staging")).CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Regexp(t, `SUCCESS! -- [6-9]\d Passed`, string(output))
	t.Logf("%s", output[max(len(output)-160, 0):])
}
