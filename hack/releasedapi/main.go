// releasedapi prints a Go file that uses every name which the module in a directory exports, each with its type.
// A later release keeps those names as long as that file compiles against it. Unlike apidiff, this follows aliases.
package main

import (
	"fmt"
	"go/types"
	"log"
	"os"
	"regexp"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: releasedapi DIRECTORY")
	}
	released, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: os.Args[1]}, "./...")
	if err != nil || packages.PrintErrors(released) > 0 {
		log.Fatal("cannot load the release: ", err)
	}
	file := &file{aliases: map[string]string{}}
	for _, pkg := range released {
		if pkg.Name == "main" || strings.Contains(pkg.PkgPath, "/internal/") {
			continue
		}
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				file.use(object)
			}
		}
	}
	fmt.Println("package uses")
	for path, alias := range file.aliases {
		if strings.Contains(file.body.String(), alias+".") {
			fmt.Printf("import %s %q\n", alias, path)
		}
	}
	fmt.Print(file.body.String())
}

type file struct {
	// aliases holds the name under which each package is imported.
	aliases map[string]string
	body    strings.Builder
}

func (f *file) alias(pkg *types.Package) string {
	if f.aliases[pkg.Path()] == "" {
		f.aliases[pkg.Path()] = fmt.Sprintf("%s_%d_", pkg.Name(), len(f.aliases))
	}
	return f.aliases[pkg.Path()]
}

var unexportedType = regexp.MustCompile(`_\.[a-z]`)

// spell returns a type as a program would write it, or "any" if no program outside its package can.
func (f *file) spell(of types.Type) string {
	if text := types.TypeString(of, f.alias); !unexportedType.MatchString(text) {
		return strings.ReplaceAll(text, "#", "_") // the compiler names some results #rv1 and so on
	}
	return "any"
}

func (f *file) use(object types.Object) {
	name := f.alias(object.Pkg()) + "." + object.Name()
	switch object := object.(type) {
	case *types.Const: // two equal keys do not compile, so it must keep its value
		fmt.Fprintf(&f.body, "var _ = map[bool]int{false: 0, %s == %s: 0}\n", name, object.Val().ExactString())
	case *types.TypeName:
		f.useType(name, object.Type())
	case *types.Func:
		// What a generic function can be instantiated with is not known here, so the tests have to call it.
		if object.Signature().TypeParams().Len() == 0 {
			fmt.Fprintf(&f.body, "var _ %s = %s\n", f.spell(object.Type()), name)
		}
	default:
		fmt.Fprintf(&f.body, "var _ %s = %s\n", f.spell(object.Type()), name)
	}
}

func (f *file) useType(name string, of types.Type) {
	var members []types.Object
	if fields, isStruct := of.Underlying().(*types.Struct); isStruct {
		for field := range fields.Fields() {
			members = append(members, field)
		}
	}
	for method := range types.NewMethodSet(types.NewPointer(of)).Methods() {
		if len(method.Index()) == 1 { // the others come with an embedded field
			members = append(members, method.Obj())
		}
	}
	fmt.Fprintf(&f.body, "func _(value *%s) {\n", name)
	for _, member := range members {
		if member.Exported() {
			fmt.Fprintf(&f.body, "\tvar _ %s = value.%s\n", f.spell(member.Type()), member.Name())
		}
	}
	fmt.Fprintln(&f.body, "}")
}
