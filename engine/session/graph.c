/*
 * graph.c - CREATE PROPERTY GRAPH.
 */
#include "data/graph.h"
#include "session/private.h"

bool
px_create_graph(PxCommand *command, const PxAstStatement *ast)
{
    bool exists;

    if (!px_check_name_free(command, ast, PX_OBJECT_GRAPH, &exists) || exists)
        return exists && px_feedback(command, "Property graph created.");
    if (ast->binds.count > 0)
        return px_fail_at(command->error, ((PxAstExpression *)ast->binds.items[0])->offset, 1027,
                          "bind variables not allowed for data definition operations");
    px_command_open_schema(command);
    if (!px_bind_graph_definition(command->statement, &command->host, ast, command->error))
        return false;
    px_command_close_schema(command);
    px_catalog_put(command->session->instance->catalog,
                   &px_graph_new(ast->object.name, command->sql->text)->object);
    return px_feedback(command, "Property graph created.");
}
