package orchestrator

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"

	"ortbuild/internal/api/event"
	"ortbuild/internal/api/request"
	"ortbuild/internal/base/diag"
	"ortbuild/internal/base/digest"
	"ortbuild/internal/base/exactjson"
	"ortbuild/internal/base/filetree"
	"ortbuild/orchestrator/internal/configure/options"
	"ortbuild/orchestrator/internal/configure/preflight"
)

const stateVersion = 1

// folderState is what a build folder was last given. The host's record of what
// that configure read lies beside it, and exists only if the configure succeeded.
type folderState struct {
	Version  int                   `json:"version"`
	Program  string                `json:"program"`
	BuildDir string                `json:"build_dir"`
	Config   request.Configuration `json:"configuration"`
	Locked   bool                  `json:"locked,omitempty"`
	// Env holds the variables that the configure or the compilers read; null is unset.
	// Of those that may be secrets, Withheld holds hashes instead.
	Env       map[string]*string `json:"environment"`
	Withheld  map[string]string  `json:"withheld,omitempty"`
	EnvPreset string             `json:"environment_preset,omitempty"` // the CMake preset that changes the commands' environment
	KitEnv    map[string]string  `json:"kit_environment,omitempty"`    // what the platform's tools need
	Stamps    map[string]string  `json:"stamps,omitempty"`             // see options.Stamps
	Guards    []options.Guard    `json:"guards,omitempty"`
	// Found holds the cache values that a search gave, and not the user.
	Found map[string]string `json:"found,omitempty"`
	// Given names those that the configure step of an external project last gave.
	Given []string `json:"given,omitempty"`
	// Endless is a reason to configure again that every build gives anew, or "".
	Endless string `json:"endless,omitempty"`
	// Generated lists the outputs of the build that are listfiles of its configure.
	Generated []string             `json:"generated,omitempty"`
	Notices   []notice             `json:"notices,omitempty"`
	Obstacles []preflight.Obstacle `json:"obstacles,omitempty"`
}

// notice is something said about the flags, which is said again when configuring is skipped.
type notice struct {
	Warning bool     `json:"warning,omitempty"`
	Text    string   `json:"text"`
	Hint    string   `json:"hint,omitempty"`
	At      diag.Pos `json:"at,omitzero"`
}

func (n notice) event() event.Event {
	if !n.Warning {
		return event.Message{Level: event.Info, Text: n.Text}
	}
	warning := &diag.Diagnostic{Severity: diag.Warning, Message: n.Text, Hint: n.Hint}
	if n.At.File != "" {
		warning.Origin = &diag.Origin{Pos: n.At}
	}
	return event.Diagnostic{Diagnostic: warning}
}

func (s *folderState) replay(events event.Sink) {
	for _, n := range s.Notices {
		events(n.event())
	}
}

func stateFile(buildDir string) string  { return path.Join(buildDir, ".ortbuild", "configure.json") }
func recordFile(buildDir string) string { return path.Join(buildDir, ".ortbuild", "configure.record") }

// loadState returns nil for a folder that was never configured.
func loadState(buildDir string) (*folderState, error) {
	data, err := os.ReadFile(stateFile(buildDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var sealed sealedState
	state := &folderState{}
	if err == nil {
		err = json.Unmarshal(data, &sealed)
	}
	if err == nil && sealed.SHA256 != digest.Bytes(sealed.State).String() {
		err = errors.New("it is damaged")
	}
	if err == nil {
		err = exactjson.Unmarshal(sealed.State, state)
	}
	if err == nil && state.Version > stateVersion {
		err = errors.New("a later ortbuild wrote it")
	}
	if err != nil {
		return nil, diag.Errorf(diag.At(stateFile(buildDir), 0), "cannot tell what this folder was last given: %w", err).
			WithHint("give its flags again, with -S")
	}
	return state, nil
}

type sealedState struct {
	SHA256 string          `json:"sha256"`
	State  json.RawMessage `json:"state"`
}

// save keeps the state from other users' eyes, since flags may hold secrets.
func (s *folderState) save() error {
	state, err := exactjson.Marshal(s)
	if err != nil {
		return err
	}
	data, err := json.Marshal(sealedState{SHA256: digest.Bytes(state).String(), State: state})
	if err != nil {
		return err
	}
	return filetree.ReplaceAs(stateFile(s.BuildDir), data, 0o600)
}
