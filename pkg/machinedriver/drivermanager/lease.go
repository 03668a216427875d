package drivermanager

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// leaseName is the lease with which MCM's library elects the driver. gardenlet's Role allows us none of our own.
	leaseName = "machine-controller"
	// standbyInterval is how often a replica that does not lead asks again; the Role does not let it list the lease.
	standbyInterval = 5 * time.Second
)

// isLeading reports whether this process holds MCM's lease right now.
func isLeading(ctx context.Context, seedReader client.Reader, namespace, identity string) (bool, error) {
	if identity == "" {
		return true, nil
	}
	lease := &coordinationv1.Lease{}
	if err := seedReader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: leaseName}, lease); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	// If the lease is ours, our own clock wrote its time.
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
	return ptr.Deref(lease.Spec.HolderIdentity, "") == identity &&
		lease.Spec.RenewTime != nil && time.Since(lease.Spec.RenewTime.Time) < duration, nil
}
