// The last words of a process that crashes, and a way to end one that is busy.
#include "llvm/Support/ErrorHandling.h"

#include <cerrno>
#include <csignal>
#include <initializer_list>
#include <new>
#include <unistd.h>

namespace {
void (*lastWords)(int signal, bool outOfMemory);

[[noreturn]] void finish(int signal, bool outOfMemory) {
  // The heap may be corrupt or locked. If that stops the report, the alarm ends the process.
  alarm(10);
  lastWords(signal, outOfMemory);
  _exit(1);
}
} // namespace

extern "C" {
void hloOnCrash(void (*report)(int, bool)) {
  lastWords = report;
  struct sigaction action = {};
  // Rust aborts when an allocation fails, and the allocator has then left ENOMEM behind.
  action.sa_handler = [](int signal) { finish(signal, signal == SIGABRT && errno == ENOMEM); };
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT})
    sigaction(signal, &action, nullptr);
  // A write beyond the limit on the size of a file then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_new_handler([] { finish(0, true); });
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { finish(0, true); });
}
[[noreturn]] void hloExitNow(int status) { _exit(status); }
}
