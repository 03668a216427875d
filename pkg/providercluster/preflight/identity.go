package preflight

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// checkExpiry warns in time for a rotation.
func (s *checker) checkExpiry(path *field.Path) {
	if expiry := s.api.Credentials.Expiry(); !expiry.IsZero() && time.Until(expiry) < credentials.ExpiryNotice {
		s.report(Warning, "expiry", path, "replace them with `gardener-kubevirt tenant rotate`",
			"the credentials expire at %s", expiry.UTC().Format(time.RFC3339))
	}
}

// checkNamesakes finds the objects of another shoot with this one's name, which hold the names that it needs.
func (s *checker) checkNamesakes(ctx context.Context) {
	const check = "namesake"
	if s.err != nil {
		return
	}
	owner, path := s.Resolved.Owner, field.NewPath("metadata", "name")
	options := providercluster.Owned(s.api.Namespace())
	client.MatchingLabels{naming.LabelCluster: owner.TechnicalID}.ApplyToList(&options)
	objects, err := s.api.OwnedObjects(ctx, options)
	if errorclass.Of(err) == errorclass.Unauthorized { // the check of the permissions has said so
		return
	}
	s.err = err
	counts := map[string]int{}
	for _, object := range objects {
		counts[object.ShootUID]++
	}
	delete(counts, owner.ShootUID)
	for _, uid := range slices.Sorted(maps.Keys(counts)) {
		severity, remedy := Error, "if `gardener-kubevirt orphans` lists that UID, remove them with it, or else use another name"
		if !s.HasUID { // a running Shoot's own manifest has none
			severity, remedy = Note, "that is fine if this manifest is that shoot's; otherwise, "+remedy
			if len(counts) > 1 {
				severity = Warning
			}
		}
		s.report(severity, check, path, remedy, "namespace %s holds %d objects of a shoot %s with the UID %s",
			s.api.Namespace(), counts[uid], owner.TechnicalID, uid)
	}
}

// checkServer is milder with an operator, whose kubeconfig may have a URL that no shoot uses.
func (s *checker) checkServer() {
	server, severity := s.api.Credentials.Server, Error
	if s.api != s.team && len(s.Resolved.Profile.RegionsAt(server)) == 0 {
		severity = Note
	}
	for _, wrong := range validation.Server(s.Shoot, s.Resolved.Profile, server) {
		problem, remedy, _ := strings.Cut(wrong.Detail, "; ")
		s.report(severity, "region", field.NewPath(wrong.Field), remedy, "%s", problem)
	}
}
