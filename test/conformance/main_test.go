// Package conformance tries what the driver and the cloud controller do to a provider cluster: a real one or, without
// flags, the stand-in. It has only a shoot's credentials, and its nodes' kubelets are simulated.
package conformance

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

var (
	kubeconfigFile = flag.String("provider-kubeconfig", "", "a shoot's credentials for a real provider cluster")
	profileFile    = flag.String("profile", "", "the CloudProfile of that cluster")
	shootFile      = flag.String("shoot", "", "a Shoot whose networks and first pool to use, in place of the profile's smallest")

	land *landscape.Landscape
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := run(context.Background(), m); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(2)
	}
}

func run(ctx context.Context, m *testing.M) (err error) {
	options := landscape.Options{Progress: os.Stdout}
	switch {
	case (*kubeconfigFile == "") != (*profileFile == ""):
		return errors.New("PROVIDER_KUBECONFIG and PROFILE go together; without both, the stand-in is tried")
	case *kubeconfigFile != "":
		options.ProviderKubeconfig, err = os.ReadFile(*kubeconfigFile)
		for _, file := range []string{*profileFile, cmp.Or(*shootFile, *profileFile)} {
			_, missing := os.Stat(file)
			err = cmp.Or(err, missing)
		}
	default:
		var runner *local.Runner
		if runner, err = local.NewRunner(ctx); err != nil {
			return err
		}
		defer runner.Close()
		*profileFile = filepath.Join(runner.Root, "test", "conformance", "testdata", "cloudprofile.yaml")
		options.ProviderKubeconfig, err = startStandIn(ctx, runner)
	}
	if err != nil {
		return err
	}
	if land, err = landscape.Start(ctx, options); err != nil {
		return err
	}
	defer land.Close()
	land.CloseOnInterrupt()
	m.Run()
	return report.print()
}

// startStandIn returns credentials with all the grants that are shipped, under the profile's policy.
func startStandIn(ctx context.Context, runner *local.Runner) ([]byte, error) {
	cluster, err := kubevirtcluster.Start(ctx, runner, kubevirtcluster.Options{})
	if err != nil {
		return nil, err
	}
	tenant, tenantErr := cluster.AddTenant(ctx, "tenant")
	_, err = cluster.Kubectl(ctx, nil, "create", "--validate=false", "-n", tenant.Namespace,
		"-f", filepath.Join(runner.Root, "example", "provider-cluster", "conformance-grant.yaml"))
	manifest, readErr := os.ReadFile(*profileFile)
	profile := &gardencorev1beta1.CloudProfile{}
	if err := errors.Join(tenantErr, err, readErr, yaml.UnmarshalStrict(manifest, profile)); err != nil {
		return nil, err
	}
	return tenant.Kubeconfig, cluster.Offer(ctx, tenant.Namespace, profile)
}

type outcomes struct {
	mutex sync.Mutex
	lines []*outcome
}

type outcome struct {
	name, verdict, reason string
	took                  time.Duration
}

var report outcomes

// step is a subtest with a line in the report.
type step struct {
	*testing.T
	*outcome
}

func runStep(t *testing.T, name string, run func(step)) (passed bool) {
	return t.Run(name, func(t *testing.T) {
		line, started := &outcome{name: name}, time.Now()
		report.mutex.Lock()
		report.lines = append(report.lines, line)
		report.mutex.Unlock()
		t.Cleanup(func() {
			line.verdict, line.took = "passed", time.Since(started)
			if t.Failed() {
				line.verdict = "FAILED"
			} else if t.Skipped() {
				line.verdict = "skipped"
			}
		})
		run(step{t, line})
	})
}

// skip ends a step that the cluster cannot do. The stand-in can do all.
func (s step) skip(format string, args ...any) {
	s.Helper()
	if s.reason = strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "); *kubeconfigFile == "" && *shootFile == "" {
		s.Fatal(s.reason)
	}
	s.Skip(s.reason)
}

func (o *outcomes) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nSTEP\tOUTCOME\tTIME\tREASON")
	for _, line := range slices.Clone(o.lines) {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", line.name, line.verdict, line.took.Round(time.Second), line.reason)
	}
	return table.Flush()
}
