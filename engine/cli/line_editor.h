/* Reads the REPL's lines through libedit. */
#pragma once

#include <lua.h>

/* For Lua: takes a prompt and gives a line, false after Ctrl-C, or nil at the end of the input. */
int line_editor_read(lua_State *state);
