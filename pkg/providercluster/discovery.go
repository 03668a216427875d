package providercluster

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func (c *Client) discoveryClient() (*discovery.DiscoveryClient, error) {
	httpClient, err := newHTTPClient(c.config, requestTimeout, answerTransport{scale: 1})
	if err != nil {
		return nil, err
	}
	return discovery.NewDiscoveryClientForConfigAndClient(c.config, httpClient)
}

// KubernetesVersion returns the version of the provider cluster's API server.
func (c *Client) KubernetesVersion() (string, error) {
	server, err := c.discoveryClient()
	if err != nil {
		return "", err
	}
	version, err := server.ServerVersion()
	if err != nil {
		return "", c.classify(err, "get", kind{resource: "the version"}, client.ObjectKey{})
	}
	return version.GitVersion, nil
}

// EnforcesSourceRanges is false under OVN-Kubernetes, which takes the place of kube-proxy and has no code for them.
func (c *Client) EnforcesSourceRanges() (bool, error) {
	isServed, err := c.ServesOVNKubernetes()
	return !isServed, err
}

// ServesOVNKubernetes goes by its API group, which every user may see.
func (c *Client) ServesOVNKubernetes() (bool, error) {
	server, err := c.discoveryClient()
	if err != nil {
		return false, err
	}
	server.UseLegacyDiscovery = true // it lists the groups without their resources
	served, err := server.ServerGroups()
	if err != nil {
		return false, c.classify(err, "list", kind{resource: "the API groups"}, client.ObjectKey{})
	}
	return slices.ContainsFunc(served.Groups, func(group metav1.APIGroup) bool { return group.Name == "k8s.ovn.org" }), nil
}
