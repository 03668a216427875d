package evacuation

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// fleetOf builds the pool main from its zones, each "replicas maxSurge maxUnavailable:" and a letter for each Machine: Running,
// Pending, Unknown, Leaving, Failed and preserved, or a successor of the first that is Starting or Done. A "!" or "@" adds a rollout.
// The Machines are named a0, a1, … in the first zone, and b0, … in the second.
func fleetOf(t *testing.T, zones ...string) *drivermanager.Fleet {
	var deployments []machinev1alpha1.MachineDeployment
	var sets []machinev1alpha1.MachineSet
	var machines []machinev1alpha1.Machine
	for i, zone := range zones {
		name := string(rune('a' + i))
		head, letters, _ := strings.Cut(zone, ":")
		bounds, class := strings.Fields(head), "present"
		if strings.Contains(letters, "!") {
			class = "next"
		}
		deployments = append(deployments, fixture.Patch(t, machinev1alpha1.MachineDeployment{}, fmt.Sprintf(
			`metadata: {name: %s, labels: {worker.gardener.cloud/pool: main}}, spec: {replicas: %s, template: {spec: {class: {name: %s}}},
			strategy: {rollingUpdate: {maxSurge: %s, maxUnavailable: %s}}}`, name, bounds[0], class, bounds[1], bounds[2])))
		if strings.Contains(letters, "@") {
			deployments[i].Spec.Template.Annotations = map[string]string{"restarted": "now"}
		}
		set := fixture.Patch(t, machinev1alpha1.MachineSet{}, fmt.Sprintf(`metadata: {name: %[1]s-set, uid: %[1]s, labels: {name: %[1]s}},
			spec: {replicas: %s, template: {spec: {class: {name: present}}}}`, name, bounds[0]))
		sets = append(sets, set)
		for j, letter := range strings.Trim(letters, " !@") {
			machine := &machinev1alpha1.Machine{ObjectMeta: metav1.ObjectMeta{
				Labels: map[string]string{"name": name}, OwnerReferences: []metav1.OwnerReference{controllerReference(&set)},
			}}
			if letter == 'S' || letter == 'D' {
				machine = newSuccessor(&machinev1alpha1.Machine{ObjectMeta: metav1.ObjectMeta{Name: name + "0"}}, &set)
			}
			machine = fixture.Patch(t, machine, "status: {currentStatus: {phase: "+map[rune]string{
				'R': "Running", 'D': "Running", 'P': "Pending", 'S': "Pending", 'U': "Unknown", 'L': "Terminating",
				'F': `Failed, preserveExpiryTime: "2099-01-01T00:00:00Z"`,
			}[letter]+"}}")
			if machine.Name = fmt.Sprint(name, j); letter == 'L' {
				machine.DeletionTimestamp = new(metav1.Now())
			}
			machines = append(machines, *machine)
		}
	}
	return drivermanager.NewFleet(deployments, sets, machines)
}

func successorIn(fleet *drivermanager.Fleet) *machinev1alpha1.Machine {
	for _, machine := range fleet.Machines {
		if machine.Labels[naming.LabelSuccessorOf] == "a0" {
			return machine
		}
	}
	return nil
}

func TestAReplacementKeepsToThePoolsBounds(t *testing.T) {
	for name, c := range map[string]struct {
		zones              []string
		poolMaxUnavailable string
		noNode, forced     bool
		action             Action
		cause              Cause
	}{
		"Gardener's default":          {zones: []string{"1 1 0: R"}, action: StartSuccessor},
		"its successor is starting":   {zones: []string{"1 1 0: RS"}, action: Wait, cause: ForSuccessor},
		"its successor is Ready":      {zones: []string{"1 1 0: RD"}, action: HandOver},
		"it has been handed over":     {zones: []string{"1 1 0: RR"}, action: Wait, cause: ForPool},
		"another is still draining":   {zones: []string{"2 1 0: RRL"}, action: Wait, cause: ForPool},
		"room for two successors":     {zones: []string{"2 2 0: RRL"}, action: StartSuccessor},
		"an unready node is a node":   {zones: []string{"2 1 0: UU"}, action: StartSuccessor},
		"forced":                      {zones: []string{"1 1 0: R"}, forced: true, action: Replace},
		"forced, with a successor":    {zones: []string{"1 1 0: RS"}, forced: true, action: HandOver},
		"it has never been a node":    {zones: []string{"1 1 0: P"}, noNode: true, action: Replace},
		"restored in another seed":    {zones: []string{"4 1 1: PPPP"}, action: Wait, cause: ForPool},
		"the others are not restored": {zones: []string{"4 0 1: RPPP"}, action: Wait, cause: ForPool},
		"one may be missing":          {zones: []string{"4 0 1: RRRR"}, action: Replace},
		"one is missing":              {zones: []string{"4 0 1: RRRP"}, action: Wait, cause: ForPool},
		"it is the missing one":       {zones: []string{"4 0 1: URRR"}, action: Replace},
		"a percentage":                {zones: []string{"4 0 70%: RRRP"}, poolMaxUnavailable: "70%", action: Replace},
		"a draining node counts":      {zones: []string{"4 0 1: RRRRL"}, action: Wait, cause: ForPool},
		"a preserved one does not":    {zones: []string{"2 0 1: RF"}, action: Replace},
		"unless there is a surge":     {zones: []string{"2 1 1: RF"}, action: StartSuccessor},
		"a rollout by annotation":     {zones: []string{"4 1 1: RRRR@"}, action: Wait, cause: ForRollout},
		"a rollout":                   {zones: []string{"4 1 1: RRRR!"}, action: Wait, cause: ForRollout},
		"a zone without a share":      {zones: []string{"2 0 0: RR", "2 0 1: RR"}, action: Replace},
		"shares do not add up":        {zones: []string{"2 0 0: RR", "2 0 1: RP"}, action: Wait, cause: ForPool},
	} {
		fleet := fleetOf(t, c.zones...)
		decision := replacement{
			fleet: fleet, machine: fleet.Machines["a0"], successor: successorIn(fleet), hasNode: !c.noNode, isForced: c.forced,
			poolMaxUnavailable: intstr.Parse(cmp.Or(c.poolMaxUnavailable, "1")),
		}.decide()
		assert.Equal(t, []any{c.action, c.cause}, []any{decision.Action, decision.Cause}, name)
	}
}

func TestNoSuccessorStaysBeyondItsUse(t *testing.T) {
	for name, c := range map[string]struct {
		zone     string
		isWanted bool
		fate     fate
	}{
		"the drain goes on":                  {"1 1 0: RS", true, keep},
		"the drain is called off":            {"1 1 0: RD", false, discard},
		"a rollout has begun":                {"1 1 0: RD!", true, discard},
		"the autoscaler has taken the other": {"1 1 0: LRD", true, discard},
		"somebody has deleted the other":     {"1 1 0: LPD", true, join},
		"and it is not Ready either":         {"1 1 0: LPS", true, discard},
		"the shoot hibernates":               {"0 1 0: LS", true, join},
	} {
		fleet := fleetOf(t, c.zone)
		assert.Equal(t, c.fate, fateOf(fleet, successorIn(fleet), c.isWanted), name)
	}
}
