// LLVM's OpenMP runtime loses a few of its own blocks when a team of threads changes size.

// NOLINTNEXTLINE(readability-identifier-naming): LeakSanitizer looks this name up.
extern "C" const char* __lsan_default_suppressions() { return "leak:___kmp_allocate"; }
