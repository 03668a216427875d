package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CloudProfileConfig is the providerConfig of a CloudProfile or NamespacedCloudProfile.
//
// +kubebuilder:object:root=true
type CloudProfileConfig struct {
	metav1.TypeMeta `json:",inline"`

	// MachineImages says where each image version of the profile comes from.
	MachineImages []MachineImages `json:"machineImages,omitempty"`
	// MachineTypes extends the profile's machine types of the same names.
	MachineTypes []MachineType `json:"machineTypes,omitempty"`
}

// MachineImages holds the versions of one image.
type MachineImages struct {
	// Name is the image's name in the profile.
	Name string `json:"name"`
	// Versions lists the image's versions.
	Versions []MachineImageVersion `json:"versions"`
}

// MachineImageVersion says where one version of an image comes from.
type MachineImageVersion struct {
	// Version is the version in the profile.
	Version string `json:"version"`

	ImageSource `json:",inline"`
}

// ImageSource is a disk image that CDI can fetch.
type ImageSource struct {
	// SourceURL is the image's http or https URL.
	SourceURL string `json:"sourceURL,omitempty"`
}

// MachineType extends one of the profile's machine types.
type MachineType struct {
	// Name is the machine type's name in the profile.
	Name string `json:"name"`
	// Limits caps what a VM may use. None may be below the type's own size, and an unset limit stays unset.
	Limits *Resources `json:"limits,omitempty"`
}

// Resources are amounts of CPU and memory, each optional.
type Resources struct {
	// CPU is a number of CPUs.
	CPU *resource.Quantity `json:"cpu,omitempty"`
	// Memory is an amount of memory.
	Memory *resource.Quantity `json:"memory,omitempty"`
}
