package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/neighbours"
)

const defaultProject = "garden-dev"

type demo struct {
	*landscape.Landscape
	provider *local.Cluster
	tenant   kubevirtcluster.Tenant
}

func (d demo) addAccount(ctx context.Context, namespace, binding string) error {
	if err := d.AddProject(ctx, namespace); err != nil {
		return err
	}
	return d.AddCredentials(ctx, namespace, binding, d.tenant.SecretData())
}

func (d demo) apply(ctx context.Context, file string) error {
	_, err := d.Garden.Kubectl(ctx, nil, "config", "set-context", "--current", "--namespace", defaultProject)
	if err != nil {
		return err
	}
	output, err := d.Garden.Kubectl(ctx, nil, "apply", "-f", file)
	fmt.Print(output)
	return err
}

// applyShoots allows for gardener-apiserver's admission, which reads the profile and the extensions from caches.
func (d demo) applyShoots(ctx context.Context, file string) error {
	if d.Gardener != nil {
		_ = local.Await(ctx, 10*time.Second, func() error { // if it stays refused, apply says why
			_, err := d.Garden.Kubectl(ctx, nil, "apply", "--dry-run=server", "-f", file)
			return err
		})
	}
	return d.apply(ctx, file)
}

// createShoots applies a file, after making up the projects and bindings that its Shoots refer to.
func (d demo) createShoots(ctx context.Context, file string) error {
	const accounts = `go-template={{if eq .kind "Shoot"}}{{.metadata.namespace}} {{or .spec.credentialsBindingName .spec.secretBindingName "kubevirt"}}{{"\n"}}{{end}}`
	output, err := d.Garden.Kubectl(ctx, nil, "create", "--dry-run=client", "-f", file, "-o", accounts)
	if err != nil {
		return err
	}
	if output == "" {
		return fmt.Errorf("%s holds no Shoot", file)
	}
	for line := range strings.Lines(output) {
		namespace, binding, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err := d.addAccount(ctx, namespace, binding); err != nil {
			return err
		}
	}
	if err := d.applyShoots(ctx, file); err != nil {
		return err
	}

	var shoots gardencorev1beta1.ShootList
	if err := d.Garden.List(ctx, &shoots); err != nil {
		return err
	}
	for _, shoot := range shoots.Items {
		if err := d.await(ctx, &shoot); err != nil {
			return err
		}
		if err := d.show(ctx, &shoot); err != nil {
			return err
		}
	}
	return nil
}

func (d demo) await(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
	started := time.Now()
	return d.AwaitShoot(ctx, shoot, func(operation gardencorev1beta1.LastOperation) error {
		// Without a code, it is Gardener's own wait for the nodes, which a guest in software emulation can outlast.
		slowGuest := d.hasRealGuests() && strings.Contains(operation.Description, "machine deployments")
		// A real provider cluster and a real gardenlet have passing errors too, such as a long import.
		if operation.State == gardencorev1beta1.LastOperationStateError && !slowGuest && d.External == nil && d.Gardener == nil {
			return fmt.Errorf("shoot %s: %s %v", shoot.Name, operation.Description, shoot.Status.LastErrors[0].Codes)
		}
		fmt.Printf("%4.0fs  %s: %s\n", time.Since(started).Seconds(), shoot.Name, operation.Description)
		return nil
	})
}

