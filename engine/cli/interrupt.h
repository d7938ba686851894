/* Ctrl-C, which has to reach the engine, interpreted Lua and compiled Lua. */
#pragma once

#include <lua.h>

/* From now on Ctrl-C raises the error "interrupted". `package_folder` is kept, not copied. */
void interrupt_install(lua_State *state, const char *package_folder);

/* For Lua: from now on Ctrl-C never ends the process, and the JIT is off so that it need not. */
int interrupt_keep_alive(lua_State *state);

/* Gives Ctrl-C its usual meaning again, and tells whether one has come. */
bool interrupt_uninstall(void);
