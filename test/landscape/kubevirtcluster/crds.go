package kubevirtcluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// crdSources are the packages whose types the schemas are generated from.
var crdSources = []string{
	"kubevirt.io/api/core/v1",
	"kubevirt.io/api/instancetype/v1beta1",
	"kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1",
}

// servedKinds are the generated kinds to install, and whether each has a status subresource when it is really installed.
var servedKinds = map[string]bool{
	"VirtualMachine": true, "VirtualMachineInstance": false, "VirtualMachineInstanceMigration": true, "DataVolume": true,
	"KubeVirt": false, "StorageProfile": true, "DataSource": false,
	naming.KindInstancetype: false, naming.KindClusterInstancetype: false,
	naming.KindPreference: false, naming.KindClusterPreference: false,
}

// shortNames are added by KubeVirt's operator, like the subresources.
var shortNames = map[string][]string{"VirtualMachine": {"vm", "vms"}, "VirtualMachineInstance": {"vmi", "vmis"}}

// loadCRDs returns the provider cluster's CRDs. The files in the directory KUBEVIRT_CRDS, if that is set, replace the
// generated ones of the same name: that is how to test against a release's own schemas.
func loadCRDs(ctx context.Context, runner *local.Runner) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	generatedDir, err := generateCRDs(ctx, runner)
	if err != nil {
		return nil, err
	}
	generated, err := readCRDs(generatedDir)
	if err != nil {
		return nil, err
	}
	byName := map[string]*apiextensionsv1.CustomResourceDefinition{}
	for _, crd := range generated {
		if hasStatus, served := servedKinds[crd.Spec.Names.Kind]; served {
			// KubeVirt adds the subresource when it installs its CRDs, so its types do not declare it.
			if hasStatus {
				crd.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{
					Status: &apiextensionsv1.CustomResourceSubresourceStatus{},
				}
			}
			if strings.HasPrefix(crd.Spec.Names.Kind, "VirtualMachineCluster") {
				crd.Spec.Scope = apiextensionsv1.ClusterScoped
			}
			crd.Spec.Names.ShortNames = append(crd.Spec.Names.ShortNames, shortNames[crd.Spec.Names.Kind]...)
			byName[crd.Name] = crd
		}
	}

	multusDir, err := runner.ModuleDir(ctx, "github.com/k8snetworkplumbingwg/network-attachment-definition-client")
	if err != nil {
		return nil, err
	}
	paths := []string{filepath.Join(multusDir, "artifacts", "networks-crd.yaml")}
	snapshotDir, err := runner.ModuleDir(ctx, "github.com/kubernetes-csi/external-snapshotter/client/v8")
	if err != nil {
		return nil, err
	}
	paths = append(paths, filepath.Join(snapshotDir, "config", "crd", "snapshot.storage.k8s.io_volumesnapshots.yaml"))
	if dir := os.Getenv("KUBEVIRT_CRDS"); dir != "" {
		paths = append(paths, dir)
	}
	given, err := readCRDs(paths...)
	if err != nil {
		return nil, err
	}
	for _, crd := range given {
		byName[crd.Name] = crd
	}
	return slices.Collect(maps.Values(byName)), nil
}

func readCRDs(paths ...string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	options := envtest.CRDInstallOptions{Paths: paths, ErrorIfPathMissing: true}
	err := envtest.ReadCRDFiles(&options)
	return options.CRDs, err
}

// generateCRDs keeps its result under bin/, until one of the modules changes its version.
func generateCRDs(ctx context.Context, runner *local.Runner) (string, error) {
	versions, err := runner.Go(ctx, append([]string{"list", "-f", "{{.ImportPath}} {{.Module.Version}}"}, crdSources...)...)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(runner.Root, "bin", fmt.Sprintf("crds-%.6x", sha256.Sum256([]byte(versions))))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	staging := dir + "-" + filepath.Base(runner.Dir)
	defer os.RemoveAll(staging)
	if _, err := runner.Go(ctx, "tool", "controller-gen",
		"crd:allowDangerousTypes=true,maxDescLen=0,generateEmbeddedObjectMeta=true",
		"paths="+strings.Join(crdSources, ";"), "output:crd:dir="+strconv.Quote(staging)); err != nil {
		return "", err
	}
	if err := os.Rename(staging, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return dir, nil
}
