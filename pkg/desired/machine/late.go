package machine

import (
	"strings"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
)

// LatePrefix starts what the driver writes on a Machine whose VM runs, and whose node takes too long.
const LatePrefix = "The node has not joined: "

// IsLate reports whether a Machine's last operation says that.
func IsLate(machine *machinev1alpha1.Machine) bool {
	return machine.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending &&
		strings.HasPrefix(machine.Status.LastOperation.Description, LatePrefix)
}
