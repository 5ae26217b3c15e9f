package source

import (
	"regexp"
	"strings"
	"sync"
)

var (
	userInfo = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b([a-z][a-z0-9+.-]*://)([^/\s'"]*)@`)
	})
	secretParameter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)([?&][\w-]*(?:token|secret|password|passwd|signature|sig|key|credential|auth)=)[^&\s'"#]+`)
	})
)

// Redact removes credentials from every URL in text: the user and password,
// and the values of query parameters that are named like secrets. The user of
// an ssh URL stays, since it is part of the address.
func Redact(text string) string {
	if strings.Contains(text, "@") {
		text = userInfo().ReplaceAllStringFunc(text, func(match string) string {
			parts := userInfo().FindStringSubmatch(match)
			if strings.Contains(parts[1], "ssh") && !strings.Contains(parts[2], ":") {
				return match
			}
			return parts[1]
		})
	}
	if strings.Contains(text, "?") {
		text = secretParameter().ReplaceAllString(text, "${1}REDACTED")
	}
	return text
}
