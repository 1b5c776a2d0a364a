/*
 * objects.c - what all named objects share: taking a name and dropping it. Also CREATE VIEW.
 */
#include "session/private.h"

bool
px_check_name_free(PxCommand *command, const PxAstStatement *ast, PxObjectKind replaceable,
                   bool *skip)
{
    g_autoptr(PxObject) object =
        px_catalog_find(command->session->instance->catalog, ast->object.name);

    *skip = object != NULL && ast->if_not_exists;
    if (object == NULL || *skip || (ast->or_replace && object->kind == replaceable))
        return true;
    return px_fail_at(command->error, ast->object.offset, 955,
                      "name is already used by an existing object: %s", ast->object.name);
}

bool
px_create_view(PxCommand *command, const PxAstStatement *ast)
{
    const PxAstView *view = ast->view;
    const PxList *headings = &command->statement->column_names;
    bool exists;

    if (!px_check_name_free(command, ast, PX_OBJECT_VIEW, &exists) || exists)
        return exists && px_feedback(command, "View created.");
    if (ast->binds.count > 0)
        return px_fail_at(command->error, ((PxAstExpression *)ast->binds.items[0])->offset, 1027,
                          "bind variables not allowed for data definition operations");
    px_command_open_schema(command);
    if (!px_bind_query_statement(command->statement, &command->host, view->query, command->error) ||
        !px_check_column_names(command, view->query, view->columns.count))
        return false;

    char **columns = PX_NEW_ARRAY(&command->statement->arena, char *, headings->count + 1);
    for (size_t i = 0; i < headings->count; i++) {
        const char *name = view->columns.count > 0 ? ((PxAstName *)view->columns.items[i])->name
                                                   : headings->items[i];

        if (g_strv_contains((const char *const *)columns, name))
            return px_fail_at(command->error, view->query->offset, 957, "duplicate column name: %s",
                              name);
        columns[i] = (char *)name;
    }
    px_command_close_schema(command);
    px_catalog_put(command->session->instance->catalog,
                   &px_view_new(ast->object.name, view->text, columns)->object);
    return px_feedback(command, "View created.");
}

void
px_forget_plans(PxSession *session)
{
    pthread_mutex_lock(&session->instance->lock);
    if (session->last != NULL)
        px_record_freeze(session->last);
    pthread_mutex_unlock(&session->instance->lock);
}

bool
px_drop_object(PxCommand *command, const PxAstStatement *ast)
{
    static const struct {
        PxObjectKind kind;
        int missing;
        const char *noun;
        const char *feedback;
    } kinds[] = {
        [PX_AST_OBJECT_TABLE] = { PX_OBJECT_TABLE, 942, "table or view", "Table dropped." },
        [PX_AST_OBJECT_VIEW] = { PX_OBJECT_VIEW, 942, "table or view", "View dropped." },
        [PX_AST_OBJECT_GRAPH] = { PX_OBJECT_GRAPH, 42421, "property graph",
                                  "Property graph dropped." },
    };
    PxCatalog *catalog = command->session->instance->catalog;

    if (ast->object_kind == PX_AST_OBJECT_INDEX)
        return px_change_index(command, ast);
    if (ast->object_kind >= G_N_ELEMENTS(kinds))
        return px_drop_program(command, ast);
    if (!px_lock_name(command, &ast->object))
        return false;
    g_autoptr(PxObject) object = px_catalog_find(catalog, ast->object.name);
    if (object != NULL && object->kind == kinds[ast->object_kind].kind)
        px_catalog_remove(catalog, ast->object.name);
    else if (!ast->if_exists)
        return px_fail_at(command->error, ast->object.offset, kinds[ast->object_kind].missing,
                          "%s does not exist: %s", kinds[ast->object_kind].noun, ast->object.name);
    px_forget_plans(command->session);
    return px_feedback(command, kinds[ast->object_kind].feedback);
}
