/*
 * block.c - anonymous blocks that only call built-in procedures.
 */
#include "session/private.h"
#include "sql/parser.h"
#include "sql/phrase.h"

static bool
run_call(PxCommand *command, PxOffset start, PxOffset end)
{
    PxArena *arena = &command->statement->arena;
    char *text = px_arena_copy_text(arena, command->sql->text, (size_t)end);
    PxList arguments = { 0 };

    const PxAstExpression *call =
        px_parse_expression(arena, memset(text, ' ', (size_t)start), command->error);
    if (call == NULL)
        return false;
    if (call->kind != PX_AST_CALL || !px_has_procedure(call->name))
        return px_fail_unsupported(command->error, start, "this PL/SQL statement");
    return px_bind_arguments(command->statement, &command->host, call, &arguments,
                             command->error) &&
           px_call_procedure(command->session, call->name, &arguments, command->error);
}

bool
px_run_block(PxCommand *command, const PxAstStatement *ast)
{
    PxLexer lexer = { command->sql->text, 0 };

    if (!px_phrase_take(&lexer, "BEGIN"))
        return px_fail_unsupported(command->error, ast->offset, "this PL/SQL block");
    while (!px_phrase_follows(lexer, "END")) {
        PxOffset start = lexer.position;
        PxToken token;

        while ((token = px_lexer_next_code(&lexer)).kind != ';' && token.kind != PX_TOKEN_END)
            continue;
        if (!run_call(command, start, token.offset))
            return false;
    }
    return px_feedback(command, "PL/SQL procedure successfully completed.");
}
