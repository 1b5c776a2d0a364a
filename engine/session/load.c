/*
 * load.c - rows that a client has read from a file. They are packed as a table of their own, which
 * either becomes the new table or is inserted into the existing one by an ordinary statement.
 */
#include "session/private.h"

static PxTable *
pack_rows(PxCommand *command, PxDefinition *definition, PxBatchReader next, void *reader)
{
    g_autoptr(GPtrArray) segments = px_segments_new();
    PxSegmentWriter writer;
    const PxBatch *batch;
    bool fits = true;

    px_segment_writer_init(&writer, &command->statement->arena, definition->columns.count, 0);
    while (fits && px_session_may_continue(command->session, command->error) &&
           (batch = next(reader, command->error)) != NULL)
        fits = px_segment_writer_append(&writer, batch->columns, NULL, batch->count, segments);
    if (*command->error == NULL && !(fits && px_segment_writer_flush(&writer, segments)))
        px_fail_memory(command->error);
    return *command->error == NULL
               ? px_table_new(definition, (PxSegment **)segments->pdata, segments->len)
               : NULL;
}

static bool
insert_rows(PxSession *session, PxTable *rows, GError **error)
{
    g_autoptr(GString) sql = g_string_new(NULL);

    g_string_printf(sql, "INSERT INTO \"%s\" (", rows->object.name);
    PX_EACH (PxTableColumn, column, &rows->definition->columns)
        g_string_append_printf(sql, "\"%s\",", column->name);
    g_string_append(g_string_truncate(sql, sql->len - 1), ") SELECT * FROM " PX_STAGED_NAME);
    session->staged = rows;
    g_autoptr(PxCursor) cursor = px_session_execute(session, sql->str, error);
    session->staged = NULL;
    return cursor != NULL;
}

static bool
load(PxCommand *command, PxDefinition *definition, PxBatchReader next, void *reader)
{
    PxCatalog *catalog = command->session->instance->catalog;
    g_autoptr(PxTable) rows = pack_rows(command, definition, next, reader);
    g_autoptr(PxObject) existing = px_catalog_find(catalog, definition->name);

    if (rows == NULL || existing != NULL)
        return rows != NULL && insert_rows(command->session, rows, command->error);
    PxAstStatement creation = { .object = { definition->name, PX_NO_OFFSET } };
    bool skip;
    if (!px_lock_name(command, &creation.object) ||
        !px_check_name_free(command, &creation, PX_OBJECT_TABLE, &skip))
        return false;
    px_catalog_put(catalog, px_object_ref(rows));
    return true;
}

static bool
check_name(const char *name, GError **error)
{
    return (name[0] != '\0' && strchr(name, '"') == NULL) ||
           px_fail(error, 911, "a name cannot be empty or hold a double quote: %s", name);
}

bool
px_session_load(PxSession *session, const char *table, const PxResultColumn *columns, size_t width,
                PxBatchReader next, void *reader, GError **error)
{
    g_autoptr(PxDefinition) definition = px_definition_new(table);
    GError *failure = NULL;
    PxSql sql = { .text = "" };

    if (width == 0 || width > PX_MOST_COLUMNS)
        return px_fail(error, 1792, "a table has between 1 and %d columns", PX_MOST_COLUMNS);
    for (size_t i = 0; i < width; i++) {
        if (!check_name(table, error) || !check_name(columns[i].name, error))
            return false;
        if (px_definition_find_column(definition, columns[i].name) >= 0)
            return px_fail(error, 957, "duplicate column name: %s", columns[i].name);
        px_definition_add_column(
            definition, &(PxTableColumn){ .name = columns[i].name, .type = columns[i].type });
    }
    PxCommand command = px_command_new(session, &sql, &failure);
    g_autoptr(PxCursor) cursor = px_command_finish(
        &command, px_call_begin(session, &failure) && load(&command, definition, next, reader));
    px_call_end(session);
    if (failure != NULL)
        g_propagate_error(error, failure);
    return cursor != NULL;
}
