/*
 * errors.c - syntax errors, with the code that Oracle would choose.
 */
#include "sql/grammar/grammar.h"

#define LONGEST_QUOTATION 40

typedef struct {
    int code;
    const char *message;
} Complaint;

GError **
px_parser_error(PxParser *parser)
{
    return parser->error == NULL ? &parser->error : NULL;
}

void
px_parser_reject(PxParser *parser, PxOffset offset, int code, const char *message)
{
    if (parser->error != NULL)
        return;

    const char *construct = px_unsupported_construct(parser->lexer.text, &offset);
    if (construct != NULL)
        px_fail_unsupported(&parser->error, offset, "%s", construct);
    else
        px_fail_at(&parser->error, offset, code, "%s", message);
}

void
px_parser_reject_depth(PxParser *parser, PxOffset offset)
{
    px_fail_unsupported(px_parser_error(parser), offset,
                        "more than %d levels of operators, joins and subqueries",
                        PX_AST_HEIGHT_LIMIT);
}

void
px_parser_deepen(PxParser *parser, PxSpan *span)
{
    if (++span->height > PX_AST_HEIGHT_LIMIT)
        px_parser_reject_depth(parser, span->offset);
}

static bool
table_name_is_due(const PxParser *parser)
{
    int before = parser->recent[1];

    return before == PX_SQL_FROM || before == PX_SQL_JOIN || before == PX_SQL_INTO ||
           before == PX_SQL_UPDATE || before == PX_SQL_TABLE;
}

static Complaint
choose_complaint(const PxParser *parser, const PxExpected *expected)
{
    if (expected->statement)
        return (Complaint){ 900, "invalid SQL statement" };
    if (parser->token.kind == ';')
        return (Complaint){ 933, "SQL command not properly ended" };
    if (expected->expression)
        return (Complaint){ 936, "missing expression" };
    if (expected->from && expected->query_end && parser->token.kind != PX_TOKEN_END)
        return (Complaint){ 923, "FROM keyword not found where expected" };
    if (expected->end)
        return (Complaint){ 933, "SQL command not properly ended" };
    if (expected->closing)
        return (Complaint){ 907, "missing right parenthesis" };
    if (expected->name && table_name_is_due(parser))
        return (Complaint){ 903, "invalid table name" };
    if (expected->name && !expected->alias)
        return (Complaint){ 904, "invalid identifier" };
    if (expected->opening && expected->count == 1)
        return (Complaint){ 906, "missing left parenthesis" };
    return (Complaint){ 905, "missing keyword" };
}

static void
append_found(GString *message, const PxToken *token)
{
    if (token->kind == PX_TOKEN_END) {
        g_string_append(message, ": the statement ends here");
    } else if (token->kind == PX_TOKEN_STRING || token->kind == PX_TOKEN_QUOTED ||
               px_token_length(token) > LONGEST_QUOTATION) {
        g_string_append(message, token->kind == PX_TOKEN_STRING ? ": found a string"
                                                                : ": found a name or number");
    } else {
        g_string_append_printf(message, ": found \"%.*s\"", (int)px_token_length(token),
                               token->start);
    }
}

static void
append_expected(GString *message, const PxExpected *expected)
{
    if (expected->count > G_N_ELEMENTS(expected->names))
        return;
    for (size_t i = 0; i < expected->count; i++)
        g_string_append_printf(message, "%s%s", i == 0 ? ", expected " : " or ",
                               expected->names[i]);
}

void
px_parser_reject_token(PxParser *parser, const PxExpected *expected)
{
    const PxToken *token = &parser->token;

    if (token->kind == PX_TOKEN_INVALID) {
        px_token_fail(token, px_parser_error(parser));
        return;
    }
    Complaint complaint = choose_complaint(parser, expected);
    g_autoptr(GString) message = g_string_new(complaint.message);

    append_found(message, token);
    if (!expected->end)
        append_expected(message, expected);
    px_parser_reject(parser, token->kind == PX_TOKEN_END ? parser->previous.end : token->offset,
                     complaint.code, message->str);
}
