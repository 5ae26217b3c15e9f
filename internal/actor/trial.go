package actor

// Trial is an action whose commands run for their verdict, which may as well be a failure. It has no key.
// It names files one by one, so that a verdict outlasts whatever else comes and goes in their folders.
type Trial interface {
	// Traits gives Unmodelled, and the Env for commands that are observed.
	Traits() Traits
	// Places returns the files and folders in which the commands may look, as far as is known before they run.
	Places() []string
	// Discover follows the main commands. It returns the files that they read or missed, and what
	// they printed without any list of those. ask runs a further command, whose output nobody sees.
	Discover(printed string, succeeded bool, ask func(args []string)) (discovered []string, rest string)
	// Consulted returns the files, present or absent, that the verdict rests on, and whether it rests on the processor too.
	Consulted(discovered []string) (files []string, processor bool)
}
