// Package quietstart drops what libraries log while they are initialized. On a host with cgroup v1, VictoriaMetrics would
// otherwise begin every command's output with a line about its metrics. Gardener's client scheme imports it, and the command
// line needs that package for Gardener's own rules and hashes.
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
