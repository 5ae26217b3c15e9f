package toolchain

import (
	"ortbuild/internal/cmake/vars"
	"ortbuild/platforms"
	"ortbuild/toolchain/internal/identify"
	"ortbuild/toolchain/internal/kits"
)

// Kit is the variables and the environment that build for a named platform.
type Kit = kits.Kit

// FindKit finds the tools for a target, or says which are missing and how to get
// them. given returns what the user set a variable to, or "".
func FindKit(world vars.World, target platforms.Target, given func(variable string) string) (Kit, error) {
	return kits.Find(world, platforms.Host(), target, given)
}

// AndroidToolchainFile returns the toolchain file of the NDK in root or, for "", of the one that the environment names.
func AndroidToolchainFile(world vars.World, root string) (string, error) {
	return kits.AndroidToolchainFile(world, root)
}

// IsMicrosoftStyle reports whether a program's name is that of cl or clang-cl.
func IsMicrosoftStyle(compiler string) bool { return identify.TakesMicrosoftFlags([]string{compiler}) }

// FindJavaCompiler returns the real path of the JDK's javac.
func FindJavaCompiler(world vars.World) (string, error) { return kits.JDK(world) }
