package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/fleet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

func volumesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "volumes [-A] [--garden-kubeconfig FILE]",
		Short: "List the shoots' persistent disks and snapshots, and look after the kept ones",
		Long: `Lists each persistent disk and snapshot with its shoot, claim, size and policy, and whether it outlives that shoot.
With a garden, it also says whether the shoot still exists.`,
		Example: "  gardener-kubevirt volumes -A --garden-kubeconfig garden.kubeconfig",
		Args:    cobra.NoArgs,
	}
	targets, output, gardenPath := severalClusterFlags(command), outputFlag(command, "text"), gardenFlag(command)
	targets.withNamespaceFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		var garden client.Reader
		if *gardenPath != "" {
			if garden, err = connectGarden(*gardenPath); err != nil {
				return err
			}
		}
		answers, failed, err := askEach(command.Context(), targets, func(ctx context.Context, api *providercluster.Client) ([]fleet.Volume, error) {
			return fleet.Volumes(ctx, api, garden, api.Namespace())
		})
		if err != nil {
			return err
		}
		return errors.Join(printVolumes(command.OutOrStdout(), output, answers, failed), failed.err())
	}
	command.AddCommand(adoptCommand(), deleteVolumesCommand())
	return command
}

func adoptCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "adopt DISK --shoot NAMESPACE/NAME --garden-kubeconfig FILE",
		Short: "Give a kept disk or snapshot to a shoot",
		Long: `Gives a kept disk to a shoot of the same provider namespace, and prints the PersistentVolume and the claim to create
there, with the policy Retain. For a snapshot, it prints a VolumeSnapshotContent and a VolumeSnapshot. It can be run again.`,
		Example: `  gardener-kubevirt volumes adopt pvc-0b6f1d2e -n team-1 --shoot garden-dev/second --garden-kubeconfig garden.kubeconfig |
    kubectl --kubeconfig second.kubeconfig apply -f -`,
		Args: cobra.ExactArgs(1),
	}
	target, output, gardenPath := clusterFlags(command).withOneNamespace(command), outputFlag(command, "yaml"), gardenFlag(command)
	var shoot, claim objectKey
	command.Flags().Var(&shoot, "shoot", "the Shoot that gets it, with its namespace in the garden")
	command.Flags().Var(&claim, "claim", "the claim or VolumeSnapshot to print (default: the one that it had)")
	mode := choiceFlag(command, "volume-mode", "", "how a disk of unknown policy was used", "",
		[]string{string(corev1.PersistentVolumeFilesystem), string(corev1.PersistentVolumeBlock)})
	utilruntime.Must(errors.Join(command.MarkFlagRequired("shoot"), command.MarkFlagRequired(gardenFlagName)))
	command.RunE = func(command *cobra.Command, names []string) error {
		found, err := findVolumes(command.Context(), target, *gardenPath, names...)
		if err != nil {
			return err
		}
		if len(found.volumes) > 1 {
			return fmt.Errorf("both a disk and a snapshot are named %q", names[0])
		}
		adoption := fleet.Adoption{
			Volume: found.volumes[0], Shoot: &gardencorev1beta1.Shoot{},
			Claim: types.NamespacedName(claim), Mode: corev1.PersistentVolumeMode(mode.value),
		}
		if err := found.garden.Get(command.Context(), types.NamespacedName(shoot), adoption.Shoot); err != nil {
			return fmt.Errorf("--shoot: %w", err)
		}
		objects, err := adoption.Adopt(command.Context(), found.api)
		if err != nil {
			return err
		}
		return printObjects(command.OutOrStdout(), output, objects...)
	}
	return command
}

func deleteVolumesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "delete DISK... --garden-kubeconfig FILE",
		Short:   "Delete kept disks and snapshots",
		Long:    "Deletes kept disks and snapshots with their data. It deletes none if a living shoot or a VM has one of them.",
		Example: "  gardener-kubevirt volumes delete pvc-0b6f1d2e -n team-1 --garden-kubeconfig garden.kubeconfig",
		Args:    cobra.MinimumNArgs(1),
	}
	target, output, gardenPath := clusterFlags(command).withOneNamespace(command), outputFlag(command, "text"), gardenFlag(command)
	utilruntime.Must(command.MarkFlagRequired(gardenFlagName))
	timeout := command.Flags().Duration("timeout", 10*time.Minute, "how long to wait for the deletion")
	command.RunE = func(command *cobra.Command, names []string) error {
		ctx, cancel := context.WithTimeout(command.Context(), *timeout)
		defer cancel()
		found, err := findVolumes(ctx, target, *gardenPath, names...)
		if err == nil {
			err = fleet.DeleteVolumes(ctx, found.api, found.volumes)
		}
		if err != nil {
			return err
		}
		return printVolumes(command.OutOrStdout(), output, []answer[[]fleet.Volume]{{value: found.volumes}}, nil)
	}
	return command
}

// foundVolumes are volumes with the clients that have found them.
type foundVolumes struct {
	api     *providercluster.Client
	garden  client.Reader
	volumes []fleet.Volume
}

// findVolumes returns those of the given names.
func findVolumes(ctx context.Context, target *cluster, gardenPath string, names ...string) (found foundVolumes, err error) {
	if found.api, err = target.connect(); err == nil {
		found.garden, err = connectGarden(gardenPath)
	}
	if err == nil {
		found.volumes, err = fleet.Volumes(ctx, found.api, found.garden, found.api.Namespace())
	}
	if err == nil {
		found.volumes, err = fleet.Named(found.volumes, names...)
	}
	return found, err
}

func printVolumes(to io.Writer, output *choice, answers []answer[[]fleet.Volume], failed failures) error {
	volumes := together(answers, asIs, func(volume *fleet.Volume) *string { return &volume.Context })
	if output.isJSON() {
		return printJSON(to, struct {
			Volumes  []fleet.Volume `json:"volumes"`
			Failures failures       `json:"failures,omitempty"`
		}{volumes, failed})
	}
	inWords := map[bool]string{true: "yes", false: "no"}
	return printContextTable(to, answers[0].context != "",
		"NAMESPACE\tPROJECT\tSHOOT\tSHOOT-EXISTS\tKIND\tNAME\tCLAIM\tSIZE\tPOLICY\tKEPT\tRELEASED", volumes,
		func(v fleet.Volume) []any {
			exists := ""
			if v.ShootExists != nil {
				exists = inWords[*v.ShootExists]
			}
			return []any{
				v.Context, v.Namespace, v.Project, v.Shoot, exists, v.Kind, v.Name, v.Claim, &v.Size, v.Policy, inWords[v.Kept], inWords[v.Released],
			}
		})
}
