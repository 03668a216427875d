package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"
)

// printTable prints a line per item under the tab-separated header. An empty cell becomes a dash.
func printTable[T any](to io.Writer, header string, items []T, cells func(T) []any) error {
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	for _, item := range items {
		var line []string
		for _, cell := range cells(item) {
			line = append(line, cmp.Or(printable(fmt.Sprint(cell)), "-"))
		}
		fmt.Fprintln(table, strings.Join(line, "\t"))
	}
	return table.Flush()
}

// printObjects prints a YAML stream, or a JSON List.
func printObjects(to io.Writer, output *choice, objects ...runtime.Object) error {
	list := &metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: []runtime.RawExtension{}}
	for _, object := range objects {
		if output.isJSON() {
			list.Items = append(list.Items, runtime.RawExtension{Object: object})
			continue
		}
		document, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(to, "---\n%s", document); err != nil {
			return err
		}
	}
	if output.isJSON() {
		return printJSON(to, list)
	}
	return nil
}
