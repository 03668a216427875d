package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
)

// filesFlag adds a required flag that takes manifests.
func filesFlag(command *cobra.Command, name, shorthand, what string) *[]string {
	paths := command.Flags().StringArrayP(name, shorthand, nil,
		what+": a file, a folder or - for standard input; can be repeated")
	utilruntime.Must(errors.Join(command.MarkFlagRequired(name), command.MarkFlagFilename(name, "yaml", "yml", "json")))
	return paths
}

func regionFlag(command *cobra.Command, usage string) *[]string {
	return command.Flags().StringSlice("region", nil, usage)
}

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

const formatJSON = "json"

// outputFlag adds --output, which takes the given default or json.
func outputFlag(command *cobra.Command, defaultFormat string) *choice {
	return choiceFlag(command, "output", "o", "output format", defaultFormat, []string{defaultFormat, formatJSON})
}

func choiceFlag(command *cobra.Command, name, shorthand, usage, defaultValue string, allowed []string) *choice {
	value := &choice{value: defaultValue, allowed: allowed}
	command.Flags().VarP(value, name, shorthand, usage+": "+strings.Join(allowed, " or "))
	utilruntime.Must(command.RegisterFlagCompletionFunc(name,
		cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
	return value
}

func (f *choice) String() string { return f.value }

func (*choice) Type() string { return "string" }

func (f *choice) Set(value string) error {
	if !slices.Contains(f.allowed, value) {
		return fmt.Errorf("must be %s", strings.Join(f.allowed, " or "))
	}
	f.value = value
	return nil
}

func (f *choice) isJSON() bool { return f.value == formatJSON }

// namespace is the value of --provider-namespace.
type namespace string

func namespaceFlag(command *cobra.Command) *namespace {
	value := new(namespace)
	command.Flags().Var(value, "provider-namespace",
		`the namespace in the provider cluster (default: that of the Shoot's credentials if they are given, else "default")`)
	return value
}

func (n *namespace) String() string { return string(*n) }

func (*namespace) Type() string { return "name" }

func (n *namespace) Set(value string) error {
	if problems := k8svalidation.IsDNS1123Label(value); len(problems) > 0 {
		return errors.New(problems[0])
	}
	*n = namespace(value)
	return nil
}

// objectKey is the value of a flag that takes NAMESPACE/NAME.
type objectKey types.NamespacedName

func (k *objectKey) String() string {
	return strings.TrimPrefix(types.NamespacedName(*k).String(), "/")
}

func (*objectKey) Type() string { return "namespace/name" }

func (k *objectKey) Set(value string) error {
	k.Namespace, k.Name, _ = strings.Cut(value, "/")
	if problems := append(k8svalidation.IsDNS1123Label(k.Namespace), k8svalidation.IsDNS1123Subdomain(k.Name)...); len(problems) > 0 {
		return errors.New("must be NAMESPACE/NAME: " + problems[0])
	}
	return nil
}
