/* Leading dimensions that are too small for their matrices. */
#include "base/numbers.h"
#include "watch/libraries/arguments.h"
#include "watch/libraries/attach.h"
#include "watch/libraries/rules/rules.h"
#include "watch/peek.h"

#include <stdio.h>

#define LIST GWI_PATTERNS

/* Each string is the name of a parameter. */
typedef struct shape {
    const char *const *functions;
    const char *leading, *rows, *columns;
    const char *choice, *other_rows, *other_columns;
} shape;

static const shape shapes[] = {
#include "watch/libraries/rules/matrices.inc"
};

typedef struct matrix {
    const char *name; /* of its leading dimension */
    int64_t leading, rows, columns;
    bool is_row_major;
} matrix;

static bool number_of(const gwi_library_call *call, const char *name, int64_t *number) {
    gwi_argument it;
    bool found = *name && gwi_find_argument(call, name, &it) && strchr("il", it.kind);
    *number = found ? it.number : 0;
    return found;
}

/* `reorder` is the fix for a matrix that seems to be stored the other way round. */
static bool is_too_small(gw_status failure, matrix it, int64_t least, const char *reorder) {
    int64_t needed = it.is_row_major ? it.columns : it.rows;
    int64_t across = it.is_row_major ? it.rows : it.columns;
    needed = needed > least ? needed : least;
    if (it.leading >= needed)
        return false;
    gwi_set_rule(failure, GWI_RULE_LEADING_DIMENSION);
    gw_set_fact_int(gw_set_fact(failure, "argument", it.name), "value", it.leading);
    gwi_add_why(gw_set_fact_int(failure, "limit", needed),
                "`%s` is %" PRId64 ", and must be at least %" PRId64
                ": its matrix is stored by %s, and has %" PRId64 " row%s and %" PRId64 " column%s",
                it.name, it.leading, needed, it.is_row_major ? "rows" : "columns", it.rows,
                gwi_plural((uint64_t)it.rows), it.columns, gwi_plural((uint64_t)it.columns));
    char likely[256] = "";
    if (it.leading == across && across > 0)
        snprintf(likely, sizeof likely,
                 "%" PRId64 " would suit a %s matrix: if it is one, %s; or else ", across,
                 it.is_row_major ? "column-major" : "row-major", reorder);
    gwi_fix(failure, "%spass the number of elements from one %s to the next, at least %" PRId64,
            likely, it.is_row_major ? "row" : "column", needed);
    return true;
}

static bool explain_by_shape(gw_status failure, const gwi_library_call *call, const shape *it) {
    int64_t choice;
    bool is_other = number_of(call, it->choice, &choice) && choice != 0;
    const char *rows = is_other ? it->other_rows : it->rows;
    const char *columns = is_other ? it->other_columns : it->columns;
    const char *reorder =
        gwi_calls(call, LIST("*[gG]emm*"))
            ? "swap A with B, and `m` with `n`, each with its operation and leading dimension"
            : "pass it as its transpose, with its two sizes swapped";
    matrix stored = {.name = it->leading};
    if (!gwi_calls(call, it->functions) || !number_of(call, it->leading, &stored.leading) ||
        !number_of(call, rows, &stored.rows) || !number_of(call, columns, &stored.columns) ||
        !is_too_small(failure, stored, 1, reorder))
        return false;
    if (*it->choice)
        gwi_add_why(failure, "those are `%s` and `%s`, since `%s` is %" PRId64, rows, columns,
                    it->choice, choice);
    else
        gwi_add_why(failure, "those are `%s` and `%s`", rows, columns);
    return true;
}

static bool explain_dense_matrix(gw_status failure, const gwi_library_call *call) {
    enum {
        ORDER_COL = 1,
        ORDER_ROW
    };
    matrix it = {.name = "ld"};
    int64_t order;
    if (!number_of(call, "order", &order) || (order != ORDER_COL && order != ORDER_ROW))
        return false;
    it.is_row_major = order == ORDER_ROW;
    return number_of(call, "ld", &it.leading) && number_of(call, "rows", &it.rows) &&
           number_of(call, "cols", &it.columns) &&
           is_too_small(failure, it, 0,
                        it.is_row_major ? "pass CUSPARSE_ORDER_COL" : "pass CUSPARSE_ORDER_ROW");
}

/* cuBLASLt takes any layout when it is made. In a product it holds those of C and D against their
 * sizes, and lets C's be 0. */
static bool explain_layout(gw_status failure, const gwi_library_call *call, const char *parameter,
                           const char *name) {
    enum {
        ORDER = 1,
        ROWS,
        COLS,
        LD,
        ORDER_ROW = 1 /* those above are tiled */
    };
    typedef int get_attribute(const void *, int, void *, size_t, size_t *);
    get_attribute *get =
        (get_attribute *)gwi_function_beside(call, "cublasLtMatrixLayoutGetAttribute");
    gwi_argument found;
    if (!get || !gwi_find_argument(call, parameter, &found))
        return false;
    const void *layout = (const void *)(uintptr_t)found.number; /* NOLINT(*-int-to-ptr) */
    matrix it = {.name = name};
    int32_t order;
    size_t written;
    if (!gwi_peek(&order, layout, sizeof order) ||
        get(layout, ORDER, &order, sizeof order, &written) != 0 || order > ORDER_ROW ||
        get(layout, ROWS, &it.rows, sizeof it.rows, &written) != 0 ||
        get(layout, COLS, &it.columns, sizeof it.columns, &written) != 0 ||
        get(layout, LD, &it.leading, sizeof it.leading, &written) != 0)
        return false;
    it.is_row_major = order == ORDER_ROW;
    return it.leading != 0 && is_too_small(failure, it, 1, "set its CUBLASLT_MATRIX_LAYOUT_ORDER");
}

bool gwi_explain_matrices(gw_status failure, const gwi_library_call *call) {
    if (!gwi_rule_fits(GWI_RULE_LEADING_DIMENSION, failure))
        return false;
    if (gwi_calls(call, LIST("cusparseCreate*DnMat")))
        return explain_dense_matrix(failure, call);
    if (gwi_calls(call, LIST("cublasLtMatmul*")))
        return explain_layout(failure, call, "Ddesc", "Ddesc.ld") ||
               explain_layout(failure, call, "Cdesc", "Cdesc.ld");
    for (size_t i = 0; i < GWI_COUNT(shapes); i++) {
        if (explain_by_shape(failure, call, &shapes[i]))
            return true;
    }
    return false;
}
