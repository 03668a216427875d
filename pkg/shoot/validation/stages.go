package validation

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Stage is a set of moments at which a Shoot is validated.
type Stage int

const (
	// AtAdmission is when a Shoot is applied. The command line also uses it.
	AtAdmission Stage = 1 << iota
	// AtCreation is in the seed, until a shoot has come up. Unlike admission, it knows the provider namespace.
	AtCreation
)

// stagedRules are the rules that a running shoot may break: it is not stopped for them.
var stagedRules = []struct {
	appliesAt Stage
	check     func(*findings, *gardencorev1beta1.Shoot, *shootpkg.Shoot)
}{
	{AtAdmission, (*findings).enoughAddresses},
	{AtAdmission | AtCreation, (*findings).newNetworks},
	{AtAdmission, (*findings).secondFamily},
	{AtAdmission, (*findings).poolsCanRun},
	{AtAdmission, (*findings).ineffectiveGates},
}

// Check applies the stage's rules to a Shoot that Resolve has returned. It adds their findings to errs, and their
// warnings to the Shoot.
func (s Stage) Check(shoot *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot, errs field.ErrorList) field.ErrorList {
	f := &findings{errs}
	for _, rule := range stagedRules {
		if rule.appliesAt&s != 0 && resolved.Infrastructure != nil { // without one, it has no pools, or too many
			rule.check(f, shoot, resolved)
		}
	}
	return f.list
}

// poolsCanRun refuses pools that can be built, and would not boot or migrate as they ask.
func (f *findings) poolsCanRun(shoot *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot) {
	pools := map[string]*shootpkg.Pool{}
	for _, pool := range resolved.Pools {
		pools[pool.Name] = pool
	}
	for i, worker := range shoot.Spec.Provider.Workers {
		path := shootpkg.WorkersPath().Index(i)
		f.forbiddenIf(worker.ControlPlane != nil, path.Child("controlPlane"),
			"self-hosted shoots are not supported; remove this field")
		if pool := pools[worker.Name]; pool != nil {
			// In the seed, such a pool falls back to Replace.
			f.migration(pool, resolved, path.Child("providerConfig", "hostMaintenance"))
			f.hostAcceptsDisks(pool, path)
			resolved.Warnings = append(resolved.Warnings, gardenLinuxWarnings(pool, path)...)
			resolved.Warnings = append(resolved.Warnings, pinnedMemoryWarnings(pool, resolved.NetworksOf(pool), path)...)
			switch pool.Image.UserDataFormat {
			case v1alpha1.ConfigDrive:
				f.configDrive(pool, resolved, path)
			case v1alpha1.IgnitionQEMU:
				f.rootBus(pool, resolved, path)
			}
		}
	}
}
