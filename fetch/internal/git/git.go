// Package git drives the git program: it resolves names, makes checkouts of
// one commit and copies them into bare repositories. No credential is left in
// what it writes or in the errors it returns.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"ortbuild/fetch/internal/transfer"
	"ortbuild/internal/api/source"
	"ortbuild/internal/base/proc"
)

// Client runs git for one dependency.
type Client struct {
	Env    []string
	Access source.Access
	transfer.Patience
	// Spare says that the caller has an answer to fall back on, so a server gets little time and one attempt.
	Spare bool
	// Terminal, when not nil, is held while git may ask the user for a password.
	Terminal *sync.Mutex
	Progress func(done, total int64)
	Retrying func(reason string)
}

// environment carries the settings, because a command line can be read by every user.
func (c *Client) environment() []string {
	settings := []string{
		"gc.auto=0", "maintenance.auto=false", "core.logAllRefUpdates=false", "protocol.ext.allow=never",
		"fetch.unpackLimit=1", "http.lowSpeedLimit=1",
		fmt.Sprintf("http.lowSpeedTime=%d", max(1, int(cmp.Or(c.Access.Stall, c.Stall).Seconds()))),
	}
	if c.Access.Insecure {
		settings = append(settings, "http.sslVerify=false")
	}
	if file := transfer.CAFile(c.Access, c.Env); file != "" {
		settings = append(settings, "http.sslCAInfo="+file)
	}
	if c.Access.TLSVersion != "" {
		settings = append(settings, "http.sslVersion=tlsv"+c.Access.TLSVersion)
	}
	env := append(source.IsolateGit(c.Env), "LC_ALL=C")
	count, _ := strconv.Atoi(proc.Getenv(env, "GIT_CONFIG_COUNT"))
	for _, setting := range append(settings, c.Access.GitConfig...) {
		key, text, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, text))
		count++
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

// refusal is git's own account of why it failed.
type refusal struct {
	text string
	// final says that the repository was reached, and lacks what was asked for.
	final bool
}

func (r *refusal) Error() string { return r.text }

func says(err error, phrases ...string) bool {
	said, ok := errors.AsType[*refusal](err)
	return ok && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said.text, phrase) })
}

func (c *Client) run(ctx context.Context, dir string, args ...string) (string, error) {
	output, err := c.execute(ctx, dir, false, args)
	return output, c.conceal(err, "")
}

// conceal takes the secrets out of git's words about address.
func (c *Client) conceal(err error, address string) error {
	if said, ok := errors.AsType[*refusal](err); ok {
		return &refusal{text: c.Access.Conceal(said.text, address)}
	}
	return err
}

// attempt is execute, cut short where a stored answer can stand in and the user is not being asked.
func (c *Client) attempt(ctx context.Context, dir string, interactive bool, args []string) (string, error) {
	if !c.Spare || interactive {
		return c.execute(ctx, dir, interactive, args)
	}
	limited, cancel := context.WithTimeout(ctx, c.Glance)
	defer cancel()
	output, err := c.execute(limited, dir, false, args)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return "", &refusal{text: fmt.Sprintf("no answer for %s", c.Glance)}
	}
	return output, err
}

func (c *Client) execute(ctx context.Context, dir string, interactive bool, args []string) (string, error) {
	var output bytes.Buffer
	messages := &messageLog{progress: c.Progress}
	spec := proc.Spec{
		Args: append([]string{"git"}, args...), Dir: dir, Env: c.environment(),
		Stdout: &output, Stderr: messages, Interactive: interactive,
	}
	if interactive {
		c.Terminal.Lock()
		defer c.Terminal.Unlock()
	} else {
		spec.Env = append(spec.Env, "GIT_TERMINAL_PROMPT=0")
	}
	exit, err := proc.Run(ctx, spec)
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("git is needed and cannot be run: %w", err)
	case exit.Code != 0:
		return "", &refusal{text: cmp.Or(strings.Join(messages.lines, "\n    "), "git "+args[0]+" failed")}
	}
	return strings.TrimRight(output.String(), "\n"), nil
}

// contact runs a command that talks to address, again after a failure that may pass.
func (c *Client) contact(ctx context.Context, dir, address string, args ...string) (string, error) {
	_, local := source.LocalPath(address)
	// ssh asks its questions on the terminal unbidden; for HTTP, git says when it wants to.
	interactive := c.Terminal != nil && !local && !strings.HasPrefix(address, "http")
	for failures := 1; ; failures++ {
		output, err := c.attempt(ctx, dir, interactive, args)
		if says(err, "terminal prompts disabled") && c.Terminal != nil && !interactive {
			interactive = true
			continue
		}
		if local || c.Spare || failures >= c.Attempts || !says(err,
			"early EOF", "RPC failed", "unexpected disconnect", "Connection reset", "Connection refused", "Couldn't connect",
			"timed out", "too slow", "Empty reply", "transfer closed", "returned error: 5", "returned error: 429") {
			return output, c.conceal(err, address)
		}
		c.Retrying(c.conceal(err, address).Error())
		if err := c.Pause(ctx, failures, 0); err != nil {
			return "", err
		}
	}
}

var progressLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:remote: )?(?:\w+ (?:objects|deltas):(?:.*\), ([\d.]+ \w+))?|Total \d)`)
})

// messageLog divides git's standard error into progress and what is worth keeping.
type messageLog struct {
	progress func(done, total int64)
	pending  []byte
	lines    []string
}

func (m *messageLog) Write(data []byte) (int, error) {
	m.pending = append(m.pending, data...)
	for {
		end := bytes.IndexAny(m.pending, "\r\n")
		if end < 0 {
			return len(data), nil
		}
		line := strings.TrimSpace(string(m.pending[:end]))
		m.pending = m.pending[end+1:]
		if match := progressLine().FindStringSubmatch(line); match != nil {
			if size, err := humanize.ParseBytes(match[1]); err == nil {
				m.progress(int64(size), 0)
			}
		} else if line != "" {
			m.lines = append(m.lines, line)
		}
	}
}
