package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Object is one Kubernetes object in a file.
type Object struct {
	metav1.TypeMeta
	Namespace, Name string
	JSON            json.RawMessage

	file     *file
	document int
	// within is the path to an item of a List, such as "items[2].".
	within string
}

// maxListDepth bounds Lists within Lists, as each level reads all that is below it again.
const maxListDepth = 10

// flatten reads the object's header, and replaces a List with its items. What has no kind is no object.
func (o *Object) flatten(depth int) ([]*Object, error) {
	var header struct {
		metav1.TypeMeta
		Metadata struct{ Namespace, Name json.RawMessage }
		Items    []json.RawMessage
	}
	if err := json.Unmarshal(o.JSON, &header); header.Kind == "" {
		// Helm's Chart.yaml has an apiVersion too, but neither a group nor metadata.
		if err == nil && header.APIVersion != "" && (strings.Contains(header.APIVersion, "/") || header.Metadata.Name != nil) {
			return nil, fmt.Errorf("%s:%d: the object has an apiVersion but no kind", o.File(), o.Line(""))
		}
		return nil, nil
	}
	o.TypeMeta = header.TypeMeta
	// A name of the wrong type is for the decoder to report.
	o.Namespace, o.Name = strings.Trim(string(header.Metadata.Namespace), `"`), strings.Trim(string(header.Metadata.Name), `"`)
	if !strings.HasSuffix(o.Kind, "List") {
		return []*Object{o}, nil
	}

	if depth >= maxListDepth {
		return nil, fmt.Errorf("%s:%d: Lists are nested more than %d levels deep", o.File(), o.Line(""), maxListDepth)
	}
	var objects []*Object
	for i, item := range header.Items {
		found, err := (&Object{
			file: o.file, document: o.document, within: fmt.Sprintf("%sitems[%d].", o.within, i), JSON: item,
		}).flatten(depth + 1)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// String returns the kind and name.
func (o *Object) String() string {
	return o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/")
}

// File returns the name of the object's file.
func (o *Object) File() string {
	return o.file.name
}

// Line returns the line of a field or, if the file lacks that, of the nearest one above it. It is 0 if unknown.
func (o *Object) Line(fieldPath string) int {
	if o.file.documents == nil {
		o.file.documents = []*yamlv3.Node{}
		for node, err := range yamlDocuments(o.file.data) {
			if err == nil {
				o.file.documents = append(o.file.documents, node)
			}
		}
	}
	if o.document >= len(o.file.documents) || len(o.file.documents[o.document].Content) == 0 {
		return 0
	}
	node := o.file.documents[o.document].Content[0]
	line := node.Line
	for step := range strings.FieldsFuncSeq(o.within+fieldPath, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		at, value := child(node, step)
		if at == nil {
			break
		}
		line, node = at.Line, value
	}
	return line
}

// child returns where a key or an index is written, and its value.
func child(node *yamlv3.Node, step string) (at, value *yamlv3.Node) {
	node = cmp.Or(node.Alias, node)
	if index, err := strconv.Atoi(step); node.Kind == yamlv3.SequenceNode &&
		err == nil && index >= 0 && index < len(node.Content) {
		return node.Content[index], node.Content[index]
	}
	for i := 0; node.Kind == yamlv3.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i], node.Content[i+1]
		}
	}
	return nil, nil
}
