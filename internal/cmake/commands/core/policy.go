package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ortbuild/internal/cmake/commands/form"
	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

// firstUnknownVersion is the first release that a project may not require. The 4 series is accepted.
const firstUnknownVersion = "5"

func minimumRequired(call *interp.Call) error {
	parsed := interp.Keywords{Flags: "FATAL_ERROR", Single: "VERSION"}.Parse(call.Args)
	const shape = "VERSION <min>[...<max>] [FATAL_ERROR]"
	if parsed.Value("VERSION") == "" {
		if len(parsed.Rest) > 0 || parsed.Has("VERSION") && len(parsed.Values("VERSION")) == 0 {
			return usage(call, shape)
		}
		return nil
	}
	lowest, highest, err := versionRange(parsed.Value("VERSION"))
	if err != nil {
		return err
	}
	// Arguments that only a later release would know are overlooked if the project allows for one.
	if len(parsed.Rest) > 0 && value.CompareVersions(highest, interp.Version) <= 0 {
		return usage(call, shape)
	}
	call.Set("CMAKE_MINIMUM_REQUIRED_VERSION", lowest)
	return call.SetPolicyVersion(highest)
}

// versionRange reads <min>[...<max>].
func versionRange(text string) (lowest, highest string, err error) {
	lowest, highest, ranged := strings.Cut(text, "...")
	if !ranged {
		highest = lowest
	}
	for _, version := range []string{lowest, highest} {
		major, minor, _ := strings.Cut(version, ".")
		if _, ok := value.LeadingInt(minor); !ok || major == "" || strings.Trim(major, "0123456789") != "" {
			return "", "", fmt.Errorf("\"%s\" is not a version such as 3.20, or a range such as 3.20...3.31", text)
		}
	}
	switch {
	case value.CompareVersions(lowest, firstUnknownVersion) >= 0:
		err = fmt.Errorf("CMake %s or higher is required, and ortbuild follows CMake %s", lowest, interp.Version)
	case value.CompareVersions(lowest, highest) > 0:
		err = fmt.Errorf("the range %s ends before it starts", text)
	}
	return lowest, highest, err
}

func policyCommands() form.Table {
	return form.Table{
		"SET":         form.Of(2, 2, "<policy> NEW|OLD", setPolicy),
		"GET":         form.Of(2, 3, "<policy> <variable>", getPolicy),
		"GET_WARNING": form.Of(2, 2, "<policy> <variable>", getPolicyWarning),
		"PUSH":        form.Of(0, 0, "", func(call *interp.Call, _ []string) error { return call.PushPolicies() }),
		"POP":         form.Of(0, 0, "", func(call *interp.Call, _ []string) error { return call.PopPolicies() }),
		"VERSION": form.Of(1, 1, "<min>[...<max>]", func(call *interp.Call, args []string) error {
			lowest, highest, err := versionRange(args[0])
			if err != nil {
				return err
			}
			if value.CompareVersions(lowest, "2.4") < 0 {
				return errors.New("the version must be 2.4 or later")
			}
			return call.SetPolicyVersion(highest)
		}),
	}
}

func policyNamed(name string) (model.Policy, error) {
	id, ok := interp.ParsePolicy(name)
	if !ok {
		return 0, fmt.Errorf("CMake %s has no policy %s; guard this with if(POLICY %[2]s)", interp.Version, name)
	}
	return id, nil
}

var policyStates = [...]string{model.PolicyUnset: "", model.PolicyOld: "OLD", model.PolicyNew: "NEW"}

func setPolicy(call *interp.Call, args []string) error {
	state := slices.Index(policyStates[:], args[1])
	if state <= int(model.PolicyUnset) {
		return errors.New("expected NEW or OLD, found \"" + args[1] + "\"")
	}
	id, err := policyNamed(args[0])
	if err == nil {
		call.SetPolicy(id, model.PolicyState(state))
	} else if requiresNewerCMake(call) && len(args[0]) == len("CMP0000") && strings.HasPrefix(args[0], "CMP0") {
		if model.PolicyState(state) == model.PolicyOld {
			return nil // which is how ortbuild behaves
		}
		return call.Errorf("policy %s cannot be NEW: it is newer than CMake %s, which ortbuild follows", args[0], interp.Version).
			WithHint("if the project also works with the old behaviour, guard this with if(POLICY %s)", args[0])
	}
	return err
}

func requiresNewerCMake(call *interp.Call) bool {
	return value.CompareVersions(call.Get("CMAKE_MINIMUM_REQUIRED_VERSION"), interp.Version) > 0
}

func getPolicy(call *interp.Call, args []string) error {
	id, err := policyNamed(args[0])
	if err != nil {
		return err
	}
	policies := call.Policies()
	if len(args) == 3 {
		if args[2] != "PARENT_SCOPE" {
			return unexpected(args[2])
		}
		policies = call.OuterPolicies()
	}
	call.Set(args[1], policyStates[policies.State(id)])
	return nil
}

func getPolicyWarning(call *interp.Call, args []string) error {
	_, err := policyNamed(args[0])
	if err == nil {
		call.Set(args[1], "Policy "+args[0]+" is not set. cmake_policy(SET) chooses its behaviour and ends this warning.")
	}
	return err
}
