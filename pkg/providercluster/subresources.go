package providercluster

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// subresources is the group of KubeVirt's API server, which acts on VMs for those who may not change them.
var subresources = schema.GroupVersion{Group: kubevirtv1.SubresourceGroupName, Version: kubevirtv1.GroupVersion.Version}

func (c *Client) putSubresource(ctx context.Context, of kind, key client.ObjectKey, subresource string, options any) error {
	server, err := c.discoveryClient()
	if err != nil {
		return err
	}
	body, err := json.Marshal(options)
	if err != nil {
		return err
	}
	return server.RESTClient().Put().
		AbsPath("apis", subresources.String(), "namespaces", key.Namespace, of.resource, key.Name, subresource).
		SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).Do(ctx).Error()
}
