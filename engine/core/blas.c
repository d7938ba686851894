/* OpenBLAS picks its kernels by the processor's model number. On a model newer than itself it falls
 * back to those for SSE3, which are several times slower. When the engine is loaded, this has it
 * choose again, by what the processor can do. A choice in OPENBLAS_CORETYPE is left alone. */
#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__

/* Only builds that hold the kernels of several processors have these. */
[[gnu::weak]] void gotoblas_dynamic_init(void);
[[gnu::weak]] void gotoblas_dynamic_quit(void);

/* nullptr if the fallback is right. */
static const char *suitable_core(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return nullptr;
    return __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell";
}

[[gnu::constructor]] static void choose_blas_kernels(void) {
    const char *const variable = "OPENBLAS_CORETYPE";
    const char *core = suitable_core();
    const bool fell_back = strcmp(openblas_get_corename(), "Prescott") == 0 && !getenv(variable);
    if (!core || !fell_back || !gotoblas_dynamic_init || !gotoblas_dynamic_quit)
        return;
    if (setenv(variable, core, 0) != 0)
        return;
    gotoblas_dynamic_quit();
    gotoblas_dynamic_init();
    unsetenv(variable);
}

#endif
