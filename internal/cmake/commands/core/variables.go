package core

import (
	"cmp"
	"errors"
	"slices"

	"ortbuild/internal/cmake/interp"
	"ortbuild/internal/cmake/model"
	"ortbuild/internal/cmake/value"
)

func set(call *interp.Call) error {
	if len(call.Args) == 0 {
		return usage(call, "<variable> <value>...")
	}
	name, values := call.Args[0], call.Args[1:]
	if inner, ok := interp.Braced(name, "ENV"); ok {
		setEnv(call, inner, values)
		return nil
	}
	count := len(values)
	switch {
	case count == 0:
		call.Unset(name)
	case values[count-1] != "PARENT_SCOPE":
		return setOrCache(call, name, values)
	case count == 1:
		call.UnsetParent(name)
	default:
		call.SetParent(name, value.Join(values[:count-1]))
	}
	return nil
}

func setOrCache(call *interp.Call, name string, values []string) error {
	count := len(values)
	force := count > 3 && values[count-1] == "FORCE"
	at := count - 3
	if force {
		at--
	}
	cache := at >= 0 && values[at] == "CACHE"
	if values[count-1] == "CACHE" || count > 1 && values[count-2] == "CACHE" || force && !cache {
		return usage(call, "<variable> <value>... CACHE <type> <help> [FORCE]")
	}
	if !cache {
		call.SetJoined(name, values, ";")
		return nil
	}
	entryType := values[at+1]
	if !slices.Contains([]string{"BOOL", "STRING", "PATH", "FILEPATH", "INTERNAL", "STATIC", "UNINITIALIZED"}, entryType) {
		call.AuthorWarnf("\"%s\" is not a type of cache entry, so STRING is used", entryType)
		entryType = "STRING"
	}
	call.SetCache(name, value.Join(values[:at]), entryType, values[at+2], force)
	return nil
}

func setEnv(call *interp.Call, name string, values []string) {
	if len(values) > 0 && values[0] != "" {
		call.Host.Setenv(name, values[0])
		if len(values) > 1 {
			call.AuthorWarnf("set(ENV{%s}) uses only its first value, and ignores \"%s\" and what follows", name, values[1])
		}
	} else if _, defined := call.Host.LookupEnv(name); defined {
		call.Host.Setenv(name, "")
	}
}

func unset(call *interp.Call) error {
	const shape = "<variable> [CACHE | PARENT_SCOPE]"
	if len(call.Args) == 0 || len(call.Args) > 2 {
		return usage(call, shape)
	}
	name := call.Args[0]
	switch inner, environment := interp.Braced(name, "ENV"); {
	case environment:
		call.Host.Unsetenv(inner)
	case len(call.Args) == 1:
		call.Unset(name)
	case call.Args[1] == "CACHE":
		call.UnsetCache(name)
	case call.Args[1] == "PARENT_SCOPE":
		call.UnsetParent(name)
	default:
		return usage(call, shape)
	}
	return nil
}

func option(call *interp.Call) error {
	args := call.Args
	if len(args) < 2 || len(args) > 3 {
		return usage(call, "<variable> <help> [<value>]")
	}
	call.Option(args[0], args[1], len(args) == 3 && value.IsOn(args[2]))
	return nil
}

func markAsAdvanced(call *interp.Call) error {
	names := call.Args
	if len(names) == 0 {
		return usage(call, "[CLEAR | FORCE] <variable>...")
	}
	mark, overwrite := "1", names[0] == "CLEAR" || names[0] == "FORCE"
	if overwrite {
		mark, names = choose(names[0] == "CLEAR", "0", "1"), names[1:]
	}
	for _, name := range names {
		entry := call.Project.Cache[name]
		if entry == nil {
			if call.Policies().IsNew(102) {
				continue
			}
			entry = &model.CacheEntry{Name: name, Type: "UNINITIALIZED", Origin: call.Origin(), Placeholder: true}
			call.Project.Cache[name] = entry
		}
		if overwrite || !entry.Props.Has("ADVANCED") {
			entry.Props.Set("ADVANCED", mark, call.Origin())
		}
	}
	return nil
}

func variableWatch(call *interp.Call) error {
	if len(call.Args) == 0 {
		return usage(call, "<variable> [<command>]")
	}
	in, name, handler := call.Interp, call.Args[0], call.Args[1:]
	if name == "CMAKE_CURRENT_LIST_FILE" {
		return errors.New("CMAKE_CURRENT_LIST_FILE cannot be watched")
	}
	in.WatchVariable(name, func(access, text string) error {
		if len(handler) == 0 || handler[0] == "" {
			in.Print(interp.LogNotice, "Variable \""+name+"\" was accessed using "+access+" with value \""+text+"\".")
			return nil
		}
		return in.Invoke(handler[0], name, access, text, in.Get("CMAKE_CURRENT_LIST_FILE"), value.Join(in.ListFiles()))
	})
	return nil
}

func siteName(call *interp.Call) error {
	if len(call.Args) != 1 {
		return usage(call, "<variable>")
	}
	if _, defined := call.Lookup(call.Args[0]); defined {
		return nil
	}
	name := call.Host.HostName()
	call.SetCache(call.Args[0], cmp.Or(name, "unknown"), "STRING", "The name of the machine that builds.", false)
	return nil
}
