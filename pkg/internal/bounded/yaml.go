package bounded

import (
	"fmt"

	yamlv3 "go.yaml.in/yaml/v3"
)

// YAMLBudget is what the documents of one file may cost once their aliases are expanded, in bytes or the like.
type YAMLBudget struct {
	left int
}

// NewYAMLBudget returns the budget for a file of a size. A file without aliases and huge mappings stays well within it.
func NewYAMLBudget(fileSize int) *YAMLBudget {
	return &YAMLBudget{left: 16*fileSize + 2<<20}
}

// maxYAMLDepth also ends an alias that contains itself.
const maxYAMLDepth = 200

// Spend takes a document's cost from the budget, or returns an error that starts with the line where it ran out.
func (b *YAMLBudget) Spend(document *yamlv3.Node) error {
	return b.spend(document, 0)
}

func (b *YAMLBudget) spend(node *yamlv3.Node, depth int) error {
	const nodeCost = 16
	b.left -= nodeCost + len(node.Value)
	if keys := len(node.Content) / 2; node.Kind == yamlv3.MappingNode {
		b.left -= keys * keys / 50 // the library compares each pair of keys
	}
	switch {
	case b.left < 0:
		return fmt.Errorf("line %d: excessive aliasing, or too many large mappings; expanded, the file is many times its size",
			node.Line)
	case depth > maxYAMLDepth:
		return fmt.Errorf("line %d: nested more than %d levels deep", node.Line, maxYAMLDepth)
	case node.Alias != nil:
		return b.spend(node.Alias, depth+1)
	}
	for _, child := range node.Content {
		if err := b.spend(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