func (d demo) show(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
	cluster, err := d.ShootCluster(ctx, shoot)
	if err != nil {
		return err
	}
	// Gardener's Worker is ready a moment before MCM has labelled the last node.
	if err := local.Await(ctx, time.Minute, func() error {
		unlabelled, err := cluster.Kubectl(ctx, nil,
			"get", "nodes", "-o", "name", "-l", "!"+corev1.LabelTopologyZone)
		if unlabelled != "" {
			return fmt.Errorf("%s has no zone yet", unlabelled)
		}
		return err
	}); err != nil {
		return err
	}
	if d.hasRealGuests() {
		if err := d.RunPod(ctx, shoot, "hello"); err != nil {
			return err
		}
	}
	owned := []string{"-n", d.tenant.Namespace, "-l", labels.Set(naming.OwnerLabels(naming.OwnerOf(shoot))).String()}
	for _, table := range []struct {
		title, resource, columns string
		cluster                  *local.Cluster
		filter                   []string
	}{
		{"Tenant networks", "network-attachment-definitions", "CREATED:.metadata.creationTimestamp", d.provider, owned},
		{
			"Disks", "datavolumes",
			"CLASS:.spec.storage.storageClassName,SIZE:.spec.storage.resources.requests.storage,PHASE:.status.phase,CLONE " +
				"OF:.spec.source.pvc.name", d.provider, owned,
		},
		{
			"Virtual machines", "virtualmachineinstances",
			"PHASE:.status.phase,HOST:.status.nodeName,NETWORKS:.spec.networks[*].multus.networkName", d.provider, owned,
		},
		{
			"Nodes", "nodes",
			`READY:.status.conditions[?(@.type=="Ready")].status,ZONE:.metadata.labels.topology\.kubernetes\.io/zone,CPU:.status.capacity.cpu,MEMORY:.status.capacity.memory,ADDRESS:.status.addresses[0].address`, cluster, nil,
		},
	} {
		output, err := table.cluster.Kubectl(ctx, nil, append([]string{
			"get", table.resource, "-o", "custom-columns=NAME:.metadata.name," + table.columns,
		}, table.filter...)...)
		if err != nil {
			return err
		}
		fmt.Printf("\n%s\n%s", table.title, output)
	}
	if d.Gardener != nil {
		if err := d.showConditions(ctx, shoot); err != nil {
			return err
		}
	}
	if !d.hasRealGuests() {
		return nil
	}
	for _, resource := range []string{"nodes", "pods"} {
		output, err := cluster.Kubectl(ctx, nil, "get", resource, "-o", "wide")
		if err != nil {
			return err
		}
		fmt.Printf("\n$ kubectl get %s -o wide\n%s", resource, output)
	}
	return nil
}

func (d demo) showConditions(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
	if err := d.AwaitHealthy(ctx, shoot); err != nil {
		return err
	}
	fmt.Printf("\nConditions of %s, on the seed %q of provider type %s\n", shoot.Name, *shoot.Status.SeedName, neighbours.Type)
	for _, condition := range shoot.Status.Conditions {
		fmt.Printf("%-33s%-7s%s\n", condition.Type, condition.Status, condition.Message)
	}
	return nil
}

func (d demo) hasRealGuests() bool {
	return d.Gateway != nil
}

// follow prints what happens to Shoots, until ctx ends.
func (d demo) follow(ctx context.Context) error {
	kubectl, seed, shoots := d.Kubernetes("kubectl"), "", d.Dir+"/<technical ID>.kubeconfig"
	if d.Gardener != nil {
		kubectl, seed, shoots = d.Nsenter+" "+kubectl, d.Gardener.Seed.Kubeconfig, "from each Shoot's subresource adminkubeconfig"
	} else {
		seed = d.Seed.Kubeconfig
	}
	fmt.Printf(`
The landscape is up; Ctrl-C stops it.
  garden    %[1]s
  seed      %[2]s
  provider  %[3]s
  shoots    %[4]s
  logs      %[5]s
Try:
  %[6]s --kubeconfig %[1]s apply -f example/shoot.yaml

`, d.Garden.Kubeconfig, seed, d.provider.Kubeconfig, shoots, d.LogDir(), kubectl)

	seen := map[string]string{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		var shoots gardencorev1beta1.ShootList
		if d.Garden.List(ctx, &shoots) != nil {
			return
		}
		current := map[string]string{}
		for _, shoot := range shoots.Items {
			if last, id := shoot.Status.LastOperation, shoot.Status.TechnicalID; last != nil {
				if current[id] = last.Description; seen[id] != last.Description {
					fmt.Printf("%s: %s\n", id, last.Description)
				}
			}
		}
		for id := range sets.KeySet(seen).Difference(sets.KeySet(current)) {
			fmt.Printf("%s: Deleted\n", id)
		}
		seen = current
	}, 500*time.Millisecond)
	return nil
}
