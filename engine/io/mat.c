/* Opens the plug-in for MATLAB's files when it is first needed. */
#include "io/mat.h"

#include <dlfcn.h>

#include "core/plugin_path.h"

static st_status open_plugin(const st_mat_plugin **plugin) {
    char path[PATH_MAX];
    st_plugin_path("mat", path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    *plugin = library ? dlsym(library, "st_mat") : nullptr;
    if (!*plugin)
        return ST_FAIL(ST_FILE_ERROR, "the plug-in for .mat files cannot be loaded: %s", dlerror());
    return ST_OK;
}

st_status st_mat_save(const char *path, const st_variable *variables, int count,
                      const st_mat_options *options) {
    const st_mat_plugin *plugin;
    ST_TRY(open_plugin(&plugin));
    return st_write_with_seeks(path, plugin->write, &(st_mat_content){variables, count, *options});
}

st_status st_mat_load(const char *path, st_variables **result) {
    const st_mat_plugin *plugin;
    ST_TRY(open_plugin(&plugin));
    return st_variables_load(path, plugin->read, result);
}
