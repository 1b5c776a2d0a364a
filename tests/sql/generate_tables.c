#include "tests/sql/generator.h"

#define ROWS_PER_INSERT 250

const int table_rows[TABLE_COUNT] = { 0, 1, 8, 20, 60, 2500, 5000 };

/* Constraints and partitions change which plans are legal, so the tables differ in them. */
static const struct {
    bool not_null;
    const char *key;
    const char *options;
} designs[TABLE_COUNT] = {
    { false, "", "" },
    { false, "", "" },
    { false, "", "" },
    { true, "PRIMARY KEY", "" },
    { false, "NOT NULL",
      "PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (25), "
      "PARTITION high VALUES LESS THAN (MAXVALUE))" },
    { false, "", "PARTITION BY HASH (k) PARTITIONS 4" },
    { false, "PRIMARY KEY", "" },
};

/* Some fit inside a 16-byte string, and the long ones share a prefix. */
static const char *const words[] = {
    "a",
    "ab",
    "abc",
    "b",
    "B",
    "twelve bytes",
    "thirteen byte",
    "a long text, first",
    "a long text, second",
};

static void
append_row(GString *script, GRand *random, int id, int table)
{
    /* A parent comes before its child, so the hierarchy has no cycle. */
    int parent = g_rand_int_range(random, 0, id);
    const int ranges[][2] = { { 0, 6 }, { -20, 21 }, { 1, table_rows[table] + 10 }, { -12, 13 } };
    double null_share = designs[table].not_null ? 0 : table_rows[table] == 1 ? 0.7 : 0.15;

    g_string_append_printf(script, "(%d, NULLIF(%d, 0)", id, parent);
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        int value = g_rand_int_range(random, ranges[i][0], ranges[i][1]);

        /* Quarters are exact in decimal and in binary. */
        if (g_rand_double(random) < null_share)
            g_string_append(script, ", NULL");
        else
            g_string_append_printf(script, ", %g", i == 3 ? value / 4.0 : value);
    }
    if (g_rand_double(random) < null_share)
        g_string_append(script, ", NULL)");
    else
        g_string_append_printf(script, ", '%s')",
                               words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
}

static void
append_table(GString *script, GRand *random, int table)
{
    const char *required = designs[table].not_null ? " NOT NULL" : "";

    g_string_append_printf(script,
                           "CREATE TABLE t%d (id INTEGER %s, parent INTEGER, a INTEGER%s, "
                           "b NUMBER%s, k NUMBER(9)%s, q NUMBER(6, 2)%s, s VARCHAR2(40)%s) {%s~}",
                           table, designs[table].key, required, required, required, required,
                           required, designs[table].options);
    for (int row = 0; row < table_rows[table]; row++) {
        if (row % ROWS_PER_INSERT == 0)
            g_string_append_printf(script, ";INSERT INTO t%d VALUES ", table);
        else
            g_string_append(script, ",\n");
        append_row(script, random, row + 1, table);
    }
    g_string_append_printf(
        script, ";{~CREATE INDEX id%d ON t%d (id)};{~CREATE INDEX up%d ON t%d (parent)};", table,
        table, table, table);
}

char *
generate_tables(GRand *random)
{
    GString *script = g_string_new("{~PRAGMA case_sensitive_like = ON};");

    for (int table = 0; table < TABLE_COUNT; table++)
        append_table(script, random, table);
    g_string_append(script, "CREATE INDEX t4_b ON t4 (b);CREATE INDEX t6_k ON t6 (k);"
                            "CREATE TABLE w (id NUMBER, a NUMBER, q NUMBER, s VARCHAR2(4000))");
    return g_string_free(script, FALSE);
}

char **
script_statements(const char *script, Dialect dialect)
{
    g_autoptr(GStrvBuilder) statements = g_strv_builder_new();
    g_autoptr(GString) statement = g_string_new(NULL);
    int hiding = 0;

    for (const char *next = script;; next++) {
        if (*next == '{') {
            hiding += dialect == DIALECT_SQLITE;
        } else if (*next == '~') {
            hiding += dialect == DIALECT_SQLITE ? -1 : 1;
        } else if (*next == '}') {
            hiding -= dialect == DIALECT_PXBENCH;
        } else if (*next == ';' || *next == '\0') {
            if (statement->len > 0)
                g_strv_builder_add(statements, statement->str);
            g_string_truncate(statement, 0);
        } else if (hiding == 0) {
            g_string_append_c(statement, *next);
        }
        if (*next == '\0')
            return g_strv_builder_end(statements);
    }
}
