package providerkubevirt

import "embed"

// ProviderClusterManifests holds the files in example/provider-cluster, which `gardener-kubevirt tenant` fills in.
//
//go:embed example/provider-cluster/*.yaml
var ProviderClusterManifests embed.FS
