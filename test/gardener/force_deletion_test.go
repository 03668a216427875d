package gardener

import (
	"context"
	"crypto/ed25519"
	"testing"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	operationsv1alpha1 "github.com/gardener/gardener/pkg/apis/operations/v1alpha1"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

const forced = v1beta1constants.AnnotationConfirmationForceDeletion + "=true"

// The commands are those under "Forcing a deletion" in docs/operations/shoots.md.
func TestForceDeletionWithABastionAndRevokedCredentials(t *testing.T) {
	needsSimulatedGuests(t)
	isSlow(t)
	s := fromExample(t, "guests", "revoked")
	s.shoot.Spec.Provider.WorkersSettings = nil // a Bastion needs SSH access
	s.shoot.Spec.SeedName = &land.Gardener.Seed.Name
	s.create(t)
	bastion := s.addBastion(t)
	garden := func(args ...string) error {
		_, err := land.Garden.Kubectl(t.Context(), nil, append([]string{"-n", project}, args...)...)
		return err
	}
	awaitStatus := func(check func(require.TestingT, gardencorev1beta1.ShootStatus)) {
		eventually(t, func(t require.TestingT) {
			shoot := &gardencorev1beta1.Shoot{}
			require.NoError(t, land.Garden.Get(context.Background(), client.ObjectKeyFromObject(s.shoot), shoot))
			check(t, shoot.Status)
		})
	}

	require.NoError(t, land.Provider.Delete(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: s.shoot.Name, Name: "gardener"}}))
	// An API server remembers a token for some seconds. The health check tells when it has forgotten this one.
	awaitStatus(func(t require.TestingT, status gardencorev1beta1.ShootStatus) {
		require.Contains(t, v1beta1helper.GetCondition(status.Conditions, gardencorev1beta1.ShootEveryNodeReady).Codes,
			gardencorev1beta1.ErrorInfraUnauthenticated)
	})
	s.requestDeletion(t)
	awaitStatus(func(t require.TestingT, status gardencorev1beta1.ShootStatus) {
		require.Contains(t, status.LastOperation.Description, "shoot has still Bastions")
	})
	require.ErrorContains(t, garden("annotate", "shoot", s.shoot.Name, forced), "error codes")

	require.NoError(t, garden("annotate", "bastions.operations.gardener.cloud", bastion.Name, forced))
	awaitStatus(func(t require.TestingT, status gardencorev1beta1.ShootStatus) {
		require.True(t, v1beta1helper.HasErrorCode(status.LastErrors, gardencorev1beta1.ErrorInfraUnauthenticated), status.LastOperation)
	})
	require.NoError(t, garden("annotate", "shoot", s.shoot.Name, forced))
	s.awaitGone(t)
	require.Len(t, s.instances(t), 2, "the node and the bastion remain, for `orphans` to remove")
}

func (s *testShoot) addBastion(t *testing.T) *operationsv1alpha1.Bastion {
	public, _, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	key, err := ssh.NewPublicKey(public)
	require.NoError(t, err)
	bastion := &operationsv1alpha1.Bastion{ObjectMeta: metav1.ObjectMeta{Namespace: project, Name: s.shoot.Name}}
	bastion.Spec = fixture.Patch(t, bastion.Spec, "shootRef: {name: "+s.shoot.Name+"}, ingress: [{ipBlock: {cidr: 192.0.2.0/24}}]")
	bastion.Spec.SSHPublicKey = string(ssh.MarshalAuthorizedKey(key))
	require.NoError(t, land.Garden.Create(t.Context(), bastion))
	eventually(t, func(t require.TestingT) {
		require.NoError(t, land.Garden.Get(context.Background(), client.ObjectKeyFromObject(bastion), bastion))
		require.NotNil(t, bastion.Status.Ingress, bastion.Status.Conditions)
	})
	return bastion
}
