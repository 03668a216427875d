package neighbours

import (
	"context"
	"errors"
	"path"

	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/utils"
	"github.com/go-logr/logr"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

type (
	config  = extensionsv1alpha1.OperatingSystemConfig
	units   = []extensionsv1alpha1.Unit
	files   = []extensionsv1alpha1.File
	inPlace = extensionsv1alpha1.InPlaceUpdatesStatus
)

// operatingSystem makes the user data of every image.
type operatingSystem struct{ neighbours }

func (o operatingSystem) Reconcile(ctx context.Context, _ logr.Logger, osc *config) ([]byte, units, files, *inPlace, error) {
	if osc.Spec.Purpose != extensionsv1alpha1.OperatingSystemConfigPurposeProvision {
		return nil, nil, nil, nil, nil
	}
	if o.gateway != nil {
		script, err := guests.ProvisioningScript(ctx, o.client, osc, o.gateway.Directions())
		return script, nil, nil, nil, err
	}
	script, scriptErr := guests.ProvisioningScript(ctx, o.client, osc, "")
	secret, err := configSecretOf(osc)
	return append(script, simulated.UserData(secret)...), nil, nil, nil, errors.Join(scriptErr, err)
}

// configSecretOf returns the name of the Secret in the shoot from which gardener-node-agent is told to go on.
func configSecretOf(osc *config) (string, error) {
	for _, file := range osc.Spec.Files {
		if matches, _ := path.Match(nodeagentv1alpha1.BaseDir+"/config*.yaml", file.Path); !matches {
			continue
		}
		var agent nodeagentv1alpha1.NodeAgentConfiguration
		content, err := utils.DecodeBase64(file.Content.Inline.Data)
		err = errors.Join(err, yaml.Unmarshal(content, &agent))
		return agent.Controllers.OperatingSystemConfig.SecretName, err
	}
	return "", errors.New("it has no configuration for gardener-node-agent")
}

func (o operatingSystem) Restore(ctx context.Context, log logr.Logger, osc *config) ([]byte, units, files, *inPlace, error) {
	return o.Reconcile(ctx, log, osc)
}

func (operatingSystem) Migrate(context.Context, logr.Logger, *config) error     { return nil }
func (operatingSystem) Delete(context.Context, logr.Logger, *config) error      { return nil }
func (operatingSystem) ForceDelete(context.Context, logr.Logger, *config) error { return nil }
