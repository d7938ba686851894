/* Ctrl-C, which has to reach the engine, interpreted Lua and compiled Lua. */
#pragma once

#include <lua.h>

/* From now on Ctrl-C raises the error "interrupted". `package_folder` is kept, not copied. */
void interrupt_install(lua_State *state, const char *package_folder);

/* For Lua: from now on Ctrl-C never ends the process, and the JIT is off so that it need not. */
int interrupt_keep_alive(lua_State *state);

/* Between these two, Ctrl-C is sure to end a wait for input. The second tells whether one came. */
void interrupt_begin_reading(void);
bool interrupt_end_reading(void);

/* Gives Ctrl-C its usual meaning again, and tells whether one has come. */
bool interrupt_uninstall(void);
