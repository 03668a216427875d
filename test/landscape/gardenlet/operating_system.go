package gardenlet

import (
	"context"
	"fmt"
	"time"

	"github.com/Masterminds/semver/v3"
	gardenerimages "github.com/gardener/gardener/imagevector"
	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/gardener/gardener/pkg/component/extensions/operatingsystemconfig"
	nodeagentcomponent "github.com/gardener/gardener/pkg/component/extensions/operatingsystemconfig/original/components/nodeagent"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	secretsutils "github.com/gardener/gardener/pkg/utils/secrets"
	fakesecretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager/fake"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// deployOperatingSystem has Gardener's component write each pool's OperatingSystemConfigs, which pass our webhook.
// It then plays the operating system's extension, and returns each pool's user data.
func (o *operation) deployOperatingSystem(ctx context.Context) (map[string][]byte, error) {
	seed, access := o.plane.Seed, o.plane.kubelets
	for _, name := range []string{v1beta1constants.SecretNameCACluster, v1beta1constants.SecretNameCAKubelet} {
		if err := seed.CreateMissing(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: o.namespace(), Name: name},
			Data:       map[string][]byte{secretsutils.DataKeyCertificateBundle: access.ca.CertificatePEM},
		}); err != nil {
			return nil, err
		}
	}
	workers := o.shoot.Spec.Provider.Workers
	values := &operatingsystemconfig.Values{
		Namespace: o.namespace(), KubernetesVersion: semver.MustParse(local.KubernetesVersion), Workers: workers,
	}
	values.APIServerURL = access.url
	// SSH access stays off, as the images have no server for it.
	values.OriginalValues = operatingsystemconfig.OriginalValues{
		CABundle: string(access.ca.CertificatePEM), ClusterDomain: gardencorev1beta1.DefaultDomain,
		ClusterDNSAddresses: []string{"100.64.0.10"},
		KubeletConfig:       o.shoot.Spec.Kubernetes.Kubelet,
		KubeProxyConfig:     o.shoot.Spec.Kubernetes.KubeProxy, MachineTypes: o.profile.Spec.MachineTypes,
		NodeMonitorGracePeriod: metav1.Duration{Duration: 50 * time.Second},
		Images: map[string]*imagevectorutils.Image{
			gardenerimages.ContainerImageNameGardenerNodeAgent: {
				Repository: new(guests.NodeAgentImage), Tag: new(guests.ImageTag),
			},
			gardenerimages.ContainerImageNamePauseContainer: {Repository: new(guests.BusyboxImage), Tag: new(guests.ImageTag)},
		},
	}
	component := operatingsystemconfig.New(logr.Discard(), seed,
		fakesecretsmanager.New(seed, o.namespace()), values, unusedWait, unusedWait, unusedWait)
	if err := component.Deploy(ctx); err != nil {
		return nil, err
	}

	commands := o.Gateway.Directions()
	if o.needsCSI() {
		redirect, err := access.toAPIServerPort()
		if err != nil {
			return nil, err
		}
		commands += "\n" + redirect
	}
	userData, inShoot := map[string][]byte{}, nodeagentcomponent.GetCertificateSigningRequestClusterRoleBindings()
	for _, pool := range workers {
		configs := component.WorkerPoolNameToOperatingSystemConfigsMap()[pool.Name]
		secret, err := nodeagentcomponent.OperatingSystemConfigSecret(ctx, seed,
			configs.Original.Object, configs.Original.GardenerNodeAgentSecretName, pool, true)
		if err != nil {
			return nil, err
		}
		inShoot = append(inShoot, secret)
		if userData[pool.Name], err = guests.ProvisioningScript(ctx, seed, configs.Init.Object, commands); err != nil {
			return nil, err
		}
	}
	manifests, err := managedresources.NewRegistry(gardenerkubernetes.ShootScheme,
		gardenerkubernetes.ShootCodec, gardenerkubernetes.ShootSerializer).
		AddAllAndSerialize(inShoot...)
	if err != nil {
		return nil, err
	}
	return userData, managedresources.CreateForShoot(ctx, seed, o.namespace(),
		"shoot-gardener-node-agent", managedresources.LabelValueGardener, false, manifests)
}

// awaitOperatingSystem waits as gardenlet does, since a Node can be Ready while gardener-node-agent fails again and again.
func (o *operation) awaitOperatingSystem(ctx context.Context) error {
	return local.Await(ctx, 10*time.Minute, func() error {
		var nodes corev1.NodeList
		if err := o.plane.Shoot.List(ctx, &nodes); err != nil {
			return err
		}
		for _, node := range nodes.Items {
			config, name := &corev1.Secret{}, node.Labels[v1beta1constants.LabelWorkerPoolGardenerNodeAgentSecretName]
			if err := o.plane.Shoot.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: name}, config); err != nil {
				return err
			}
			if node.Annotations[nodeagentv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig] !=
				config.Annotations[nodeagentv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig] {
				return fmt.Errorf("node %s has not applied it; see the journal of its gardener-node-agent", node.Name)
			}
		}
		return nil
	})
}
