package finders

import "ortbuild/internal/cmake/modules/kit"

const pthreadProgram = `#include <pthread.h>
static void *work(void *argument) { return argument; }
int main(void) {
  pthread_t worker;
  pthread_atfork(0, 0, 0);
  if (pthread_create(&worker, 0, work, 0) == 0 && pthread_cancel(worker) != 0)
    pthread_detach(worker);
  else
    pthread_join(worker, 0);
  pthread_exit(0);
  return 0;
}
`

func findThreads(s *kit.Script) {
	switch probeLanguage(s) {
	case "C":
		s.Include("CheckLibraryExists", "CheckIncludeFile", "CheckCSourceCompiles")
	case "CXX":
		s.Include("CheckLibraryExists", "CheckIncludeFileCXX", "CheckCXXSourceCompiles")
	default:
		s.Failf("FindThreads only works if either C or CXX language is enabled")
		return
	}
	type attempt struct{ variable, flag string }
	flag := attempt{"THREADS_HAVE_PTHREAD_ARG", "-pthread"}
	attempts := []attempt{{"CMAKE_HAVE_LIBC_PTHREAD", ""}}
	if s.Truthy("THREADS_PREFER_PTHREAD_FLAG") && !s.Truthy("MSVC") {
		attempts = append(attempts, flag)
	}
	attempts = append(attempts, attempt{"CMAKE_HAVE_PTHREADS_CREATE", "-lpthreads"}, attempt{"CMAKE_HAVE_PTHREAD_CREATE", "-lpthread"})
	if !s.Truthy("MSVC") {
		attempts = append(attempts, flag)
	}
	found := false
	for _, try := range attempts {
		found = links(s, try.variable, pthreadProgram, try.flag)
		if found {
			s.Set("CMAKE_THREAD_LIBS_INIT", try.flag)
			s.Set("CMAKE_USE_PTHREADS_INIT", "1")
			break
		}
	}
	if s.Truthy("WIN32") {
		s.Set("CMAKE_USE_WIN32_THREADS_INIT", "1")
		found = true
	}
	s.SetBool("Threads_FOUND", found)
	if !s.Conclude(kit.Verdict{Name: "Threads", Required: []string{"Threads_FOUND"}}) {
		return
	}
	target := kit.Imported{Name: "Threads::Threads", Links: s.Get("CMAKE_THREAD_LIBS_INIT")}
	if s.Truthy(flag.variable) {
		const nvcc = "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>"
		target.Options = "$<" + nvcc + ":SHELL:-Xcompiler -pthread>;$<$<NOT:" + nvcc + ">:-pthread>"
	}
	s.Import(target)
}
