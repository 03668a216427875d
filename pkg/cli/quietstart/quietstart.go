// Package quietstart drops what libraries log while they are initialized. On a host with cgroup v1, one that Gardener
// imports would otherwise begin every command's output with a line about its metrics.
//
// It must import no more than it does: Go then initializes it before net/http, and so before all that imports that.
package quietstart

import (
	"io"
	"log"
)

var output = log.Writer()

func init() {
	log.SetOutput(io.Discard)
}

// End lets the standard logger write again.
func End() {
	log.SetOutput(output)
}
