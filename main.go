// Ortbuild builds CMake projects without CMake.
package main

import (
	"os"

	"ortbuild/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
