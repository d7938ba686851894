#include "terminal.h"

#include <lauxlib.h>
#include <unistd.h>

#include "interrupt.h"
#include "line_editor.h"

void terminal_push(lua_State *state) {
    static const luaL_Reg functions[] = {
        {"read_line", line_editor_read},
        {"remember", line_editor_remember},
        {"survive_interrupts", interrupt_keep_alive},
        {nullptr, nullptr},
    };
    luaL_newlib(state, functions);
    lua_pushboolean(state, isatty(STDIN_FILENO));
    lua_setfield(state, -2, "is_present");
}
