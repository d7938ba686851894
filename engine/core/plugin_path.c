#include "core/plugin_path.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void st_plugin_path(const char *name, char path[PATH_MAX]) {
    static const char in_the_library = 0;
    Dl_info library = {};
    dladdr(&in_the_library, &library);
    const char *slash = strrchr(library.dli_fname, '/');
    const int folder_length = slash ? (int)(slash + 1 - library.dli_fname) : 0;
    snprintf(path, PATH_MAX, "%.*slibstriate-%s.so", folder_length, library.dli_fname, name);
}
