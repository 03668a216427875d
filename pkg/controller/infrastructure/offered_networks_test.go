package infrastructure

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestAFormerNamespaceCountsWhileItHoldsAClaimOfEitherFamily(t *testing.T) {
	network := fixture.Case{Spec: fixture.DualStack, Networks: fixture.DualStackNodeNetwork}.Resolved(t).Networks[0]
	network.ProfileNetwork, network.ClaimNamespace = "prod", "new"
	for address, expected := range map[string][]string{"10.244.20.10": {"old"}, "fd00:20::10": {"old"}, "10.1.1.1": nil} {
		machine := desiredmachine.Machine{Class: &v1alpha1.MachineProviderSpec{Owner: fixture.Owner}, Name: "vm"}
		claim := machine.AddressClaim(network.Name, netip.MustParseAddr(address))
		server := httptest.NewTLSServer(http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
			assert.NoError(t, json.NewEncoder(writer).Encode(metav1.PartialObjectMetadataList{
				TypeMeta: naming.TypeMeta(metav1.SchemeGroupVersion, "PartialObjectMetadataList"),
				Items:    []metav1.PartialObjectMetadata{{ObjectMeta: claim.ObjectMeta}},
			}))
		}))
		t.Cleanup(server.Close)
		ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		api, err := providercluster.NewClients("test").For(credentials.Credentials{Server: server.URL, CA: string(ca), Namespace: "tenant", Token: "a"})
		require.NoError(t, err)

		former, err := formerClaimNamespaces(t.Context(), &providercluster.Scope{Client: api, Owner: fixture.Owner}, network,
			&v1alpha1.InfrastructureStatus{ClaimNamespaces: []string{"old"}})
		require.NoError(t, err)
		assert.Equal(t, expected, former, address)
	}
}
