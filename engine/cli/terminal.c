#include "terminal.h"

#include <lauxlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "interrupt.h"
#include "line_editor.h"

constexpr int USUAL_COLUMNS = 100;

static int columns(lua_State *state) {
    struct winsize size = {};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    lua_pushinteger(state, size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS);
    return 1;
}

void terminal_push(lua_State *state) {
    static const luaL_Reg functions[] = {
        {"read_line", line_editor_read},
        {"remember", line_editor_remember},
        {"columns", columns},
        {"survive_interrupts", interrupt_keep_alive},
        {nullptr, nullptr},
    };
    luaL_newlib(state, functions);
    lua_pushboolean(state, isatty(STDIN_FILENO));
    lua_setfield(state, -2, "is_present");
}
