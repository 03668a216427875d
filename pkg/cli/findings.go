package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
)

// finding is one fault in a manifest. Its JSON form is part of the command's interface.
type finding struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Object  string `json:"object"`
	Field   string `json:"field"`
	Message string `json:"message"`
	// check sets all of these, and validate only a warning's Severity.
	Severity string `json:"severity,omitempty"`
	Check    string `json:"check,omitempty"`
	Remedy   string `json:"remedy,omitempty"`
}

func newFinding(object *manifest.Object, fieldPath, message string) finding {
	return finding{File: object.File(), Line: object.Line(fieldPath), Object: object.String(), Field: fieldPath, Message: message}
}

type findings []finding

func (f *findings) add(object *manifest.Object, errs ...*field.Error) {
	for _, err := range errorclass.Shorten(errs) {
		*f = append(*f, newFinding(object, err.Field, err.ErrorBody()))
	}
}

func (f findings) concern(object string) bool {
	return slices.ContainsFunc(f, func(one finding) bool { return one.Object == object })
}

// report prints the findings, and returns errFindings if there are any.
func (f findings) report(to io.Writer, asJSON bool) error {
	return f.reportWith(nil, to, asJSON)
}

// reportWith also prints warnings, which are no reason to fail.
func (f findings) reportWith(warnings findings, to io.Writer, asJSON bool) error {
	if asJSON {
		if err := printJSON(to, struct {
			Findings findings `json:"findings"`
			Warnings findings `json:"warnings,omitempty"`
		}{append(findings{}, f...), warnings}); err != nil {
			return err
		}
	} else {
		for _, one := range slices.Concat(warnings, f) {
			place := strings.TrimSuffix(fmt.Sprintf("%s:%d", one.File, one.Line), ":0")
			if one.Severity != "" {
				place += ": " + one.Severity
			}
			fmt.Fprintln(to, printable(strings.TrimSuffix(
				fmt.Sprintf("%s: %s: %s: %s; %s", place, one.Object, one.Field, one.Message, one.Remedy), "; ")))
		}
	}
	if len(f) > 0 {
		return errFindings
	}
	return nil
}

func (f *findings) addWarnings(object *manifest.Object, warnings field.ErrorList) {
	for _, warning := range errorclass.Shorten(warnings) {
		one := newFinding(object, warning.Field, warning.Detail)
		one.Severity = string(preflight.Warning)
		*f = append(*f, one)
	}
}

// printable escapes line breaks and control characters, with which a manifest could forge a line or steer a terminal.
func printable(text string) string {
	var escaped strings.Builder
	for _, character := range text {
		if unicode.IsGraphic(character) {
			escaped.WriteRune(character)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(character), "'"))
		}
	}
	return escaped.String()
}

// refuse is for commands whose standard output is something else: it prints any findings to standard error.
func (f findings) refuse(command *cobra.Command) error {
	return f.report(command.ErrOrStderr(), false)
}
