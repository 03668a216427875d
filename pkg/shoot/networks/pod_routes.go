package networks

import (
	"encoding/json"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
)

// PodRouting is how a shoot's networking extension takes packets from one node's pods to another's.
type PodRouting int

const (
	// Overlay needs nothing of the node network. It also stands for an extension that we do not know.
	Overlay PodRouting = iota
	// NodeRoutes has each node route to the others' pods, which needs a node network that passes any source address.
	NodeRoutes
	// CloudRoutes counts on the cloud's route controller, and KubeVirt has none.
	CloudRoutes
	// OwnRoutes is CloudRoutes by the owner's explicit choice.
	OwnRoutes
)

func isKnown(networking *gardencorev1beta1.Networking) bool {
	return networking != nil && networking.Type != nil && (*networking.Type == "calico" || *networking.Type == "cilium")
}

// HasKnownOverlay is false for an extension that we do not know.
func HasKnownOverlay(networking *gardencorev1beta1.Networking) bool {
	return isKnown(networking) && PodRoutingOf(networking) == Overlay
}

// PodRoutingOf reads the config of Gardener's Calico or Cilium extension, which is theirs to validate.
func PodRoutingOf(networking *gardencorev1beta1.Networking) PodRouting {
	if !isKnown(networking) {
		return Overlay
	}
	var config struct {
		Overlay *struct {
			Enabled         bool  `json:"enabled"`
			CreatePodRoutes *bool `json:"createPodRoutes"`
		} `json:"overlay"`
		// These are Calico's and Cilium's older ways to say that there is no overlay.
		Backend string `json:"backend"`
		Tunnel  string `json:"tunnel"`
	}
	if raw := networking.ProviderConfig; raw != nil && json.Unmarshal(raw.Raw, &config) != nil {
		return Overlay
	}
	switch overlay := config.Overlay; {
	case overlay == nil:
		if config.Backend == "none" || config.Tunnel == "disabled" ||
			*networking.Type == "calico" && slices.Contains(networking.IPFamilies, gardencorev1beta1.IPFamilyIPv6) {
			return CloudRoutes
		}
		return Overlay
	case overlay.Enabled:
		return Overlay
	case overlay.CreatePodRoutes == nil:
		return CloudRoutes
	case *overlay.CreatePodRoutes:
		return NodeRoutes
	}
	return OwnRoutes
}
