/*
 * clauses.c - the parts of statements that are lists of phrases more than grammar: clauses with
 * no effect here, the states of a constraint, and parameter values.
 */
#include <assert.h>

#include "sql/grammar/state.h"
#include "sql/phrase.h"

static const char *const clauses_without_effect[] = {
    /* Storage */
    "PCTFREE|PCTUSED|PCTTHRESHOLD|INITRANS|MAXTRANS #",
    "STORAGE ()",
    "TABLESPACE _",
    "STORE IN ()",
    "LOGGING|NOLOGGING|RECOVERABLE|UNRECOVERABLE|CACHE|NOCACHE|MONITORING|NOMONITORING",
    "ROWDEPENDENCIES|NOROWDEPENDENCIES|NOCOMPRESS",
    "SEGMENT CREATION IMMEDIATE|DEFERRED",
    "ORGANIZATION HEAP",
    "ROW|COLUMN? STORE? COMPRESS FOR ALL|DIRECT_LOAD OPERATIONS",
    "ROW|COLUMN? STORE? COMPRESS FOR OLTP|QUERY|ARCHIVE LOW|HIGH?",
    "ROW|COLUMN? STORE? COMPRESS BASIC|ADVANCED|#? LOW|HIGH?",
    "ENABLE|DISABLE ROW MOVEMENT",
    "INMEMORY PRIORITY _",
    "INMEMORY",
    "RESULT_CACHE ()",
    "INSTANCES #|DEFAULT",
    "MOVE|REBUILD",
    "SHRINK SPACE COMPACT? CASCADE?",
    /* Indexes and constraints */
    "LOCAL ()?",
    "GLOBAL|ONLINE|REVERSE|NOSORT|VISIBLE",
    "USING INDEX",
    "NOT? DEFERRABLE",
    "INITIALLY IMMEDIATE",
    "ENABLE|VALIDATE|RELY|NORELY",
    /* DROP, TRUNCATE and ANALYZE */
    "CASCADE CONSTRAINTS?",
    "PURGE",
    "DROP|REUSE ALL? STORAGE",
    "COMPUTE|ESTIMATE STATISTICS FOR|SAMPLE ...",
    "COMPUTE|ESTIMATE STATISTICS",
    /* Views and graphs */
    "FORCE|NOFORCE EDITIONABLE|NONEDITIONABLE?",
    "EDITIONABLE|NONEDITIONABLE",
    "OPTIONS ()",
    /* Transactions and locks */
    "WORK",
    "WRITE WAIT|NOWAIT? IMMEDIATE|BATCH? WAIT|NOWAIT?",
    "NOWAIT",
    "WAIT #",
    "SKIP LOCKED",
    /* Sessions */
    "ENABLE RESUMABLE TIMEOUT # NAME '",
    "ENABLE RESUMABLE TIMEOUT #",
    "ENABLE RESUMABLE NAME '",
    "ENABLE|DISABLE RESUMABLE",
    "FLUSH SHARED_POOL|BUFFER_CACHE",
    "CHECKPOINT",
    "IMMEDIATE|POST_TRANSACTION",
};

/* Takes the longest phrase that fits. */
static bool
take_clause_without_effect(PxLexer *lexer)
{
    PxLexer furthest = *lexer;

    for (size_t i = 0; i < G_N_ELEMENTS(clauses_without_effect); i++) {
        PxLexer after = *lexer;

        if (px_phrase_take(&after, clauses_without_effect[i]) && after.position > furthest.position)
            furthest = after;
    }
    bool found = furthest.position > lexer->position;
    *lexer = furthest;
    return found;
}

static bool
take_constraint_state(PxParser *parser, PxLexer *lexer)
{
    if (parser->table == NULL || parser->table->constraints.count == 0)
        return false;

    const PxList *constraints = &parser->table->constraints;
    PxAstConstraint *latest = constraints->items[constraints->count - 1];

    if (px_phrase_take(lexer, "DISABLE"))
        latest->disabled = true;
    else if (px_phrase_take(lexer, "NOVALIDATE"))
        latest->no_validate = true;
    else
        return false;
    return true;
}

void
px_skip_clause(PxParser *parser, PxSpan *first_word)
{
    PxLexer lexer = { .text = parser->lexer.text, .position = first_word->offset };

    assert(parser->lexer.position == first_word->end);
    if (take_clause_without_effect(&lexer) || take_constraint_state(parser, &lexer)) {
        parser->lexer = lexer;
        first_word->end = lexer.position;
    } else {
        px_parser_reject(parser, first_word->offset, 922, "missing or invalid option");
    }
}

void
px_add_setting(PxParser *parser, const char *name, const char *value, PxSpan at)
{
    static const char *const qualifiers[] = { "SCOPE", "SID", "COMMENT", "CONTAINER", NULL };
    PxList *settings = &parser->statement->settings;
    g_autofree char *upper = g_ascii_strup(name, -1);

    if (settings->count > 0 && g_strv_contains(qualifiers, upper))
        return;
    PxAstSetting *setting = PX_NEW(parser->arena, PxAstSetting);
    *setting = (PxAstSetting){ px_arena_copy_string(parser->arena, upper), value, at.offset };
    px_list_add(parser->arena, settings, setting);
}

/* A number as written, with its sign and its unit: -1, 0.5, 300M. */
static const char *
read_quantity(PxParser *parser, const PxToken *first)
{
    PxLexer ahead = parser->lexer;
    PxToken unit = px_lexer_next(&ahead);

    if (unit.kind == PX_TOKEN_WORD && unit.offset == parser->lexer.position)
        parser->lexer = ahead;
    return px_arena_copy_text(parser->arena, first->start,
                              (size_t)(parser->lexer.position - first->offset));
}

static const char *
read_value(PxParser *parser)
{
    PxToken token = px_lexer_next_code(&parser->lexer);
    PxAstExpression literal = { 0 };

    if (token.kind == PX_TOKEN_NUMBER || (token.kind == '-' && px_phrase_take(&parser->lexer, "#")))
        return read_quantity(parser, &token);
    if (token.kind == PX_TOKEN_WORD || token.kind == PX_TOKEN_QUOTED)
        return px_token_name(&token, parser->arena, px_parser_error(parser));
    if (token.kind == PX_TOKEN_STRING) {
        px_token_value(&token, parser->arena, &literal.value, px_parser_error(parser));
        return px_build_text(parser, &literal);
    }
    if (token.kind == PX_TOKEN_INVALID)
        px_token_fail(&token, px_parser_error(parser));
    px_parser_reject(parser, token.offset, 922, "missing or invalid option: a value is due here");
    return NULL;
}

void
px_read_setting(PxParser *parser, const char *name, PxSpan at)
{
    assert(parser->token.kind == '=');
    px_add_setting(parser, name, read_value(parser), at);
}
