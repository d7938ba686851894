/* Fontconfig, which draws the words in pictures, keeps its pointers as offsets. LeakSanitizer
 * cannot follow those, and would take what it holds for lost. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig.so\n";
}

const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
#else
typedef int no_suppressions; /* C forbids an empty file */
#endif
