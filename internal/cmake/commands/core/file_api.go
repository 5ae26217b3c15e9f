package core

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// fileAPI is cmake_file_api(QUERY), by which a project asks for replies as an editor would.
func fileAPI(call *interp.Call) error {
	const shape = "QUERY API_VERSION 1 [CODEMODEL|CACHE|CMAKEFILES|TOOLCHAINS <version>...]..."
	args := interp.Keywords{Flags: "QUERY", Single: "API_VERSION", Multi: "CODEMODEL CACHE CMAKEFILES TOOLCHAINS"}.Parse(call.Args)
	if len(call.Args) == 0 || call.Args[0] != "QUERY" || len(args.Rest) > 0 || args.Value("API_VERSION") != "1" {
		return usage(call, shape)
	}
	if call.ScriptMode() {
		return call.Errorf("cmake_file_api: a script has no build folder to describe")
	}
	for _, kind := range model.APIKinds() {
		keyword := strings.ToUpper(kind.Name)
		if !args.Has(keyword) {
			continue
		}
		oldest, newest := strconv.Itoa(kind.Major), fmt.Sprintf("%d.%d", kind.Major, kind.Minor)
		if !slices.ContainsFunc(args.Values(keyword), func(version string) bool {
			return value.CompareVersions(version, oldest) >= 0 && value.CompareVersions(version, newest) <= 0
		}) {
			return call.Errorf("cmake_file_api: none of the versions after %s is written; %s is", keyword, newest)
		}
		call.Project.APIQueries = append(call.Project.APIQueries, kind.Name)
	}
	return nil
}
