package nvcc

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ortbuild/internal/actor"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/proc"
)

// keyVersion changes whenever the same key would come to mean something else.
const keyVersion = "nvcc step 1"

// keyMaker makes the key of one step.
type keyMaker struct {
	*listing
	*step
	form  *form
	parts []actor.Part
	// installed are the files of the toolkit that it uses, its program first.
	installed []string
}

// addKey completes the request for a step of cudafe++, cicc or ptxas, whose inputs have been made.
func (l *listing) addKey(t *task, request *actor.Step) error {
	k := &keyMaker{listing: l, step: t.step, form: newForm(l, t.step)}
	k.note(keyVersion + " " + t.kind)
	if t.has("--gen_module_id_file") { // without a seed, two objects would share one random id
		k.note(l.Roots.Abstract(l.Outputs[0]))
	}
	if l.holdsFolder && t.kind != cudafe {
		k.form.keepsRoots = true
		k.note(l.Dir)
		k.note(strings.Join(t.files(input, textInput, output, textOutput, unused), "\x00"))
	}
	for _, file := range t.files(textInput) {
		if err := k.addText(file); err != nil {
			return err
		}
	}
	if err := k.addWords(); err != nil {
		return err
	}
	k.addTool()
	t.located = k.form.keepsRoots

	request.Args = nil
	for _, w := range t.words {
		request.Args = append(request.Args, w.text)
		if architecture, found := strings.CutPrefix(w.text, "-arch="); found {
			request.Variant = architecture
		}
	}
	if i := t.value("-arch"); i > 0 {
		request.Variant = t.words[i].text
	}
	for _, w := range k.form.outputs {
		request.Outputs = append(request.Outputs, l.absolute(w.text))
	}
	request.Parts, request.Form = k.parts, k.form
	if k.movable() {
		request.Ship = func() (*actor.Shipment, error) { return k.shipment(request) }
	}
	return nil
}

func (k *keyMaker) note(text string) {
	k.parts = append(k.parts, actor.Part{Role: actor.Argument, Name: text})
}

func (k *keyMaker) addContent(data []byte) {
	k.parts = append(k.parts, actor.Part{Role: actor.File, Digest: digest.Bytes(data)})
	k.form.keyed(data)
}

// addText keys a preprocessed source. Its markers are freed of the roots unless their names can reach the result.
func (k *keyMaker) addText(file string) error {
	text, err := os.ReadFile(k.absolute(file))
	if err != nil {
		return err
	}
	portable := renamed(withoutWorkingFolder(text), k.Roots.Abstract)
	if !k.holdsFolder {
		text = withoutWorkingFolder(text)
	}
	if k.has("-generate-line-info") || usesMarkers(text) {
		k.form.keepsRoots = true
		if hasRelativeMarker(text) {
			k.note(k.Dir)
		}
	}
	if k.form.keepsRoots {
		k.addContent(text)
	} else {
		k.addContent(portable)
	}
	return k.setModuleID(k.step, portable)
}

func (k *keyMaker) addWords() error {
	for _, w := range k.words[1:] {
		switch w.role {
		case plain:
			k.note(w.text)
		case sourceName:
			k.note(k.form.abstractName(w.text))
		case input:
			data, err := os.ReadFile(k.absolute(w.text))
			if err != nil {
				return err
			}
			k.addContent(data)
			k.addStamps(data)
		default:
			k.note(fmt.Sprint("a file of role ", w.role))
		}
	}
	return nil
}

var fileDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\.file\s+\d+\s+"(.*)"`) })

// addStamps keys the times and sizes of the sources that PTX names, which ptxas puts in its line tables.
func (k *keyMaker) addStamps(ptx []byte) {
	for line := range bytes.Lines(ptx) {
		if !bytes.Contains(line, []byte(".file")) {
			continue
		}
		if match := fileDirective().FindSubmatch(line); match != nil {
			stamp := "absent"
			if info, err := os.Stat(k.absolute(unescape(string(match[1])))); err == nil {
				stamp = fmt.Sprint(info.ModTime().Unix(), info.Size())
			}
			k.note(stamp)
		}
	}
}

// addTool keys the program, the library of device functions, and the user's variables that are meant for either.
func (k *keyMaker) addTool() {
	// A program that is missing fails the step.
	program, _ := proc.LookPath(k.words[0].text, k.Dir, slices.Concat(k.Env, k.variables))
	k.installed = append([]string{program}, k.files(toolkitFile)...)
	if dir := k.getenv("NVVMIR_LIBRARY_DIR"); dir != "" && k.kind == cicc {
		k.installed = append(k.installed, dir+"/libdevice.10.bc")
	}
	for _, file := range k.installed {
		k.parts = append(k.parts, actor.Part{Role: actor.Program, Digest: k.Program(file)})
	}
	for _, variable := range k.userVariables() {
		k.note(variable)
	}
}

// userVariables returns those of the environment whose names say that they are for nvcc's steps.
func (c *Compile) userVariables() (variables []string) {
	for _, variable := range c.Env {
		for prefix := range strings.FieldsSeq("NVVM LIBNVVM CICC CUDAFE PTXAS EDG_ " + stepVariables) {
			if strings.HasPrefix(variable, prefix) {
				variables = append(variables, variable)
			}
		}
	}
	slices.Sort(variables)
	return variables
}
