/*
 * apply.c - running a function over a batch: by its kernel, or else row by row.
 */
#include "data/calendar.h"
#include "expr/functions/definition.h"

#define FEW_ARGUMENTS 8
#define FEWEST_CODED_ROWS 64

bool
px_fail_range(const PxRowCall *row, size_t index)
{
    g_autoptr(GString) text = g_string_new(NULL);

    px_value_append(text, &row->arguments[index]);
    return px_fail(row->error, 1428, "argument '%s' of %s is out of range", text->str,
                   row->call->function->name);
}

bool
px_fail_too_long(const PxRowCall *row)
{
    return px_fail(row->error, 1489, "result of %s is too long: text is limited to %d bytes",
                   row->call->function->name, PX_TEXT_LIMIT);
}

bool
px_give_moment(const PxRowCall *row, int64_t moment)
{
    PxTypeKind kind = row->call->result_type.kind;

    if (!px_moment_check(moment, row->error))
        return false;
    if (kind == PX_TYPE_DATE)
        moment -= px_moment_time(moment) % PX_SECOND;
    return px_give(row, (PxValue){ .kind = kind, .moment = moment });
}

bool
px_batch_copy(const PxBatchCall *batch)
{
    const PxVector *source = batch->arguments[0];
    PxVector *target = px_batch_prepare(batch, source->form);

    memcpy(target->data, source->data, batch->rows * px_form_size(source->form));
    target->scale = source->scale;
    target->transient = source->transient;
    return true;
}

void
px_column_narrow(PxColumn *column)
{
    PxNumber *decimals = column->vector.decimals;
    int64_t integers[PX_BATCH_ROWS];
    int scale = 0;

    for (size_t i = 0; i < column->count; i++) {
        if (-decimals[i].exponent <= scale)
            continue;
        int needed = -px_number_normalize(decimals[i]).exponent;
        if (needed > PX_LARGEST_SCALE)
            return;
        scale = MAX(scale, needed);
    }
    for (size_t i = 0; i < column->count; i++) {
        integers[i] = (int64_t)decimals[i].coefficient;
        if ((decimals[i].exponent != -scale || integers[i] != decimals[i].coefficient) &&
            !px_number_to_scaled(decimals[i], scale, &integers[i]))
            return;
    }
    memcpy(column->vector.data, integers, column->count * sizeof *integers);
    column->vector.form = PX_FORM_INTEGER;
    column->vector.scale = (uint8_t)scale;
}

static inline bool
run_row(const PxRowCall *row)
{
    const PxFunction *function = row->call->function;

    row->result->kind = PX_TYPE_NULL;
    for (size_t i = 0; i < row->count && !(function->traits & PX_TRAIT_TAKES_NULL); i++) {
        if (row->arguments[i].kind == PX_TYPE_NULL)
            return true;
    }
    return function->row(row);
}

bool
px_function_apply_row(PxCall *call, const PxValue *arguments, PxArena *strings, PxValue *result,
                      GError **error)
{
    /* Apart from *result, which may be one of the arguments. */
    PxValue value = { 0 };
    PxRowCall row = { call,   arguments, call->argument_count, call->function->variant, strings,
                      &value, error };

    if (!run_row(&row))
        return false;
    *result = value;
    return true;
}

static inline void
store_value(PxColumn *column, size_t row, const PxValue *value)
{
    PxVector *vector = &column->vector;

    if (value->kind == PX_TYPE_NULL) {
        px_column_nulls(column)[row] = 1;
        memset((char *)vector->data + row * px_form_size(vector->form), 0,
               px_form_size(vector->form));
    } else if (vector->form == PX_FORM_DECIMAL) {
        vector->decimals[row] = value->number;
    } else if (vector->form == PX_FORM_TEXT) {
        vector->texts[row] = value->text;
    } else if (vector->form == PX_FORM_DOUBLE) {
        vector->doubles[row] = value->real;
    } else {
        vector->integers[row] = value->moment;
    }
}

static bool
apply_by_rows(const PxBatchCall *batch, bool constant, GError **error)
{
    PxCall *call = batch->call;
    PxTypeKind kind = call->result_type.kind;
    size_t width = call->argument_count;
    PxValue few[FEW_ARGUMENTS];
    g_autofree PxValue *many = width > FEW_ARGUMENTS ? g_new(PxValue, width) : NULL;
    PxValue *values = many != NULL ? many : few;
    PxValue value = { 0 };
    PxRowCall row = { call, values, width, batch->variant, &batch->result->strings, &value, error };

    px_batch_prepare(batch, kind == PX_TYPE_NUMBER ? PX_FORM_DECIMAL : px_form_of(kind));
    for (size_t i = 0; i < batch->rows; i++) {
        for (size_t k = 0; k < width; k++) {
            if (i == 0 || !batch->arguments[k]->constant)
                values[k] = px_vector_value(batch->arguments[k], call->argument_types[k].kind, i);
        }
        if ((i == 0 || !constant) && !run_row(&row))
            return false;
        store_value(batch->result, i, &value);
    }
    if (kind == PX_TYPE_NUMBER)
        px_column_narrow(batch->result);
    return true;
}

bool
px_function_apply_plain(PxCall *call, const PxVector *const *arguments, size_t count,
                        PxColumn *result, GError **error)
{
    const PxFunction *function = call->function;
    PxBatchCall batch = { call, arguments, count, function->variant, result };
    bool constant = !(function->traits & PX_TRAIT_VOLATILE);

    for (size_t i = 0; i < call->argument_count; i++)
        constant &= arguments[i]->constant;
    if (function->kernel != NULL && function->kernel(&batch)) {
        for (size_t i = 0; i < call->argument_count; i++) {
            if (arguments[i]->nulls != NULL && !(function->traits & PX_TRAIT_TAKES_NULL))
                px_column_add_nulls(result, arguments[i]);
        }
    } else if (!apply_by_rows(&batch, constant, error)) {
        return false;
    }
    result->vector.constant = constant;
    return true;
}

bool
px_function_apply(PxCall *call, const PxVector *const *arguments, size_t count, PxColumn *result,
                  GError **error)
{
    return (count >= FEWEST_CODED_ROWS &&
            px_function_apply_coded(call, arguments, count, result)) ||
           px_function_apply_plain(call, arguments, count, result, error);
}
