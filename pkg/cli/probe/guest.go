package probe

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	kubevirtv1 "kubevirt.io/api/core/v1"
)

//go:embed guest.sh
var guestScript string

// reportMarker starts the name of the operating system, once that is the script's report.
const reportMarker = "gardener-kubevirt-probe:"

// script returns the user data's script. It waits for that many interfaces to get an address; target may be nil.
func script(target *url.URL, interfaces int) string {
	var address string
	if target != nil {
		address = target.String()
	}
	quoted := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	return fmt.Sprintf("#!/bin/bash\nurl=%s host=%s interfaces=%d marker=%s\n%s",
		quoted(address), quoted(nameToResolve(target)), interfaces, reportMarker, guestScript)
}

// nameToResolve is empty if there is no URL, or it has an address.
func nameToResolve(target *url.URL) string {
	if target == nil {
		return ""
	}
	if _, err := netip.ParseAddr(target.Hostname()); err == nil {
		return ""
	}
	return target.Hostname()
}

// guestReport is what the script has seen.
type guestReport struct {
	// addresses holds each interface's, by its MAC.
	addresses map[string][]string
	// finished holds the guest's uptime at the end of each step.
	finished map[StepName]time.Duration

	routers, nameservers, resolved []string
	// status is the answer to the URL, and failure the reason that there was none.
	status, failure string
	hasAgent        bool
}

// reportOf returns nil until the script has reported.
func reportOf(instance *kubevirtv1.VirtualMachineInstance) *guestReport {
	encoded, isReport := strings.CutPrefix(instance.Status.GuestOSInfo.Name, reportMarker)
	text, err := base64.StdEncoding.DecodeString(encoded)
	if !isReport || err != nil {
		return nil
	}
	report := &guestReport{addresses: map[string][]string{}, finished: map[StepName]time.Duration{}}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		switch key, of, _ := strings.Cut(name, " "); key {
		case "addresses":
			report.addresses[of] = strings.Fields(value)
		case "time":
			report.finished[StepName(of)], _ = time.ParseDuration(value + "s")
		case "routers":
			report.routers = strings.Fields(value)
		case "nameservers":
			report.nameservers = strings.Fields(value)
		case "resolved":
			report.resolved = strings.Fields(value)
		case "status":
			report.status = value
		case "failure":
			report.failure = value
		case "agent":
			report.hasAgent = true
		}
	}
	return report
}
