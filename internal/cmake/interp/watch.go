package interp

// Watcher is told of an access to a variable, in the words of variable_watch:
// READ_ACCESS, UNKNOWN_READ_ACCESS, MODIFIED_ACCESS or REMOVED_ACCESS.
type Watcher func(access, text string) error

// WatchVariable adds a watcher for the rest of the run.
func (in *Interp) WatchVariable(name string, watcher Watcher) {
	s := in.vars.slot(name)
	s.watchers = append(s.watchers, watcher)
}

func (in *Interp) notifyRead(s *slot, name string) {
	if text, defined := in.peek(name); defined {
		in.notify(s, "READ_ACCESS", text)
	} else {
		in.notify(s, "UNKNOWN_READ_ACCESS", "")
	}
}

func (in *Interp) notifyChange(s *slot, text string, defined bool) {
	if defined {
		in.notify(s, "MODIFIED_ACCESS", text)
	} else {
		in.notify(s, "REMOVED_ACCESS", "")
	}
}

// notify runs a variable's watchers, which do not see their own accesses to it.
func (in *Interp) notify(s *slot, access, text string) {
	watchers, scratch := s.watchers, in.scratch
	s.watchers, in.scratch = nil, nil // a read can come in the middle of expanding arguments
	for _, watcher := range watchers {
		if err := watcher(access, text); err != nil && !isJump(err) {
			in.SendError(in.diagnostic("variable_watch", err))
		}
	}
	s.watchers, in.scratch = append(watchers, s.watchers...), scratch
}

// report tells Config.Watch of an assignment by the running command.
func (in *Interp) report(assignment Assignment) {
	if in.config.Watch != nil {
		assignment.Origin = in.Origin()
		in.config.Watch(assignment)
	}
}
