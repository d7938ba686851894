#include "io/variables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/tensor.h"
#include "io/input.h"
#include "io/npy.h"

constexpr int LONGEST_LIST = 1 << 27; /* in LuaJIT */
constexpr int MOST_EMPTY_TEXTS = 1 << 16;

st_status st_variables_load(const char *path, st_variables_reader *reader, st_variables **result) {
    st_variables *variables = calloc(1, sizeof *variables);
    if (!variables)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    const st_status status = reader(path, variables);
    if (status == ST_OK)
        *result = variables;
    else
        st_variables_free(variables);
    return st_about_reading(path, status);
}

st_status st_variables_add(st_variables *variables, const char *name, size_t name_size,
                           st_variable **added) {
    st_variable *list = reallocarray(variables->list, variables->count + 1, sizeof *list);
    if (!list)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    variables->list = list;
    *added = &list[variables->count++];
    **added = (st_variable){.name = strndup(name, name_size), .kind = ST_VARIABLE_LEFT_OUT};
    return (*added)->name ? ST_OK : ST_FAIL(ST_NO_MEMORY, "out of host memory");
}

st_status st_variable_read_tensor(st_byte_source *source, const st_npy_layout *layout,
                                  st_variable *variable) {
    st_tensor *tensor;
    ST_TRY(st_npy_read_values(source, layout, &variable->overflows, &tensor));
    variable->kind = ST_VARIABLE_TENSOR;
    variable->tensor = tensor;
    return ST_OK;
}

static st_status check_length(int64_t count, int limit) {
    if (count > limit)
        return ST_FAIL(ST_FILE_ERROR, "it has %" PRId64 " items, and the limit is %d", count,
                       limit);
    return ST_OK;
}

st_status st_check_empty_texts(int64_t count) {
    return check_length(count, MOST_EMPTY_TEXTS);
}

st_status st_variable_add_items(st_variable *variable, st_variable_kind kind, int64_t count,
                                st_item **items) {
    ST_TRY(check_length(count, LONGEST_LIST));
    *items = calloc(count + 1, sizeof **items);
    if (!*items)
        return ST_FAIL(ST_NO_MEMORY, "out of host memory");
    variable->kind = kind;
    variable->items = *items;
    variable->count = count;
    return ST_OK;
}

st_status st_about_variable(const char *name, st_status status) {
    return status == ST_OK ? ST_OK : ST_FAIL(status, "variable '%s': %s", name, st_error());
}

st_status st_variable_tensor(const st_variable *variable, st_tensor **result) {
    if (variable->kind != ST_VARIABLE_TENSOR)
        return ST_FAIL(ST_INVALID, "the variable '%s' is not a tensor", variable->name);
    return st_tensor_view(variable->tensor, result);
}

void st_variables_free(st_variables *variables) {
    if (!variables)
        return;
    for (int i = 0; i < variables->count; i++) {
        const st_variable *variable = &variables->list[i];
        for (int64_t k = 0; k < variable->count; k++)
            free((char *)variable->items[k].text);
        free((st_item *)variable->items);
        free((char *)variable->name);
        st_tensor_free((st_tensor *)variable->tensor);
    }
    free(variables->list);
    free(variables);
}
