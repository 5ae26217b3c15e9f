package testrun

import "os"

func timeoutSignal(string) os.Signal { return nil }
