#include "line_editor.h"

#include <histedit.h>
#include <langinfo.h>
#include <lauxlib.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "interrupt.h"

/* The arguments of line_editor_read, which stay on the stack while libedit calls back. */
enum { PROMPT = 1, COMPLETER };

static EditLine *editor;
static History *past_entries;
static lua_State *reader;

static const char *const BINDINGS[][2] = {
    {"^I", "striate-complete"},        {"\\e[200~", "striate-paste"}, {"^R", "em-inc-search-prev"},
    {"^W", "ed-delete-prev-word"},     {"\\e[1;5A", "ed-prev-line"},  {"\\e[1;5B", "ed-next-line"},
    {"\\e[1;5C", "em-next-word"},      {"\\e[1;5D", "ed-prev-word"},  {"\\e[1~", "ed-move-to-beg"},
    {"\\e[3~", "ed-delete-next-char"}, {"\\e[4~", "ed-move-to-end"},
};

static const char *current_prompt(EditLine *) {
    return lua_tostring(reader, PROMPT);
}

static bool is_editing(void) {
    int is_enabled = 0;
    el_get(editor, EL_EDITMODE, &is_enabled);
    return is_enabled && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

static void send_control(const char *sequence) {
    const char *type = getenv("TERM");
    if (is_editing() && type && strcmp(type, "dumb") != 0) {
        fputs(sequence, stdout);
        fflush(stdout);
    }
}

static void insert_character(wchar_t character) {
    el_winsertstr(editor, (wchar_t[]){character, L'\0'});
}

/* Takes what the terminal has marked as pasted for text, whatever keys it holds. */
static unsigned char paste(EditLine *, wint_t) {
    static const wchar_t END[] = L"\033[201~";
    size_t matched = 0;
    wchar_t character;
    while (END[matched] != L'\0') {
        if (el_wgetc(editor, &character) != 1)
            return CC_EOF;
        if (character == END[matched]) {
            matched++;
            continue;
        }
        for (size_t i = 0; i < matched; i++)
            insert_character(END[i]);
        matched = character == END[0];
        if (matched == 0)
            insert_character(character == L'\r' ? L'\n' : character);
    }
    return CC_REFRESH;
}

static bool is_input_waiting(void) {
    int count = 0;
    return ioctl(STDIN_FILENO, FIONREAD, &count) == 0 && count > 0;
}

/* Pushes a run of tabs, and the key behind it if that is already there, as it is in a paste. */
static void push_waiting_keys(void) {
    luaL_Buffer keys;
    luaL_buffinit(reader, &keys);
    wchar_t key = L'\t';
    while (key == L'\t') {
        luaL_addchar(&keys, '\t');
        if (!is_input_waiting() || el_wgetc(editor, &key) != 1)
            break;
    }
    if (key != L'\t') {
        el_wpush(editor, (wchar_t[]){key, L'\0'});
        luaL_addchar(&keys, key < 0x80 ? key : '?');
    }
    luaL_pushresult(&keys);
}

static unsigned char complete(EditLine *, wint_t) {
    const LineInfo *line = el_line(editor);
    lua_pushvalue(reader, COMPLETER);
    lua_pushlstring(reader, line->buffer, (size_t)(line->cursor - line->buffer));
    push_waiting_keys();
    if (lua_pcall(reader, 2, 2, 0) != LUA_OK) {
        lua_pop(reader, 1);
        return CC_ERROR;
    }
    const char *completed = lua_tostring(reader, -2), *choices = lua_tostring(reader, -1);
    if (completed) {
        const LineInfoW *wide = el_wline(editor);
        el_deletestr(editor, (int)(wide->cursor - wide->buffer));
        el_insertstr(editor, completed);
    } else if (choices) {
        putchar('\n');
        send_control("\033[J"); /* the rest of a long entry may lie below */
        puts(choices);
        el_set(editor, EL_REFRESH);
    }
    lua_pop(reader, 2);
    return completed || choices ? CC_REFRESH : CC_ERROR;
}

/* libedit drops what is not a character of the locale, and "C" has only ASCII. */
static void choose_locale(void) {
    setlocale(LC_CTYPE, "");
    if (strcmp(nl_langinfo(CODESET), "ANSI_X3.4-1968") == 0)
        setlocale(LC_CTYPE, "C.UTF-8");
}

static void open_editor(lua_State *state) {
    if (editor)
        return;
    choose_locale();
    past_entries = history_init();
    editor = past_entries ? el_init("striate", stdin, stdout, stderr) : nullptr;
    if (!editor)
        luaL_error(state, "the line editor cannot be started");
    HistEvent event;
    history(past_entries, &event, H_SETSIZE, INT_MAX);
    history(past_entries, &event, H_SETUNIQUE, 1);
    el_set(editor, EL_HIST, history, past_entries);
    el_set(editor, EL_PROMPT, current_prompt);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_wset(editor, EL_ADDFN, L"striate-complete", L"Complete a name or a path", complete);
    el_wset(editor, EL_ADDFN, L"striate-paste", L"Take pasted text", paste);
    for (size_t i = 0; i < sizeof BINDINGS / sizeof *BINDINGS; i++)
        el_set(editor, EL_BIND, BINDINGS[i][0], BINDINGS[i][1], nullptr);
    el_source(editor, nullptr);
}

int line_editor_read(lua_State *state) {
    luaL_checkstring(state, PROMPT);
    luaL_checktype(state, COMPLETER, LUA_TFUNCTION);
    reader = state;
    open_editor(state);
    interrupt_begin_reading();
    if (is_editing())
        el_set(editor, EL_PREP_TERM, 1); /* libedit would do so only after showing the prompt */
    send_control("\033[?2004h");         /* asks the terminal to mark what is pasted */
    int count;
    const char *line = el_gets(editor, &count);
    send_control("\033[?2004l\r");
    const bool was_interrupted = interrupt_end_reading();
    if (line) {
        const size_t length = strlen(line);
        lua_pushlstring(state, line, length - (length > 0 && line[length - 1] == '\n'));
    } else if (was_interrupted) {
        lua_pushboolean(state, false);
    } else {
        lua_pushnil(state);
    }
    return 1;
}

int line_editor_remember(lua_State *state) {
    const char *entry = luaL_checkstring(state, 1);
    open_editor(state);
    HistEvent event;
    history(past_entries, &event, H_ENTER, entry);
    return 0;
}
