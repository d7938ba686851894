#include "line_editor.h"

#include <histedit.h>
#include <lauxlib.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "striate.h"

constexpr int REMEMBERED_LINES = 1000;

static EditLine *editor;
static History *past_lines;
static const char *prompt;

static const char *current_prompt(EditLine *) {
    return prompt;
}

static void open_editor(lua_State *state) {
    setlocale(LC_CTYPE, ""); /* libedit drops what is not a character of the locale */
    past_lines = history_init();
    editor = past_lines ? el_init("striate", stdin, stdout, stderr) : nullptr;
    if (!editor)
        luaL_error(state, "the line editor cannot be started");
    HistEvent event;
    history(past_lines, &event, H_SETSIZE, REMEMBERED_LINES);
    history(past_lines, &event, H_SETUNIQUE, 1);
    el_set(editor, EL_HIST, history, past_lines);
    el_set(editor, EL_PROMPT, current_prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_source(editor, nullptr);
}

int line_editor_read(lua_State *state) {
    prompt = luaL_checkstring(state, 1);
    if (!editor)
        open_editor(state);
    st_resume(); /* a Ctrl-C that came too late for the last entry is not meant for the next */
    int count;
    const char *line = el_gets(editor, &count);
    if (st_resume()) {
        lua_pushboolean(state, false);
    } else if (line) {
        const size_t length = strcspn(line, "\n");
        lua_pushlstring(state, line, length);
        HistEvent event;
        if (length > 0)
            history(past_lines, &event, H_ENTER, lua_tostring(state, -1));
    } else {
        lua_pushnil(state);
    }
    return 1;
}
