package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
)

// maxKeys bounds a mapping, as the YAML library compares each pair of keys.
const maxKeys = 5000

type file struct {
	name string
	data []byte
	// documents are parsed again when a finding needs its line; kept all along, they would dwarf the objects.
	documents []*yamlv3.Node
}

func (f *file) mentionsAPIVersion() bool {
	return bytes.Contains(f.data, []byte("apiVersion"))
}

func (f *file) objects() ([]*Object, error) {
	documents, isJSON := jsonDocuments(f.data)
	if !isJSON {
		budget := bounded.NewYAMLBudget(len(f.data))
		for node, err := range yamlDocuments(f.data) {
			var document json.RawMessage
			if err == nil {
				document, err = toJSON(node, budget)
			}
			if err != nil {
				return nil, f.syntaxError(err)
			}
			documents = append(documents, document)
		}
	}

	var objects []*Object
	for index, document := range documents {
		found, err := (&Object{file: f, document: index, JSON: document}).flatten(0)
		if err != nil {
			return nil, err
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

// jsonDocuments reads what YAML cannot: several values in a row, as jq prints them, and some of JSON's escapes.
func jsonDocuments(data []byte) (documents []json.RawMessage, ok bool) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var document json.RawMessage
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, true
		} else if err != nil {
			return nil, false
		}
		documents = append(documents, document)
	}
}

func yamlDocuments(data []byte) iter.Seq2[*yamlv3.Node, error] {
	return func(yield func(*yamlv3.Node, error) bool) {
		for decoder := yamlv3.NewDecoder(bytes.NewReader(data)); ; {
			node := &yamlv3.Node{}
			if err := decoder.Decode(node); errors.Is(err, io.EOF) || !yield(node, err) || err != nil {
				return
			}
		}
	}
}

func toJSON(document *yamlv3.Node, budget *bounded.YAMLBudget) (json.RawMessage, error) {
	if err := cmp.Or(resolveAsKubectl(document), budget.Spend(document)); err != nil {
		return nil, err
	}
	var value any
	if err := document.Decode(&value); err != nil {
		return nil, err
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", document.Line, err)
	}
	return data, nil
}

var yaml11Booleans = map[string]string{
	"y": "true", "Y": "true", "yes": "true", "Yes": "true", "YES": "true", "on": "true", "On": "true", "ON": "true",
	"n": "false", "N": "false", "no": "false", "No": "false", "NO": "false", "off": "false", "Off": "false", "OFF": "false",
}

// resolveAsKubectl gives scalars the types that they have when kubectl applies the file: keys and dates are text,
// and yes and no are booleans.
func resolveAsKubectl(node *yamlv3.Node) error {
	if node.Kind == yamlv3.MappingNode {
		if err := checkKeys(node); err != nil {
			return err
		}
	}
	for i, child := range node.Content {
		isKey := node.Kind == yamlv3.MappingNode && i%2 == 0
		switch {
		case child.Kind != yamlv3.ScalarNode:
			if err := resolveAsKubectl(child); err != nil {
				return err
			}
		case isKey && child.Tag != "!!merge", child.Tag == "!!timestamp":
			child.Tag = "!!str"
		case child.Style == 0 && yaml11Booleans[child.Value] != "":
			child.Tag, child.Value = "!!bool", yaml11Booleans[child.Value]
		}
	}
	return nil
}

// checkKeys stops at the first repeated key. The library would report each pair of them.
func checkKeys(mapping *yamlv3.Node) error {
	if len(mapping.Content) > 2*maxKeys {
		return fmt.Errorf("line %d: a mapping has more than %d keys", mapping.Line, maxKeys)
	}
	lines := make(map[string]int, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := cmp.Or(pair[0].Alias, pair[0])
		if line, repeated := lines[key.Value]; repeated && key.Kind == yamlv3.ScalarNode {
			return fmt.Errorf("line %d: mapping key %q already defined at line %d", pair[0].Line, key.Value, line)
		} else if key.Kind != yamlv3.ScalarNode {
			return fmt.Errorf("line %d: a key must be text; is this a template that has not been filled in?", pair[0].Line)
		}
		lines[key.Value] = pair[0].Line
	}
	return nil
}

var linePrefix = regexp.MustCompile(`^line (\d+): `)

// syntaxError puts the line after the file's name, where editors and CI systems look for it.
func (f *file) syntaxError(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if several, ok := errors.AsType[*yamlv3.TypeError](err); ok {
		message = several.Errors[0]
	}
	if !linePrefix.MatchString(message) {
		message = " " + message
	}
	return fmt.Errorf("%s:%s", f.name, linePrefix.ReplaceAllString(message, "$1: "))
}
