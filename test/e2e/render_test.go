package e2e

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// requireAsRendered compares what the shoot has in the provider cluster with what render prints.
func (s *testShoot) requireAsRendered() {
	s.Helper()
	profile, _ := s.manifests(s.applied)
	live, err := land.Garden.Kubectl(s.Context(), nil, "get", "shoot", "-n", project, s.name, "-o", "yaml")
	require.NoError(s, err)
	rendered := commandLine(s.T, live, "render", "-o", "json", "-f", "-", "-f",
		manifestFile(s.T, profile), "--provider-namespace", s.tenant.Namespace)
	created, err := land.Provider.Kubectl(s.Context(), nil, "get", "-o", "json",
		"-n", s.tenant.Namespace, "-l", labels.Set(s.ownerLabels()).String(),
		"network-attachment-definitions,networkpolicies,leases,datavolumes,secrets,virtualmachines")
	require.NoError(s, err)
	require.Equal(s, withoutGenerated(s.T, rendered), withoutGenerated(s.T, created))
}

// generated matches machine names, and the identities that are derived from them.
var generated = regexp.MustCompile(`(-z\d+)-\w+-\w{5}|"?02(?::[0-9a-f]{2}){5}"?|uuid: \S+`)

// foundOut matches what only the provider cluster knows, and the annotations that are empty without it.
var foundOut = regexp.MustCompile(`(?m)^ *(?:[aA]nnotations:(?: null)?|\S+/addresses-move: \S+)\n`)

// withoutGenerated returns a List's items in a form without what is generated, set by the API server, or left out by render.
func withoutGenerated(t *testing.T, listJSON string) []string {
	var objects struct {
		Items []struct {
			Kind     string
			Metadata struct {
				Name, Namespace     string
				Labels, Annotations map[string]string
				OwnerReferences     []metav1.OwnerReference
			}
			Spec       json.RawMessage
			Data       map[string][]byte
			StringData map[string]string
		}
	}
	require.NoError(t, json.Unmarshal([]byte(listJSON), &objects))
	var texts []string
	for _, object := range objects.Items {
		if object.Metadata.OwnerReferences != nil {
			continue // made by KubeVirt, from a VM's template
		}
		if object.Kind == "Lease" && object.Metadata.Labels[naming.LabelAddress] == "" {
			continue // it is for the operator
		}
		if object.Data != nil {
			object.Data, object.StringData = nil, map[string]string{
				bootdata.NetworkDataKey: string(object.Data[bootdata.NetworkDataKey]),
			}
		}
		texts = append(texts, generated.ReplaceAllString(foundOut.ReplaceAllString(fixture.YAML(t, object), ""), "$1"))
	}
	require.NotEmpty(t, texts)
	return slices.Sorted(slices.Values(texts))
}
