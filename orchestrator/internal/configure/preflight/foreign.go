package preflight

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ortbuild/internal/api/action"
	"ortbuild/internal/base/shell"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
	"ortbuild/platforms"
)

// Obstacles finds the custom commands that would run a program for another machine on this one:
// one that the build itself makes, or one that came ready-made.
func Obstacles(project *model.Project, graph *action.Graph, world interp.Searcher, host platforms.Machine) []Obstacle {
	top := project.Top()
	c := checker{
		world: world, project: project, host: platforms.Machine{System: host.System, Processor: platforms.CPU(host.Processor)},
		target: platforms.Machine{System: top.Get("CMAKE_SYSTEM_NAME"), Processor: platforms.CPU(top.Get("CMAKE_SYSTEM_PROCESSOR"))},
		linked: map[string]string{}, verdicts: map[string]*Obstacle{},
	}
	for _, a := range graph.Actions {
		if a.Kind == action.Link {
			c.linked[a.Outputs[0]] = a.Target
			for _, link := range a.Symlinks {
				c.linked[link.Path] = a.Target
			}
		}
	}
	var obstacles []Obstacle
	for _, a := range graph.Actions {
		for _, command := range a.Commands {
			if a.Kind != action.Custom && command.Step == action.Main {
				continue
			}
			if found := c.judge(programOf(command.Args)); found != nil {
				obstacles = append(obstacles, Obstacle{a.Outputs, a.Origin, found.Message, found.Hint})
				break
			}
		}
	}
	return obstacles
}

// programOf returns the program that a command starts, looking through a shell and cmake -E env.
func programOf(args []string) string {
	if len(args) == 3 && path.Base(args[0]) == "sh" && args[1] == "-c" {
		args = shell.POSIX.Words(args[2])
	}
	if len(args) > 3 && args[1] == "-E" && args[2] == "env" {
		args = slices.DeleteFunc(slices.Clone(args[3:]), func(arg string) bool { return strings.Contains(arg, "=") || arg == "--" })
	}
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

type checker struct {
	world        interp.Searcher
	project      *model.Project
	host, target platforms.Machine
	linked       map[string]string // the targets' names, by their files
	verdicts     map[string]*Obstacle
}

func (c *checker) judge(program string) *Obstacle {
	verdict, known := c.verdicts[program]
	if !known {
		verdict = c.examine(program)
		c.verdicts[program] = verdict
	}
	return verdict
}

func (c *checker) examine(program string) *Obstacle {
	crossing := value.IsOn(c.project.Top().Get("CMAKE_CROSSCOMPILING"))
	name, builtFor := c.linked[program], c.target
	switch namesake := c.project.Top().FindTarget(program); {
	case name != "" && crossing:
	case namesake != nil && namesake.Type == model.Executable && crossing && c.world.FindProgram([]string{program}) == "":
		return &Obstacle{
			Message: fmt.Sprintf("this command runs %s, which is built for %s, and there is no %s for this machine (%s) on PATH",
				program, describe(c.target), program, describe(c.host)),
			Hint: c.remedy(program),
		}
	case name == "" && filepath.IsAbs(program):
		name, builtFor = program, machineOf(program)
	default:
		return nil
	}
	if c.canRun(builtFor) {
		return nil
	}
	if name == program {
		c.world.Machine.Observe(program) // replacing it must lift the obstacle
	}
	return &Obstacle{
		Message: fmt.Sprintf("this command runs %s, which is a program for %s, on this machine, which is %s", name, describe(builtFor), describe(c.host)),
		Hint:    c.remedy(name),
	}
}

func describe(m platforms.Machine) string { return strings.TrimSpace(m.System + " " + m.Processor) }

// canRun errs on the side of yes.
func (c *checker) canRun(m platforms.Machine) bool {
	host := c.host
	if m.System == "" || m.System == host.System && (m.Processor == "" || host.System != "Linux") {
		return true // Windows and macOS translate
	}
	narrower := map[string]string{"x86_64": "x86", "arm64": "arm"}[host.Processor]
	if m.System == host.System && (m.Processor == host.Processor || m.Processor == narrower) {
		return true
	}
	if !slices.Contains([]string{"Linux", "Windows", "Darwin", "iOS", "Android", "Emscripten"}, m.System) {
		return true // a name of the project's own may stand for anything
	}
	// The kernel may hand foreign programs to an emulator.
	handler := cmp.Or(map[string]string{"Windows": "wine"}[m.System], "qemu-"+strings.Replace(m.Processor, "arm64", "aarch64", 1))
	return c.world.Exists("/proc/sys/fs/binfmt_misc/"+handler) || m.System == "Windows" && c.world.Exists("/proc/sys/fs/binfmt_misc/WSLInterop")
}

// remedy names the project's own settings that look as if they choose the program.
func (c *checker) remedy(program string) string {
	stem, _, _ := strings.Cut(strings.ToUpper(path.Base(program)), "-")
	stem, _, _ = strings.Cut(stem, ".")
	var settings []string
	for _, name := range c.project.Cache.Names() {
		entry := c.project.Cache[name]
		if strings.Contains(strings.ToUpper(name), stem) && slices.Contains([]string{"FILEPATH", "PATH", "STRING", "UNINITIALIZED"}, entry.Type) {
			settings = append(settings, "-D"+name+"=PATH")
		}
	}
	how := "the project's own setting for that"
	if len(settings) > 0 {
		how = strings.Join(settings[:min(len(settings), 3)], " or ")
	}
	return "build or install one for this machine and name it with " + how + "; or run the project's own programs through CMAKE_CROSSCOMPILING_EMULATOR"
}

// machineOf reads what a program is for from its header. It is the zero value for a script or an unknown format.
func machineOf(program string) platforms.Machine {
	file, err := os.Open(program)
	if err != nil {
		return platforms.Machine{}
	}
	defer file.Close()
	var header [20]byte
	if _, err := io.ReadFull(file, header[:]); err != nil {
		return platforms.Machine{}
	}
	switch magic := string(header[:4]); {
	case magic == "\x7fELF":
		var order binary.ByteOrder = binary.LittleEndian
		if header[5] == 2 {
			order = binary.BigEndian
		}
		processors := map[uint16]string{3: "x86", 21: "ppc64le", 22: "s390x", 40: "arm", 62: "x86_64", 183: "arm64", 243: "riscv64"}
		return platforms.Machine{System: "Linux", Processor: processors[order.Uint16(header[18:])]}
	case magic == "\xcf\xfa\xed\xfe":
		return platforms.Machine{System: "Darwin"}
	case magic[:2] == "MZ" && strings.HasSuffix(program, ".exe"):
		return platforms.Machine{System: "Windows"}
	}
	return platforms.Machine{}
}
