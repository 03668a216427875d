package local

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Tools maps programs to the Debian packages that have them, or to nothing if Debian has none.
type Tools map[string]string

// Remedies says how to get the programs that are missing, if any are.
func (t Tools) Remedies() (remedies []string) {
	packages := sets.New[string]()
	for program, debianPackage := range t {
		if _, err := exec.LookPath(program); err == nil {
			continue
		}
		if debianPackage == "" {
			remedies = append(remedies, "install "+program)
		} else {
			packages.Insert(debianPackage)
		}
	}
	if len(packages) > 0 {
		remedies = append(remedies, "on Debian or Ubuntu, run: sudo apt-get install "+strings.Join(sets.List(packages), " ")+
			" (and put /usr/sbin on the PATH)")
	}
	slices.Sort(remedies)
	return remedies
}

// Execute runs a program to its end. Its error has the end of what the program printed.
func Execute(ctx context.Context, program string, args ...string) error {
	if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		const tail = 2000
		return fmt.Errorf("%s: %w\n%s", program, err, output[max(len(output)-tail, 0):])
	}
	return nil
}
