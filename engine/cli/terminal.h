/* What the command offers to its Lua part, as the class striate.Terminal. */
#pragma once

#include <lua.h>

void terminal_push(lua_State *state);
