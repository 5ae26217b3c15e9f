package fileapi

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"ortbuild/internal/base/textfile"
	"ortbuild/internal/cmake/model"
)

func queryName(kind model.APIKind) string { return fmt.Sprintf("%s-v%d", kind.Name, kind.Major) }

func refusal(format string, args ...any) object { return object{"error": fmt.Sprintf(format, args...)} }

// answerFolder answers the shared queries, or those of one client, under the names of their files.
func (r *reply) answerFolder(dir string, isClient bool) object {
	entries, _ := os.ReadDir(dir) // no folder, no queries
	answers, kinds := object{}, model.APIKinds()
	for _, entry := range entries {
		name := entry.Name()
		switch at := slices.IndexFunc(kinds, func(kind model.APIKind) bool { return queryName(kind) == name }); {
		case at >= 0:
			answers[name] = r.reference(kinds[at])
		case !isClient && strings.HasPrefix(name, "client-"):
			answers[name] = r.answerFolder(path.Join(dir, name), true)
		case isClient && name == "query.json":
			answers[name] = r.answerFile(path.Join(dir, name))
		default:
			answers[name] = refusal("unknown query file")
		}
	}
	return answers
}

// answerFile answers a query.json, and hands back what the client put there.
func (r *reply) answerFile(file string) object {
	var query map[string]json.RawMessage
	data, err := os.ReadFile(file)
	if err == nil {
		data, err = textfile.Decode(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &query)
	}
	if err != nil {
		return refusal("query.json cannot be read as a JSON object: %v", err)
	}
	answer := object{}.with("client", query["client"]).with("requests", query["requests"])
	var requests []json.RawMessage
	if err := json.Unmarshal(query["requests"], &requests); err != nil {
		return answer.with("responses", refusal("query.json needs an array named requests"))
	}
	responses := []object{}
	for _, request := range requests {
		responses = append(responses, r.answerRequest(request))
	}
	answer["responses"] = responses
	return answer
}

func (r *reply) answerRequest(text json.RawMessage) object {
	var request struct {
		Kind    string
		Version json.RawMessage
	}
	if err := json.Unmarshal(text, &request); err != nil {
		return refusal("a request must be an object with a kind and a version")
	}
	kinds := model.APIKinds()
	at := slices.IndexFunc(kinds, func(kind model.APIKind) bool { return kind.Name == request.Kind })
	if at < 0 {
		return refusal("ortbuild writes no object of the kind %q", request.Kind)
	}
	var versions []json.RawMessage
	if err := json.Unmarshal(request.Version, &versions); err != nil {
		versions = []json.RawMessage{request.Version}
	}
	kind := kinds[at]
	for _, text := range versions {
		var version struct{ Major, Minor uint16 }
		if json.Unmarshal(text, &version.Major) != nil && json.Unmarshal(text, &version) != nil {
			return refusal("a version must be a number, or an object with major and minor")
		}
		if int(version.Major) == kind.Major && int(version.Minor) <= kind.Minor {
			return r.reference(kind)
		}
	}
	return refusal("ortbuild writes version %d.%d of %s, which the request does not accept", kind.Major, kind.Minor, kind.Name)
}
