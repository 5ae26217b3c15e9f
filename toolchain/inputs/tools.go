package inputs

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/toolchain/nvcc"
)

// describeTool asks for what every use of a compiler reads: the programs that
// its driver starts, their environment, and the libraries that it links unasked.
func describeTool(tool *action.Tool, kind action.Kind, world World) {
	for _, name := range toolEnvironment(tool, kind) {
		world.Getenv(name)
	}
	driver := findProgram(world, tool.Path, "")
	if isNvcc(tool) {
		bin := path.Dir(driver)
		if real, err := filepath.EvalSymlinks(driver); err == nil {
			bin = path.Dir(filepath.ToSlash(real))
		}
		for _, part := range []string{"ptxas", "cudafe++", "fatbinary", "nvlink", "nvcc.profile", "../nvvm/bin/cicc", "../nvvm/libdevice/libdevice.10.bc"} {
			_ = world.File(path.Join(bin, part)) || world.File(path.Join(bin, part+".exe"))
		}
		driver = findProgram(world, cmp.Or(tool.HostCompiler, "gcc"), "")
	}
	if isEmscripten(tool) {
		describeEmscripten(driver, world)
	}
	if tool.ID == "AppleClang" && path.Dir(driver) == "/usr/bin" {
		describeXcode(kind, world)
	}
	if tool.MSVCStyle || isNvccOverCl(tool) {
		for _, part := range []string{"c1.dll", "c1xx.dll", "c2.dll"} {
			world.File(path.Join(path.Dir(driver), part))
		}
		return
	}
	switch {
	case kind == action.Link:
		describeHelper(tool, "ld", world)
		describeRuntime(tool, world)
	case tool.ID == "GNU" || isNvcc(tool):
		describeHelper(tool, "as", world)
		proper := "cc1plus"
		if tool.Language == "C" || tool.Language == "ASM" {
			proper = "cc1"
		}
		for _, dir := range tool.LibraryDirs {
			if strings.Contains(dir, "/lib/gcc") {
				for _, dir := range []string{dir, strings.Replace(dir, "/lib/gcc", "/libexec/gcc", 1)} {
					_ = world.File(dir+"/"+proper) || world.File(dir+"/"+proper+".exe")
				}
			}
		}
	}
}

// describeEmscripten asks for the files that tell one release from another, since
// the launcher is the same in all. It serves where the commands cannot be observed.
func describeEmscripten(launcher string, world World) {
	if real, err := filepath.EvalSymlinks(launcher); err == nil {
		launcher = filepath.ToSlash(real)
	}
	for _, part := range []string{"emcc.py", "emscripten-version.txt", "emscripten-revision.txt", ".emscripten", "../../.emscripten"} {
		world.File(path.Join(path.Dir(launcher), part))
	}
	if settings := world.Getenv("EM_CONFIG"); filepath.IsAbs(settings) {
		world.File(filepath.ToSlash(settings))
	}
}

// describeXcode asks for the program that Apple's stub in /usr/bin starts, which xcode-select chooses.
func describeXcode(kind action.Kind, world World) {
	program := "clang"
	if kind == action.Link {
		program = "ld"
	}
	chosen := world.Getenv("DEVELOPER_DIR")
	if strings.HasSuffix(strings.TrimSuffix(chosen, "/"), ".app") {
		chosen = path.Join(chosen, "Contents/Developer")
	}
	for _, dir := range []string{chosen, "/var/db/xcode_select_link", "/Applications/Xcode.app/Contents/Developer", "/Library/Developer/CommandLineTools"} {
		if dir != "" && (world.File(dir+"/Toolchains/XcodeDefault.xctoolchain/usr/bin/"+program) || world.File(dir+"/usr/bin/"+program)) {
			return
		}
	}
}

func toolEnvironment(tool *action.Tool, kind action.Kind) []string {
	var names string
	switch {
	case tool.MSVCStyle && kind == action.Link:
		names = "LINK _LINK_"
	case tool.MSVCStyle || isNvccOverCl(tool):
		names = "CL _CL_"
	case kind == action.Link:
		names = "GCC_EXEC_PREFIX COMPILER_PATH LD_RUN_PATH LDEMULATION GNUTARGET SOURCE_DATE_EPOCH"
	default:
		names = "GCC_EXEC_PREFIX COMPILER_PATH SOURCE_DATE_EPOCH"
	}
	if strings.Contains(tool.ID, "Clang") {
		names += " CCC_OVERRIDE_OPTIONS SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET IPHONEOS_DEPLOYMENT_TARGET"
	}
	if isNvcc(tool) {
		return append(strings.Fields(names), nvcc.Variables()...)
	}
	return strings.Fields(names)
}

// describeHelper asks for a program of binutils: a cross compiler's own, else the one on the PATH.
func describeHelper(tool *action.Tool, name string, world World) {
	for _, dir := range tool.LibraryDirs {
		if path.Base(dir) == "lib" && strings.Count(path.Base(path.Dir(dir)), "-") >= 2 && world.File(path.Dir(dir)+"/bin/"+name) {
			return
		}
	}
	findProgram(world, name, "")
}

func describeRuntime(tool *action.Tool, world World) {
	l := linker{describer: &describer{action: &action.Action{}, world: world}, dirs: tool.LibraryDirs}
	for _, name := range []string{"c", "gcc", "gcc_s", ":crt1.o", ":Scrt1.o", ":crti.o", ":crtbeginS.o"} {
		l.library(name)
	}
	if tool.Language != "C" {
		l.library("m")
		l.library("stdc++")
		l.library("c++")
	}
}
