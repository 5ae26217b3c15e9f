package genex

func addStrings(t table) {}
