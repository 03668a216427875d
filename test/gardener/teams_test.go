package gardener

import (
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

func TestRotationBringsAFailedShootBack(t *testing.T) {
	needsSimulatedGuests(t)
	isSlow(t)
	const team = "rotated"
	ctx, d, s := t.Context(), manual.NewDesk(t, land), fromExample(t, "guests", team)
	s.shoot.Namespace, s.shoot.Spec.CredentialsBindingName, s.shoot.Spec.SeedName = "garden-"+team, new("kubevirt"), &land.Gardener.Seed.Name
	d.Write("cloudprofile.yaml", s.profile)
	require.NoError(t, land.AddProject(ctx, s.shoot.Namespace))
	d.Follow("docs/operations/teams.md", "Adding a team", team)
	require.NoError(t, land.Garden.Create(ctx, s.profile))
	require.NoError(t, local.Await(ctx, time.Minute, func() error { return land.Garden.Create(ctx, s.shoot) }))
	s.await(t)
	vms := s.awaitNodes(t, 1)

	d.Run("kubectl -n " + team + " delete secrets -l " + naming.LabelToken)
	eventually(t, func(t require.TestingT) { // an API server remembers a token for some seconds
		output, _ := d.Try("gardener-kubevirt machines --kubeconfig " + team + ".kubeconfig")
		require.Contains(t, output, "Unauthorized")
	})
	patch(t, land.Garden, s.shoot, "metadata: {annotations: {"+v1beta1constants.GardenerOperation+": reconcile}}")
	eventually(t, func(t require.TestingT) {
		require.NoError(t, land.Garden.Get(ctx, client.ObjectKeyFromObject(s.shoot), s.shoot))
		require.Equal(t, gardencorev1beta1.LastOperationStateFailed, s.shoot.Status.LastOperation.State)
	})
	require.True(t, v1beta1helper.HasErrorCode(s.shoot.Status.LastErrors, gardencorev1beta1.ErrorInfraUnauthenticated))

	require.Contains(t, d.Follow("docs/operations/credentials.md", "Rotating a team's token", team), "no longer needs the old token")
	require.NoError(t, land.Garden.Get(ctx, client.ObjectKeyFromObject(s.shoot), s.shoot))
	require.Equal(t, gardencorev1beta1.LastOperationStateSucceeded, s.shoot.Status.LastOperation.State)
	require.Equal(t, vms, s.awaitNodes(t, 1))

	s.delete(t)
	require.Contains(t, d.Follow("docs/operations/teams.md", "Removing a team", team), "Removed Namespace "+team)
}
