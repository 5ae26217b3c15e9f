#ifdef __OBJC__
extern "C" int objective_cxx() { return 2; }
#endif
