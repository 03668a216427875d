package machinedriver

import (
	"context"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// GetVolumeIDs returns the volumes whose detachment a drain should wait for.
func (d *Driver) GetVolumeIDs(
	_ context.Context, request *mcmdriver.GetVolumeIDsRequest,
) (*mcmdriver.GetVolumeIDsResponse, error) {
	response := &mcmdriver.GetVolumeIDsResponse{}
	for _, volume := range request.PVSpecs {
		if volume.CSI != nil && volume.CSI.Driver == naming.CSIDriverName {
			response.VolumeIDs = append(response.VolumeIDs, volume.CSI.VolumeHandle)
		}
	}
	return response, nil
}
