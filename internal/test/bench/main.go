// Bench times ortbuild against CMake and Ninja, with ccache where it helps
// them, and prints a Markdown table. The two take turns on the same work, and
// a cell is the median of its runs.
//
// To add a row, add an entry to rows in rows.go.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

type settings struct {
	ortbuild, cmake       string
	jobs, runs            int
	rows                  []string
	thorough, byProcessor bool
	baseline              string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	var s settings
	flag.StringVar(&s.ortbuild, "ortbuild", "bin/ortbuild", "the ortbuild to measure")
	flag.StringVar(&s.cmake, "cmake", cmp.Or(os.Getenv("CMAKE"), "cmake"), "the CMake to measure against")
	flag.StringVar(&s.baseline, "baseline", "", "the absolute path of another ortbuild, to measure against in place of CMake")
	flag.BoolVar(&s.byProcessor, "processor", false, "report processor time, which a busy machine disturbs less than wall time")
	flag.IntVar(&s.jobs, "j", runtime.GOMAXPROCS(0), "jobs, for both")
	flag.IntVar(&s.runs, "runs", 0, "runs of each cell (default: by row and tree)")
	flag.BoolVar(&s.thorough, "thorough", false, "make all the runs of rows that take minutes")
	known := rowNames()
	for _, r := range fetchRows() {
		known = append(known, r.name)
	}
	for _, r := range cudaRows() {
		known = append(known, r.name)
	}
	rowList := flag.String("rows", strings.Join(known, ","), "the rows to measure")
	treeList := flag.String("trees", "deps,cuda,fortran,apt:libyaml,2000,20000", "each a number of sources to generate, deps, cuda, fortran, apt:PACKAGE or a folder")
	edit := flag.String("edit", "", "the source to edit in a package or folder (default: the first in src)")
	switches := flag.String("switches", "", "the options, divided by spaces, that the matrix row turns on and off")
	work := flag.String("work", "", "a folder to work in and keep (default: a temporary one)")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [FLAGS] [-- -DNAME=VALUE...]")
		flag.PrintDefaults()
	}
	flag.Parse()

	s.rows = strings.Split(*rowList, ",")
	for _, name := range s.rows {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no row %q; the rows are %s", name, strings.Join(known, ", "))
		}
	}
	for _, program := range []*string{&s.ortbuild, &s.cmake} {
		found, err := exec.LookPath(*program)
		if err != nil {
			return err
		}
		if *program, err = filepath.Abs(found); err != nil {
			return err
		}
	}
	parent, err := filepath.Abs(cmp.Or(*work, os.TempDir()))
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(parent, "bench")
	if err != nil {
		return err
	}
	if *work == "" {
		defer os.RemoveAll(dir)
	}
	var results []result
	var cudaTable string
	for i, name := range strings.Split(*treeList, ",") {
		c := &contest{ctx: ctx, settings: s, dir: filepath.Join(dir, fmt.Sprint(i))}
		if name == cudaTree {
			cudaTable, err = c.runCUDA()
			if err != nil {
				break
			}
			continue
		}
		if c.tree, err = obtainTree(ctx, name, filepath.Join(c.dir, "tree"), *edit, flag.Args()); err != nil {
			break
		}
		c.tree.switches = strings.Fields(*switches)
		var measured []result
		measured, err = c.run()
		results = append(results, measured...)
		if err != nil {
			break
		}
	}
	fmt.Print(table(results, s.baseline != ""), scaling(results), cudaTable)
	return err
}
