/*
 * lexer.re - the scanner, for re2c.
 *
 * Comments and quotations are ended by searching, because they may hold bytes that are not UTF-8.
 */
#include "sql/lexer.h"

#include <string.h>

/* Moves past `closing`. When it is missing, the rest of the text is an INVALID token. */
static int
end_with(const char **cursor, const char *closing, int kind)
{
    const char *found = strstr(*cursor, closing);

    *cursor = found != NULL ? found + strlen(closing) : *cursor + strlen(*cursor);
    return found != NULL ? kind : PX_TOKEN_INVALID;
}

static int
end_string(const char **cursor)
{
    while (end_with(cursor, "'", PX_TOKEN_STRING) == PX_TOKEN_STRING) {
        if (**cursor != '\'')
            return PX_TOKEN_STRING;
        ++*cursor;
    }
    return PX_TOKEN_INVALID;
}

/* q'[...]', with the cursor just after the opening delimiter. */
static int
end_delimited_string(const char **cursor)
{
    static const char brackets[] = "[]{}()<>";
    char closing[] = { (*cursor)[-1], '\'', '\0' };

    for (size_t i = 0; brackets[i] != '\0'; i += 2) {
        if (brackets[i] == closing[0])
            closing[0] = brackets[i + 1];
    }
    return end_with(cursor, closing, PX_TOKEN_STRING);
}

static int
scan(const char **start, const char **cursor)
{
    const char *marker = NULL;
    const char *context = NULL;

    for (;;) {
        *start = *cursor;
        /*!re2c
        re2c:api = custom;
        re2c:api:style = free-form;
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYPEEK = "(unsigned char)**cursor";
        re2c:define:YYSKIP = "++*cursor;";
        re2c:define:YYBACKUP = "marker = *cursor;";
        re2c:define:YYRESTORE = "*cursor = marker;";
        re2c:define:YYBACKUPCTX = "context = *cursor;";
        re2c:define:YYRESTORECTX = "*cursor = context;";
        re2c:define:YYSHIFT = "*cursor += @@;";
        re2c:yyfill:enable = 0;

        blank = [ \t\r\n\f\v\u00A0\u2000-\u200B\u2028\u2029\u202F\u2060\u3000\uFEFF];
        letter = [A-Za-z\u00AA\u00B5\u00BA\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u1FFF\u3041-\uD7FF];
        word = letter (letter | [0-9_$#])*;
        digits = [0-9]+;
        number = (digits ("." digits?)? | "." digits) ([eE] [+-]? digits)?;

        "\x00"                   { --*cursor; return PX_TOKEN_END; }
        blank+                   { continue; }
        "--+"                    { *cursor += strcspn(*cursor, "\r\n"); return PX_TOKEN_HINT; }
        "--"                     { *cursor += strcspn(*cursor, "\r\n"); continue; }
        "/*+"                    { return end_with(cursor, "*" "/", PX_TOKEN_HINT); }
        "/*"                     { if (end_with(cursor, "*" "/", 0) != PX_TOKEN_INVALID)
                                       continue;
                                   return PX_TOKEN_INVALID; }

        word                     { return PX_TOKEN_WORD; }
        ["]                      { return end_with(cursor, "\"", PX_TOKEN_QUOTED); }
        ":" (word | digits)      { return PX_TOKEN_BIND; }
        'n'? "'"                 { return end_string(cursor); }
        'n'? 'q' "'" [!-~]       { return end_delimited_string(cursor); }
        digits / ".."            { return PX_TOKEN_NUMBER; }
        number / [dDfF] letter   { return PX_TOKEN_NUMBER; }
        number [dDfF]?           { return PX_TOKEN_NUMBER; }

        [!^~] " "* "="           { return PX_TOKEN_NOT_EQUAL; }
        "<" " "* ">"             { return PX_TOKEN_NOT_EQUAL; }
        "<" " "* "="             { return PX_TOKEN_LESS_EQUAL; }
        ">" " "* "="             { return PX_TOKEN_GREATER_EQUAL; }
        "||"                     { return PX_TOKEN_CONCATENATE; }
        "=>"                     { return PX_TOKEN_ARROW; }
        ":="                     { return PX_TOKEN_ASSIGN; }
        ".."                     { return PX_TOKEN_RANGE; }
        "**"                     { return PX_TOKEN_POWER; }
        "(" blank* "+" blank* ")" { return PX_TOKEN_OUTER_MARK; }
        [()[\]{},.;:+*/=<>%@|-]  { return **start; }
        [^]                      { return PX_TOKEN_INVALID; }
        *                        { return PX_TOKEN_INVALID; }
        */
    }
}

PxToken
px_lexer_next(PxLexer *lexer)
{
    const char *cursor = lexer->text + lexer->position;
    PxToken token;

    token.kind = scan(&token.start, &cursor);
    token.offset = (PxOffset)(token.start - lexer->text);
    token.end = (PxOffset)(cursor - lexer->text);
    lexer->position = token.end;
    return token;
}
