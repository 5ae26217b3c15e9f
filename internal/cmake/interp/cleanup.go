package interp

// cleanups holds what must run when nested functions, or nested files, end.
type cleanups struct {
	open  int
	hooks []func()
}

// enter starts a function or file, and returns the mark to give leave.
func (c *cleanups) enter() int {
	c.open++
	return len(c.hooks)
}

func (c *cleanups) leave(mark int) {
	for i := len(c.hooks) - 1; i >= mark; i-- {
		c.hooks[i]()
	}
	c.hooks = c.hooks[:mark]
	c.open--
}

// InFunction reports whether a function is running.
func (in *Interp) InFunction() bool { return in.functionEnds.open > 0 }

// AtFunctionEnd has hook run when the innermost function ends, also after an error. There must be one.
func (in *Interp) AtFunctionEnd(hook func()) {
	in.functionEnds.hooks = append(in.functionEnds.hooks, hook)
}

// AtFileEnd has hook run when the innermost file ends, also after an error.
func (in *Interp) AtFileEnd(hook func()) { in.fileEnds.hooks = append(in.fileEnds.hooks, hook) }
