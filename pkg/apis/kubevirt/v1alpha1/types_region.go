package v1alpha1

// Region holds what is particular to the provider cluster of one region.
type Region struct {
	// Name is the region's name in the profile.
	Name string `json:"name"`
	// Servers are the URLs of the cluster's API server. A new Shoot's credentials must lead to one of them. Default: any.
	Servers []string `json:"servers,omitempty"`
	// HostRegion is the value of the hosts' label topology.kubernetes.io/region, or `default` for hosts without it. Default: name.
	HostRegion string `json:"hostRegion,omitempty"`
	// MachineImages add to the top level's, or replace those of the same name, version and architecture.
	MachineImages []MachineImages `json:"machineImages,omitempty"`
	// VolumeTypes add to the top level's, or replace those of the same name.
	VolumeTypes []VolumeType `json:"volumeTypes,omitempty"`
	// Networks add to the top level's, or replace those of the same name.
	Networks []ProfileNetwork `json:"networks,omitempty"`
	// PodNetwork replaces the top level's.
	PodNetwork *PodNetwork `json:"podNetwork,omitempty"`
	// LoadBalancers replaces the top level's.
	LoadBalancers *LoadBalancers `json:"loadBalancers,omitempty"`
	// EgressCIDRs replace the top level's, also with an empty list.
	EgressCIDRs []string `json:"egressCIDRs,omitzero"`
}
