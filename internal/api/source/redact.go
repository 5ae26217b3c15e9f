package source

import (
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ortbuild/internal/base/digest"
)

// Redacted stands where something that may be a secret was left out.
const Redacted = "REDACTED"

// Address is a URL in its parts, each as it was written. Unlike package url it
// takes any text, since a password may hold any character.
type Address struct {
	Scheme   string // with its "://"; "" for a path and for git's host:path
	Login    string // user, or user:password
	Host     string
	Path     string
	Query    string
	Fragment string
}

// Split divides an address as curl and git do.
func Split(address string) (a Address) {
	scheme, rest, isURL := strings.Cut(address, "://")
	if !isURL || strings.ContainsAny(scheme, "/@") {
		if _, local := LocalPath(address); local {
			return Address{Path: address}
		}
		a.Login, a.Host, a.Path = cutAuthority(address, "/")
		return a
	}
	a.Scheme = scheme + "://"
	a.Login, a.Host, rest = cutAuthority(rest, "/?#")
	rest, a.Fragment, _ = strings.Cut(rest, "#")
	a.Path, a.Query, _ = strings.Cut(rest, "?")
	return a
}

func cutAuthority(text, ends string) (login, host, rest string) {
	if end := strings.IndexAny(text, ends); end >= 0 {
		text, rest = text[:end], text[end:]
	}
	at := strings.LastIndex(text, "@")
	return text[:max(at, 0)], text[at+1:], rest
}

func (a Address) String() string {
	text := a.Scheme
	if a.Login != "" {
		text += a.Login + "@"
	}
	text += a.Host + a.Path
	if a.Query != "" {
		text += "?" + a.Query
	}
	if a.Fragment != "" {
		text += "#" + a.Fragment
	}
	return text
}

// Anonymous returns a without its login and its fragment, which no server is
// sent. The user "git" of an ssh address stays: it is the same for everybody.
func (a Address) Anonymous() Address {
	if a.Login != "git" || a.Scheme != "" && !strings.Contains(a.Scheme, "ssh") {
		a.Login = ""
	}
	a.Fragment = ""
	return a
}

var (
	wellFormedHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\[[^\]]*\]|[\pL\d._~-]*)(:\d*)?$`)
	})
	laterHost = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`@(\[[\da-fA-F:]+\]|localhost|\d+(\.\d+){3}|[\w.-]+\.[a-zA-Z]+|[\w.-]+:\d+)(:\d+)?/`)
	})
	urlStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-zA-Z][a-zA-Z0-9+.-]*://`) })
)

// Garbled reports whether what stands as a's host may be the start of a login
// that has a "/", "?" or "#" in it. Then no part of a is safe to show.
func (a Address) Garbled() bool {
	rest := Address{Path: a.Path, Query: a.Query, Fragment: a.Fragment}.String()
	switch {
	case a.Scheme == "":
		return a.Host != "" && laterHost().MatchString(strings.ReplaceAll(rest, ":", "/"))
	case a.Scheme == "file://":
		return false
	case !wellFormedHost().MatchString(a.Host):
		return true
	}
	name, _, _ := strings.Cut(a.Host, ":")
	certain := net.ParseIP(name) != nil || name == "localhost" || a.Login == "" && strings.Contains(name, ".") && a.Path != ""
	return !certain && laterHost().MatchString(rest)
}

// Redact returns what may be shown or saved of an address: its scheme, host and
// path, less the texts in hidden, and whether it has a query.
func Redact(address string, hidden ...string) string {
	a := Split(address)
	if a.Garbled() {
		return a.Scheme + Redacted + "/" + Redacted
	}
	a = a.Anonymous()
	if a.Query != "" {
		a.Query = Redacted
	}
	for _, text := range hidden {
		a.Path = strings.ReplaceAll(a.Path, text, Redacted)
	}
	return a.String()
}

// Mark tells apart the addresses that Redact makes alike, unless they differ
// only in their logins. It is "" for one of which Redact leaves out nothing else.
func Mark(address string, hidden ...string) string {
	a := Split(address).Anonymous()
	switch shown := Split(Redact(address, hidden...)); {
	case shown.Host != a.Host || shown.Path != a.Path:
		return QueryMark(a.String())
	case a.Query != "":
		return QueryMark(a.Query)
	}
	return ""
}

