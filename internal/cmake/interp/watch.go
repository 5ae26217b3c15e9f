package interp

// Watcher is told of an access to a variable, in the words of variable_watch:
// READ_ACCESS, UNKNOWN_READ_ACCESS, MODIFIED_ACCESS or REMOVED_ACCESS.
type Watcher func(access, text string) error

// WatchVariable adds a watcher for the rest of the run.
func (v *variables) WatchVariable(name string, watcher Watcher) {
	s := v.scopes.slot(name)
	s.watchers = append(s.watchers, watcher)
}

func (v *variables) notifyRead(s *slot, name string) {
	if text, defined := v.scopes.peek(name); defined {
		v.notify(s, "READ_ACCESS", text)
	} else {
		v.notify(s, "UNKNOWN_READ_ACCESS", "")
	}
}

func (v *variables) notifyChange(s *slot, text string, defined bool) {
	if defined {
		v.notify(s, "MODIFIED_ACCESS", text)
	} else {
		v.notify(s, "REMOVED_ACCESS", "")
	}
}

// notify runs a variable's watchers, which do not see their own accesses to it.
func (v *variables) notify(s *slot, access, text string) {
	watchers := s.watchers
	s.watchers = nil
	for _, watcher := range watchers {
		if err := watcher(access, text); err != nil && !passesThrough(err) {
			v.log.SendError(v.stack.diagnostic("variable_watch", err))
		}
	}
	s.watchers = append(watchers, s.watchers...)
}

// report tells Config.Watch of an assignment by the running command.
func (v *variables) report(assignment Assignment) {
	if v.watch != nil {
		assignment.Origin = v.stack.Origin()
		v.watch(assignment)
	}
}
