/* Reads the REPL's lines through libedit. striate.Terminal describes these functions for Lua. */
#pragma once

#include <lua.h>

int line_editor_read(lua_State *state);
int line_editor_remember(lua_State *state);
