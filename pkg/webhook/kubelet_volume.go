package webhook

import (
	"context"
	_ "embed"

	"github.com/coreos/go-systemd/v22/unit"
	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	gardencontext "github.com/gardener/gardener/extensions/pkg/webhook/context"
	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/utils"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// kubeletVolumeScript prepares the disk with the serial in its argument as gardener-node-agent would.
//
//go:embed kubelet-volume.sh
var kubeletVolumeScript []byte

const kubeletVolumeScriptPath = nodeagentv1alpha1.BaseDir + "/kubevirt-kubelet-volume.sh"

// kubeletVolumeMutator has a new node find the kubelet's data volume by its serial. gardener-node-agent looks for a
// disk of exactly the volume's size, which neither CDI's Filesystem volumes nor provisioners that round can promise.
// It wraps the generic mutator, because that does not tell an ensurer which pool a config is for.
type kubeletVolumeMutator struct {
	extensionswebhook.Mutator
	seedClient client.Client
}

func (m *kubeletVolumeMutator) Mutate(ctx context.Context, object, old client.Object) error {
	err := m.Mutator.Mutate(ctx, object, old)
	config, ok := object.(*extensionsv1alpha1.OperatingSystemConfig)
	if err != nil || !ok || config.DeletionTimestamp != nil ||
		config.Spec.Purpose != extensionsv1alpha1.OperatingSystemConfigPurposeProvision {
		return err
	}
	cluster, err := gardencontext.NewGardenContext(m.seedClient, config).GetCluster(ctx)
	if err != nil {
		return err
	}
	serial, err := kubeletVolumeSerial(cluster.Shoot, config.Labels[v1beta1constants.LabelWorkerPool])
	if err != nil || serial == "" {
		return err
	}
	config.Spec.Files = extensionswebhook.EnsureFileWithPath(config.Spec.Files, extensionsv1alpha1.File{
		Path:        kubeletVolumeScriptPath,
		Permissions: new(int32(0o755)),
		Content: extensionsv1alpha1.FileContent{Inline: &extensionsv1alpha1.FileContentInline{
			Encoding: string(extensionsv1alpha1.B64FileCodecID), Data: utils.EncodeBase64(kubeletVolumeScript),
		}},
	})
	// Validation keeps out of a serial whatever means something to systemd.
	command := kubeletVolumeScriptPath + " " + serial
	return ensureInitDropIn(config.Spec.Units, "kubevirt-kubelet-volume.conf",
		unit.NewUnitOption("Service", "ExecStartPre", command))
}

// kubeletVolumeSerial returns nothing for a pool without such a volume, and for a LUN, which has no serial of ours.
func kubeletVolumeSerial(shoot *gardencorev1beta1.Shoot, poolName string) (string, error) {
	for _, pool := range shoot.Spec.Provider.Workers {
		if pool.Name != poolName || pool.KubeletDataVolumeName == nil {
			continue
		}
		config, err := decode.Stored[v1alpha1.WorkerConfig](pool.ProviderConfig)
		if err != nil {
			return "", err
		}
		return shootpkg.GuestSerial(shootpkg.DiskDevice(*pool.KubeletDataVolumeName,
			ptr.Deref(config.Devices, v1alpha1.Devices{}).Disks)), nil
	}
	return "", nil
}
