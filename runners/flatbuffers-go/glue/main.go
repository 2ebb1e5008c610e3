// Command glue adds a file to each package under generated/ that hands its declarations to the runner,
// and writes packages.go, which imports them. Only from inside can a type in lower case be reached.
// Its arguments are flags for the go command. For a project's own code, see shipped.go.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	root     = "generated"
	glueFile = "runner-glue.go" // No type's name has a hyphen.
)

const glueSource = `package %s

import runner_symbols_ "runner/symbols"

type runner_marker_ struct{}

var runner_declared_ = []runner_symbols_.Symbol{
%s}

func init() { runner_symbols_.Add(runner_marker_{}, runner_declared_) }
`

var packageClause = regexp.MustCompile(`(?m)^package \w+$`)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func read(file string) []byte {
	data, err := os.ReadFile(file)
	must(err)
	return data
}

func write(file, source string) {
	must(os.MkdirAll(path.Dir(file), 0o777))
	must(os.WriteFile(file, []byte(source), 0o666))
}

// sources gives the files that Go compiles. It passes over names such as Unit_test.go.
func sources(folder string) (files []string) {
	entries, err := os.ReadDir(folder)
	must(err)
	for _, entry := range entries {
		name := entry.Name()
		matches, _ := build.Default.MatchFile(folder, name)
		if matches && !strings.HasSuffix(name, "_test.go") {
			files = append(files, path.Join(folder, name))
		}
	}
	return files
}

// nameRootPackage does what `flatc --go-namespace` does, for only the types without a namespace.
// flatc puts those in one folder and gives each a package of its own, which Go refuses.
func nameRootPackage() {
	for _, file := range sources(root) {
		write(file, packageClause.ReplaceAllString(string(read(file)), "package "+root))
	}
}

func parse(files []string) (trees []*ast.File) {
	for _, file := range files {
		tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		must(err)
		trees = append(trees, tree)
	}
	return trees
}

// addGlue writes the glue for one package's files into a folder.
func addGlue(folder string, trees []*ast.File) (hasTables bool) {
	var names []string
	values, methods := map[string]string{}, map[string][]string{}
	add := func(name *ast.Ident, format string) {
		names, values[name.Name] = append(names, name.Name), fmt.Sprintf(format, name.Name)
	}
	for _, tree := range trees {
		ast.Inspect(tree, func(node ast.Node) (descend bool) {
			switch node := node.(type) {
			case *ast.File:
				return true
			case *ast.GenDecl:
				return node.Tok != token.CONST
			case *ast.FuncDecl:
				if node.Recv == nil {
					hasTables = hasTables || strings.HasPrefix(node.Name.Name, "GetRootAs")
					add(node.Name, "%s")
				} else if pointer, isPointer := node.Recv.List[0].Type.(*ast.StarExpr); isPointer {
					owner := fmt.Sprint(pointer.X)
					methods[owner] = append(methods[owner], node.Name.Name)
				}
			case *ast.ValueSpec:
				add(node.Names[0], "%s")
			case *ast.TypeSpec:
				if _, isStruct := node.Type.(*ast.StructType); isStruct {
					add(node.Name, "&%s{}")
				}
			}
			return false
		})
	}
	var entries strings.Builder
	for _, name := range names {
		fmt.Fprintf(&entries, "\t{Name: %q, Value: %s, Methods: %q},\n", name, values[name], strings.Join(methods[name], " "))
	}
	write(path.Join(folder, glueFile), fmt.Sprintf(glueSource, trees[0].Name.Name, &entries))
	return hasTables
}

// importable gives a package that imports this one and that the runner may import:
// what is below a folder called internal is only for that folder's neighbours.
func importable(folder string) string {
	at := strings.LastIndex(folder+"/", "/internal/")
	if at < 0 {
		return folder
	}
	bridge := folder[:at] + "/bridge" + strings.ReplaceAll(folder[at:], "/", "-")
	write(path.Join(bridge, glueFile), fmt.Sprintf("package bridge\n\nimport _ %q\n", "runner/"+folder))
	return importable(bridge)
}

// importErrors gives the reason for each package whose imports are missing, forbidden or in a cycle.
func importErrors(folders, goFlags []string) map[string]string {
	arguments := append([]string{"list", "-e", "-json=ImportPath,Error,DepsErrors"}, goFlags...)
	for _, folder := range folders {
		arguments = append(arguments, "./"+folder)
	}
	list := exec.Command("go", arguments...)
	list.Stderr = os.Stderr
	output, err := list.Output()
	must(err)

	type problem struct{ Err string }
	reasons := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var listed struct {
			ImportPath string
			Error      *problem
			DepsErrors []problem
		}
		must(decoder.Decode(&listed))
		if listed.Error != nil {
			reasons[listed.ImportPath] = listed.Error.Err
		} else if len(listed.DepsErrors) > 0 {
			reasons[listed.ImportPath] = listed.DepsErrors[0].Err
		}
	}
	return reasons
}

func main() {
	log.SetFlags(0) // A syntax error must start with its file, as the compiler's would.
	if slices.Equal(os.Args[1:], []string{"-shipped"}) {
		addGlueToShipped()
		return
	}
	must(os.MkdirAll(root, 0o777))
	nameRootPackage()

	var folders, withTables []string
	must(filepath.WalkDir(root, func(folder string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && len(sources(folder)) > 0 {
			folders = append(folders, folder)
		}
		return err
	}))
	for _, folder := range folders {
		if hasTables := addGlue(folder, parse(sources(folder))); hasTables {
			withTables = append(withTables, folder)
		}
	}

	// A program imports only the packages that it needs. If none is of use, the compiler shall say why.
	broken := importErrors(folders, os.Args[1:])
	if !slices.ContainsFunc(withTables, func(folder string) bool { return broken["runner/"+folder] == "" }) {
		clear(broken)
	}
	source := "package main\n\nimport \"runner/symbols\"\n"
	for _, folder := range folders {
		if broken["runner/"+folder] == "" {
			source += fmt.Sprintf("import _ %q\n", "runner/"+importable(folder))
		}
	}
	write("packages.go", source+fmt.Sprintf("\nfunc init() { symbols.ImportErrors = %#v }\n", broken))
}