// QueryMark is the Mark of an address that has a query, once the values of the
// parameters at the masked positions are Redacted.
func QueryMark(query string, masked ...int) string {
	return digest.Strings(Mask(query, masked...)).String()[:12]
}

// Mask returns query with the values of the parameters at the given positions Redacted.
func Mask(query string, positions ...int) string {
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		if name, _, _ := strings.Cut(parameter, "="); slices.Contains(positions, i) {
			parameters[i] = name + "=" + Redacted
		}
	}
	return strings.Join(parameters, "&")
}

// InPath returns those of values that may be a token in the path of a remote
// address: a whole folder or file name of 6 characters, or any 12. A version number is none.
func InPath(address string, values []string) []string {
	a := Split(address)
	if a.Host == "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(values), func(text string) bool {
		found := len(text) >= 12 && strings.Contains(a.Path, text) || len(text) >= 6 && strings.Contains(a.Path+"/", "/"+text+"/")
		return !found || strings.Contains(text, ".") && strings.Trim(text, "v.0123456789") == ""
	})
}

// Scrub redacts every URL in what a program or a server said. A URL ends at a
// blank or, if it begins after a quote, at the line's last such quote.
func Scrub(text string) string {
	var scrubbed strings.Builder
	for {
		found := urlStart().FindStringIndex(text)
		if found == nil {
			return scrubbed.String() + text
		}
		before, rest := text[:found[0]], text[found[0]:]
		line, _, _ := strings.Cut(rest, "\n")
		end := strings.IndexAny(line+" ", " \t\r")
		if strings.HasSuffix(before, "'") || strings.HasSuffix(before, `"`) {
			if closing := strings.LastIndex(line, before[len(before)-1:]); closing > 0 {
				end = closing
			}
		}
		// With no query to hide it, a second URL within the quotes needs its own turn.
		a := Split(rest[:end])
		if next := urlStart().FindStringIndex(a.Path); next != nil && !a.Garbled() {
			end = len(Address{Scheme: a.Scheme, Login: a.Login, Host: a.Host}.String()) + next[0]
		}
		scrubbed.WriteString(before + Redact(rest[:end]))
		text = rest[end:]
	}
}

// Conceal is Scrub for a text about one address, whose secrets it also finds outside a URL.
func (access Access) Conceal(text, address string) string {
	a := Split(address)
	if a.Garbled() {
		return `the URL is malformed or cannot be reached; in a user name or password, write "/" as %2F, "?" as %3F and "#" as %23`
	}
	if address != "" {
		text = strings.ReplaceAll(text, address, Redact(address))
	}
	if a.Login != a.Anonymous().Login {
		text = strings.ReplaceAll(text, a.Login+"@", "")
	}
	if a.Query != "" {
		text = strings.ReplaceAll(text, "?"+a.Query, "?"+Redacted)
	}
	if a.Fragment != "" {
		text = strings.ReplaceAll(text, "#"+a.Fragment, "")
	}
	_, password, _ := strings.Cut(a.Login, ":")
	secrets := append([]string{password, access.Password}, access.Hidden...)
	for _, setting := range access.GitConfig {
		_, given, _ := strings.Cut(setting, "=")
		secrets = append(secrets, given)
	}
	for _, header := range access.Headers {
		secrets = append(secrets, strings.TrimSpace(header[strings.Index(header, ":")+1:]))
	}
	return Scrub(Without(text, secrets))
}

// Without returns text with each of secrets Redacted, but for those so short that they occur by chance.
func Without(text string, secrets []string) string {
	const shortest = 6
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, Redacted)
		}
	}
	return text
}

// Stray returns how to name an argument that has no place in a declaration. Unless
// it looks like a keyword, it may be the part of a secret after a semicolon.
func Stray(word string) string {
	if strings.Trim(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" || strings.HasSuffix(word, "_MD5") {
		return strconv.Quote(word)
	}
	return "an argument"
}

// IsPlainSetting reports whether a KEY=VALUE setting of git may be saved: a
// switch, a keyword for how files are checked out or patched, or the committer.
func IsPlainSetting(setting string) bool {
	key, text, _ := strings.Cut(strings.ToLower(setting), "=")
	section, name, _ := strings.Cut(key, ".")
	switch {
	case strings.ContainsAny(name, ":/@"):
		return false
	case slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off", "0", "1"}, text):
		return true
	case section == "core" || section == "apply":
		return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz,-") == ""
	}
	return key == "user.name" || key == "user.email"
}
