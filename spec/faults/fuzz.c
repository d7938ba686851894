/* libFuzzer's entry, which hands each input to fuzz.lua. scripts/fuzz links it with instrumented
 * copies of the parsers, which take the place of the library's. */
#include <lauxlib.h>
#include <luajit.h>
#include <lualib.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>

#include "core/memory.h"
#include "io/mat/plugin.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

constexpr int LINE_COUNTERS = 1 << 14;

static lua_State *state;

/* The fuzzer is led by the lines of Lua that ran, too. */
[[gnu::section("__libfuzzer_extra_counters")]] static uint8_t line_counts[LINE_COUNTERS];

static void count_line(lua_State *running, lua_Debug *frame) {
    lua_getinfo(running, "S", frame);
    unsigned hash = frame->currentline;
    for (const char *letter = frame->short_src; *letter; letter++)
        hash = 31 * hash + *letter;
    line_counts[hash % LINE_COUNTERS] = 1;
}

/* Kernels may read the margins of a block, but a parser may not. The linker gives these names. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_st_arena_take(st_arena *arena, int64_t count, size_t size);
void *__wrap_st_arena_take(st_arena *arena, int64_t count, size_t size);

void *__wrap_st_arena_take(st_arena *arena, int64_t count, size_t size) {
    char *data = __real_st_arena_take(arena, count, size);
    if (data) {
        __asan_poison_memory_region(data - ST_MARGIN, ST_MARGIN);
        __asan_poison_memory_region(data + count * size, ST_MARGIN);
    }
    return data;
}
// NOLINTEND(bugprone-reserved-identifier)

/* The library's would open its own plug-in. */
st_status st_mat_load(const char *path, st_variables **result) {
    return st_variables_load(path, read_mat, result);
}

static void check(int code) {
    if (code == LUA_OK)
        return;
    fprintf(stderr, "ERROR: %s\n", lua_tostring(state, -1));
    abort();
}

/* LeakSanitizer cannot see what Lua holds, so it looks only after this. */
static void close_state(void) {
    lua_close(state);
}

int LLVMFuzzerInitialize(int *, char ***) {
    state = luaL_newstate();
    atexit(close_state);
    luaL_openlibs(state);
    luaJIT_setmode(state, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_OFF); /* compiled code has no hook */
    check(luaL_dofile(state, "spec/faults/fuzz.lua"));
    lua_sethook(state, count_line, LUA_MASKLINE, 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    lua_pushvalue(state, -1);
    lua_pushlstring(state, (const char *)bytes, size);
    check(lua_pcall(state, 1, 0, 0));
    return 0;
}
