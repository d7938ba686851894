#pragma once

#include <limits.h>

/* Where libstriate-NAME.so should be. Plug-ins lie beside the library itself. */
void st_plugin_path(const char *name, char path[PATH_MAX]);
