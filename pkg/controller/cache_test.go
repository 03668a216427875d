package controller

import (
	"testing"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/require"
)

func TestEqualProfilesShareTheirBytes(t *testing.T) {
	transform := CacheTransform()
	cached := func(profile string) []byte {
		cluster := &extensionsv1alpha1.Cluster{}
		cluster.Spec.CloudProfile.Raw = []byte(profile)
		_, err := transform(cluster)
		require.NoError(t, err)
		require.Equal(t, profile, string(cluster.Spec.CloudProfile.Raw))
		return cluster.Spec.CloudProfile.Raw
	}
	first, other := cached("one"), cached("two")
	require.Same(t, &first[0], &cached("one")[0])
	require.Same(t, &other[0], &cached("two")[0])
}
