package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// fortranTree is the name of a generated library in which each module uses one above it in a tree, and has a small numerical kernel.
const fortranTree = "fortran"

func generateFortran(dir string, modules int) error {
	const kernel = `module m%[1]d
%[2]s
contains
  subroutine relax%[1]d(a, b)
    real(8), intent(inout) :: a(:, :)
    real(8), intent(in) :: b(:, :)
    integer :: i, j
    do j = 2, size(a, 2) - 1
      do i = 2, size(a, 1) - 1
        a(i, j) = (a(i - 1, j) + a(i + 1, j) + b(i, j - 1) + b(i, j + 1)) / %[1]d.5d0
      end do
    end do
  end subroutine
end module
`
	err := os.MkdirAll(dir, 0o777)
	write := func(name, text string) {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	var list string
	for i := range modules {
		use := ""
		if i > 0 {
			use = fmt.Sprint("  use m", (i-1)/4)
		}
		write(fmt.Sprintf("m%d.f90", i), fmt.Sprintf(kernel, i, use))
		list += fmt.Sprintf("  m%d.f90\n", i)
	}
	write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(generated Fortran)\nadd_library(relax STATIC\n"+list+")\n")
	return err
}
