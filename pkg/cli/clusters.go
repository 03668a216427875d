package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// clusters holds the flags of a command that looks at several provider clusters at once.
type clusters struct {
	*cluster
	contexts []string
}

func severalClusterFlags(command *cobra.Command) *clusters {
	c := &clusters{cluster: kubeconfigFlag(command)}
	command.Flags().StringArrayVar(&c.contexts, "context", nil, "a context in it; can be repeated (default: the current one)")
	return c
}

// answer is what one cluster has given. Its context is empty if there is only one.
type answer[T any] struct {
	context string
	api     *providercluster.Client
	value   T
}

// failure is a cluster that has given no answer. Its JSON form is part of the command's interface.
type failure struct {
	Context string `json:"context"`
	Error   string `json:"error"`
}

type failures []failure

// err ends a command that has printed what the other clusters have.
func (f failures) err() (err error) {
	for _, failed := range f {
		err = errors.Join(err, fmt.Errorf("context %s is left out: %s", failed.Context, failed.Error))
	}
	return err
}

// askEach asks all clusters at once, and keeps their order. It fails only if none of them answers.
func askEach[T any](
	ctx context.Context, c *clusters, ask func(context.Context, *providercluster.Client) (T, error),
) (answered []answer[T], failed failures, _ error) {
	var all []answer[T]
	for i, name := range c.contexts {
		if slices.Index(c.contexts, name) == i {
			all = append(all, answer[T]{context: name})
		}
	}
	if len(all) == 0 {
		all = []answer[T]{{}}
	}
	errs := make([]error, len(all))
	var group sync.WaitGroup
	for i := range all {
		one := *c.cluster
		one.overrides.CurrentContext = all[i].context
		if all[i].api, errs[i] = one.connect(); errs[i] == nil {
			group.Go(func() { all[i].value, errs[i] = ask(ctx, all[i].api) })
		}
	}
	if group.Wait(); len(all) == 1 {
		all[0].context = ""
		return all, nil, errs[0]
	}
	for i, one := range all {
		if errs[i] == nil {
			answered = append(answered, one)
		} else {
			failed = append(failed, failure{one.context, errs[i].Error()})
		}
	}
	if len(answered) == 0 {
		return nil, nil, failed.err()
	}
	return answered, failed, nil
}

// together puts the clusters' items in one list, each marked with its context.
func together[T, I any](answers []answer[T], itemsOf func(T) []I, contextOf func(*I) *string) []I {
	items := []I{}
	for _, one := range answers {
		for _, item := range itemsOf(one.value) {
			*contextOf(&item) = one.context
			items = append(items, item)
		}
	}
	return items
}

func asIs[T any](value T) T { return value }

// printContextTable is printTable for cells that start with the context, which a lone cluster does without.
func printContextTable[T any](to io.Writer, areSeveral bool, header string, items []T, cells func(T) []any) error {
	if areSeveral {
		return printTable(to, "CONTEXT\t"+header, items, cells)
	}
	return printTable(to, header, items, func(item T) []any { return cells(item)[1:] })
}
