/*
 * statements.c - the harnesses for SQL and PL/SQL.
 */
#include "tests/fuzz/harnesses.h"

#include "plsql/syntax/tree.h"
#include "session/engine.h"
#include "sql/parser.h"
#include "sql/phrase.h"

/* The names that tests/sql/cases uses most, so that statements taken from there bind. */
static const char *const schema[] = {
    "CREATE TABLE dept (id NUMBER PRIMARY KEY, name VARCHAR2(10))",
    "CREATE TABLE emp (id NUMBER PRIMARY KEY, name VARCHAR2(10) NOT NULL, boss NUMBER, "
    "dept NUMBER, pay NUMBER(8,2), hired DATE)",
    "CREATE TABLE nums AS SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 100",
    "CREATE TABLE o (a NUMBER, b NUMBER)",
    "CREATE TABLE s (kind VARCHAR2(9), a NUMBER, b NUMBER)",
    "CREATE TABLE t (id NUMBER, a NUMBER DEFAULT 7, s VARCHAR2(5), c CHAR(3), d DATE)",
    "CREATE TABLE r (n NUMBER, y BINARY_DOUBLE, k NUMBER) PARTITION BY RANGE (n) "
    "(PARTITION low VALUES LESS THAN (100), PARTITION high VALUES LESS THAN (MAXVALUE))",
    "CREATE TABLE h1 PARALLEL 4 PARTITION BY HASH (n) PARTITIONS 4 AS SELECT n FROM nums",
    "CREATE TABLE people (id NUMBER PRIMARY KEY, name VARCHAR2(10), born NUMBER)",
    "CREATE TABLE knows (id NUMBER PRIMARY KEY, a NUMBER, b NUMBER, years NUMBER)",
    "CREATE VIEW paid (who, amount) AS SELECT name, pay FROM emp WHERE pay >= 300",
    "CREATE PROPERTY GRAPH g VERTEX TABLES (people LABEL person) EDGE TABLES (knows "
    "SOURCE KEY (a) REFERENCES people (id) DESTINATION KEY (b) REFERENCES people (id))",
};

/* Each input gets an instance of its own, so a fault never depends on the inputs before it. */
static PxInstance *
new_instance(void)
{
    static PxInstance *origin;

    if (origin == NULL) {
        origin = px_instance_new();
        g_autoptr(PxSession) session = px_session_new(origin, "fuzz", NULL);

        for (size_t i = 0; i < G_N_ELEMENTS(schema); i++) {
            g_autoptr(GError) error = NULL;
            g_autoptr(PxCursor) cursor = px_session_execute(session, schema[i], &error);

            g_assert_no_error(error);
            g_assert_nonnull(cursor);
        }
    }
    return px_instance_fork(origin);
}

/* A failure has an error, and the error's place is in the text. */
static void
check_outcome(const void *result, const GError *error, const char *text)
{
    g_assert_true((result == NULL) == (error != NULL));
    if (error == NULL)
        return;
    g_assert_true(g_str_has_prefix(error->message, "ORA-"));
    g_assert_cmpint(px_error_offset(error), >=, PX_NO_OFFSET);
    g_assert_cmpint(px_error_offset(error), <=, (PxOffset)strlen(text));
}

static void
execute(const char *sql, const char *emulation, const char *dop)
{
    g_autoptr(PxInstance) instance = new_instance();
    g_autoptr(PxSession) session = px_session_new(instance, "fuzz", NULL);
    g_autoptr(GError) error = NULL;

    g_assert_true(px_session_set(session, "emulate", emulation, NULL));
    g_assert_true(px_session_set(session, "dop", dop, NULL));
    g_autoptr(PxCursor) cursor = px_session_execute(session, sql, &error);

    check_outcome(cursor, error, sql);
}

static void
explain(const char *sql)
{
    g_autofree char *explanation = g_strconcat("EXPLAIN PLAN FOR ", sql, NULL);

    execute(explanation, "native", "1");
    execute(explanation, "11g", "4");
}

static void
plan_or_define(const PxAstStatement *statement, const char *sql)
{
    switch (statement->kind) {
    case PX_STATEMENT_QUERY:
    case PX_STATEMENT_INSERT:
    case PX_STATEMENT_UPDATE:
    case PX_STATEMENT_DELETE:
    case PX_STATEMENT_MERGE:
        explain(sql);
        break;
    case PX_STATEMENT_CREATE_TABLE:
        if (statement->table->query != NULL)
            explain(sql);
        else
            execute(sql, "native", "1");
        break;
    case PX_STATEMENT_CREATE_VIEW:
    case PX_STATEMENT_CREATE_GRAPH:
    case PX_STATEMENT_DROP:
    case PX_STATEMENT_SET_SESSION:
        execute(sql, "native", "1");
        break;
    default:
        break;
    }
}

/* Clients refuse what is not UTF-8, so only the parsers are given it. */
int
fuzz_sql(const uint8_t *data, size_t size)
{
    g_autofree char *sql = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    PxArena arena = { 0 };
    const PxAstStatement *statement = px_parse(&arena, sql, &error);

    check_outcome(statement, error, sql);
    if (statement != NULL && g_utf8_validate(sql, -1, NULL))
        plan_or_define(statement, sql);
    px_arena_clear(&arena);
    return 0;
}

int
fuzz_plsql(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GError) error = NULL;
    PxArena arena = { 0 };
    const PxPlDeclaration *unit = px_pl_parse(&arena, text, &error);

    check_outcome(unit, error, text);
    if (unit != NULL && g_utf8_validate(text, -1, NULL)) {
        /* Inside a procedure a block is compiled and not run. */
        g_autofree char *creation =
            px_phrase_follows((PxLexer){ .text = text }, "CREATE")
                ? g_strdup(text)
                : g_strconcat("CREATE PROCEDURE fuzzed IS PROCEDURE put(a VARCHAR2, "
                              "b VARCHAR2 := '', c VARCHAR2 := '') IS BEGIN NULL; END; BEGIN ",
                              text, "\nEND;", NULL);

        execute(creation, "native", "1");
    }
    px_arena_clear(&arena);
    return 0;
}
