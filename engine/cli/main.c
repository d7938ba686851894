/* The `striate` command: a LuaJIT that finds the package and hands its arguments to striate.cli. */
#include <lauxlib.h>
#include <limits.h>
#include <lualib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "interrupt.h"
#include "terminal.h"

typedef struct {
    int count;
    char **words;
    int status;
} invocation;

/* Pops the templates on top of the stack, and puts them first in a search path of `package`. */
static void search_first(lua_State *state, const char *path) {
    lua_getglobal(state, "package");
    lua_insert(state, -2);
    lua_getfield(state, -2, path);
    lua_concat(state, 2);
    lua_setfield(state, -2, path);
    lua_pop(state, 1);
}

/* Lets `require` find the modules that came with this command, and gives the package's folder. */
static const char *find_package(lua_State *state) {
    static char package[PATH_MAX];
    char home[PATH_MAX];
    if (!realpath("/proc/self/exe", home))
        luaL_error(state, "the command cannot find itself, because /proc is not mounted");
    *strrchr(home, '/') = '\0';
    const char *expected = lua_pushfstring(state, "%s/%s", home, PACKAGE_FOLDER);
    if (!realpath(expected, package))
        luaL_error(state, "the Lua package is not in %s; link to the command, and do not copy it",
                   expected);
    const char *built = lua_pushfstring(state, "%s/%s", home, BUILT_FOLDER);
    lua_pushfstring(state, "%s/?.lua;%s/?/init.lua;%s/?.lua;", package, package, built);
    search_first(state, "path");
    lua_pushfstring(state, "%s/?.so;", built);
    search_first(state, "cpath");
    return package;
}

static void push_words(lua_State *state, const invocation *call) {
    lua_createtable(state, call->count, 0);
    for (int i = 0; i < call->count; i++) {
        lua_pushstring(state, call->words[i]);
        lua_rawseti(state, -2, i);
    }
}

static int run(lua_State *state) {
    invocation *call = lua_touserdata(state, 1);
    luaL_openlibs(state);
    interrupt_install(state, lua_pushfstring(state, "%s/striate/", find_package(state)));
    lua_getglobal(state, "require");
    lua_pushliteral(state, "striate.cli");
    lua_call(state, 1, 1);
    push_words(state, call);
    terminal_push(state);
    lua_call(state, 2, 1);
    call->status = (int)lua_tointeger(state, -1);
    return 0;
}

int main(int count, char **words) {
    setvbuf(stdout, nullptr, _IOLBF, 0); /* a script that is killed keeps what it has printed */
    lua_State *state = luaL_newstate();
    if (!state) {
        fputs("striate: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    invocation call = {.count = count, .words = words, .status = EXIT_FAILURE};
    if (lua_cpcall(state, run, &call) != LUA_OK)
        fprintf(stderr, "striate: %s\n", lua_tostring(state, -1));
    const bool was_interrupted = interrupt_uninstall();
    lua_close(state);
    if (was_interrupted && call.status != EXIT_SUCCESS)
        raise(SIGINT); /* so that a shell's loop stops too */
    return call.status;
}
