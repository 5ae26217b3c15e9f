#ifdef __OBJC__
int objective_c(void) { return 1; }
#endif
