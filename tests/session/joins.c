#include "tests/session/joins.h"

#include <string.h>

#include "tests/session/client.h"

#define NONE (-1) /* a NULL */

typedef struct {
    int64_t id;
    int64_t key;
    int64_t group;
} Row;

/* Ordered so that AND is the least and OR the greatest. */
typedef enum {
    IS_FALSE,
    IS_UNKNOWN,
    IS_TRUE
} Truth;

typedef enum {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    RESIDUAL,
    IN,
    NOT_EXISTS,
    NOT_IN_PROVEN,
    NOT_IN,
    NOT_IN_CORRELATED,
    NOT_IN_PAIR,
    KINDS
} Kind;

#define PAIRS "SELECT /*+ ? */ COUNT(*), NVL(SUM(NVL(l.id, 3) * NVL(r.id, 7)), 0) FROM l "
#define ROWS "SELECT COUNT(*), NVL(SUM(l.id * 7), 0) FROM l WHERE "

/* A ? stands for the hints. */
static const char *const statements[KINDS] = {
    PAIRS "JOIN r ON l.k = r.k",
    PAIRS "LEFT JOIN r ON l.k = r.k",
    PAIRS "RIGHT JOIN r ON l.k = r.k",
    PAIRS "FULL JOIN r ON l.k = r.k",
    PAIRS "LEFT JOIN r ON l.k = r.k AND l.g < r.g",
    ROWS "k IN (SELECT /*+ ? */ k FROM r)",
    ROWS "NOT EXISTS (SELECT /*+ ? */ 1 FROM r WHERE r.k = l.k)",
    ROWS "k NOT IN (SELECT /*+ ? */ k FROM r WHERE k IS NOT NULL)",
    ROWS "k NOT IN (SELECT /*+ ? */ k FROM r)",
    ROWS "k NOT IN (SELECT /*+ ? */ k FROM r WHERE r.g = l.g)",
    ROWS "(k, g) NOT IN (SELECT /*+ ? */ k, g FROM r)",
};

static const struct {
    const char *operation;
    const char *join;
    const char *semi;
    const char *anti;
} methods[] = {
    { "HASH JOIN", "USE_HASH(l r) LEADING(l r)", "HASH_SJ", "HASH_AJ" },
    { "HASH JOIN", "USE_HASH(l r) LEADING(r l) PQ_DISTRIBUTE(l HASH HASH)", "", "" },
    { "MERGE JOIN", "USE_MERGE(l r)", "MERGE_SJ", "MERGE_AJ" },
    { "NESTED LOOPS", "USE_NL(l r)", "NL_SJ", "NL_AJ" },
    { "NESTED LOOPS", "USE_NL(l r) LEADING(r l)", "NO_UNNEST", "NO_UNNEST" },
};

typedef struct {
    int64_t rows;
    int64_t sum;
} Total;

static Truth
equals(int64_t left, int64_t right)
{
    return left == NONE || right == NONE ? IS_UNKNOWN : left == right ? IS_TRUE : IS_FALSE;
}

static void
add(Total *total, bool wanted, int64_t left_id, int64_t right_id)
{
    total->rows += wanted;
    total->sum += wanted ? left_id * right_id : 0;
}

/* The truth, for each kind, of "some row on the right matches this one". */
static void
match_row(const Row *left, const GArray *rights, bool *right_matched, Total *totals, Truth *found)
{
    for (guint i = 0; i < rights->len; i++) {
        const Row *right = &g_array_index(rights, Row, i);
        Truth same = equals(left->key, right->key);

        if (same == IS_FALSE)
            continue;
        Truth same_group = equals(left->group, right->group);
        bool passes = same == IS_TRUE && same_group == IS_FALSE && left->group < right->group;

        for (Kind kind = INNER; kind <= FULL; kind++)
            add(&totals[kind], same == IS_TRUE, left->id, right->id);
        add(&totals[RESIDUAL], passes, left->id, right->id);
        right_matched[i] |= same == IS_TRUE;
        found[RESIDUAL] = passes ? IS_TRUE : found[RESIDUAL];
        found[IN] = MAX(found[IN], same);
        found[NOT_IN_PROVEN] = MAX(found[NOT_IN_PROVEN], right->key != NONE ? same : IS_FALSE);
        found[NOT_IN_CORRELATED] =
            MAX(found[NOT_IN_CORRELATED], same_group == IS_TRUE ? same : IS_FALSE);
        found[NOT_IN_PAIR] = MAX(found[NOT_IN_PAIR], MIN(same, same_group));
    }
}

static void
evaluate(const GArray *lefts, const GArray *rights, Total *totals)
{
    g_autofree bool *right_matched = g_new0(bool, rights->len + 1);

    for (guint i = 0; i < lefts->len; i++) {
        const Row *left = &g_array_index(lefts, Row, i);
        Truth found[KINDS] = { IS_FALSE };

        match_row(left, rights, right_matched, totals, found);
        found[NOT_IN] = found[IN];
        add(&totals[LEFT], found[IN] != IS_TRUE, left->id, 7);
        add(&totals[FULL], found[IN] != IS_TRUE, left->id, 7);
        add(&totals[RESIDUAL], found[RESIDUAL] != IS_TRUE, left->id, 7);
        add(&totals[IN], found[IN] == IS_TRUE, left->id, 7);
        add(&totals[NOT_EXISTS], found[IN] != IS_TRUE, left->id, 7);
        for (Kind kind = NOT_IN_PROVEN; kind < KINDS; kind++)
            add(&totals[kind], found[kind] == IS_FALSE, left->id, 7);
    }
    for (guint i = 0; i < rights->len; i++) {
        add(&totals[RIGHT], !right_matched[i], 3, g_array_index(rights, Row, i).id);
        add(&totals[FULL], !right_matched[i], 3, g_array_index(rights, Row, i).id);
    }
}

typedef struct {
    int rows;
    int keys;
    int hot_share;  /* one row in this many has key 0 */
    int null_share; /* and one in this many has no key, or no group */
} Side;

static GArray *
create_side(const char *name, Side side, int seed)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));

    run(session,
        "CREATE TABLE %s_rows AS SELECT level id, CASE WHEN MOD(level, %d) = 0 THEN NULL "
        "WHEN MOD(level, %d) = 1 THEN 0 ELSE ORA_HASH(level, %d, %d) END k, "
        "CASE WHEN MOD(level + 7, %d) > 0 THEN ORA_HASH(level, 40, %d) END g FROM dual CONNECT BY "
        "level <= %d",
        name, side.null_share, side.hot_share, side.keys, seed, side.null_share, seed + 100,
        MAX(side.rows, 1));
    run(session, "DELETE FROM %s_rows WHERE id > %d", name, side.rows);
    g_autofree char *sql = g_strdup_printf("SELECT id, NVL(k, -1), NVL(g, -1) FROM %s_rows", name);
    g_autoptr(PxCursor) cursor = px_session_execute(session, sql, NULL);
    for (const PxBatch *batch; (batch = px_cursor_fetch(cursor, 1, NULL)) != NULL;) {
        Row row = { px_number_to_integer(px_vector_number(&batch->columns[0], 0)),
                    px_number_to_integer(px_vector_number(&batch->columns[1], 0)),
                    px_number_to_integer(px_vector_number(&batch->columns[2], 0)) };

        g_array_append_val(rows, row);
    }
    assert_int_equal(rows->len, side.rows);
    return rows;
}

static void
create_sides(Side left, Side right, Total *totals)
{
    g_autoptr(GArray) lefts = create_side("l", left, 1);
    g_autoptr(GArray) rights = create_side("r", right, 2);

    evaluate(lefts, rights, totals);
}

static void
drop_sides(void)
{
    run(session, "DROP TABLE l_rows");
    run(session, "DROP TABLE r_rows");
}

bool checks_every_join;

/* Four emulations, two types of key, two memory sizes and three DOPs. */
#define SETTINGS 48

/* Returns whether memory is short. */
static bool
apply_setting(int setting)
{
    static const char *const emulations[] = { "native", "9i", "11g", "19c" };
    static const char *const dops[] = { "1", "2", "5" };
    const char *key = setting / 4 % 2 == 0 ? "k * 1009" : "LPAD(k, 90, 'x')";

    set_session("emulate", emulations[setting % 4]);
    set_session("dop", dops[setting / 16]);
    set_session("pga_aggregate_target", setting / 8 % 2 == 0 ? "1M" : "1G");
    run(session, "CREATE OR REPLACE VIEW l AS SELECT id, %s k, g FROM l_rows", key);
    run(session, "CREATE OR REPLACE VIEW r AS SELECT id, %s k, g FROM r_rows", key);
    return setting / 8 % 2 == 0;
}

/* Returns the most passes that a work area took. */
static int64_t
check_join(int setting, Kind kind, size_t method, const Total *totals)
{
    g_autoptr(GString) sql = g_string_new(statements[kind]);
    g_autofree char *expected =
        g_strdup_printf("%" PRId64 ",%" PRId64, totals[kind].rows, totals[kind].sum);
    bool is_hinted = kind != INNER;
    int64_t passes = 0;

    g_string_replace(sql, "?",
                     kind < IN    ? methods[method].join
                     : kind == IN ? methods[method].semi
                                  : methods[method].anti,
                     1);
    expect(session, expected, "/* setting %d */ %s", setting, sql->str);
    g_autoptr(PxProfile) profile = px_session_profile(session);
    for (guint i = 0; i < profile->lines->len; i++) {
        const PxPlanLine *line = profile->lines->pdata[i];

        is_hinted |= g_str_has_prefix(line->operation, methods[method].operation);
        passes = MAX(passes, line->passes);
    }
    assert_true(is_hinted);
    assert_int_equal(profile->dop_granted > 1, setting >= 16);
    return passes;
}

void
test_small_joins(G_GNUC_UNUSED void **state)
{
    static const Side sides[][2] = {
        { { 60, 80, 9, 11 }, { 90, 80, 5, 23 } },
        { { 90, 80, 9, 11 }, { 40, 80, 5, 1000 } },
        { { 30, 80, 9, 11 }, { 0, 80, 5, 1000 } },
        { { 0, 80, 9, 11 }, { 30, 80, 5, 11 } },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        Total totals[KINDS] = { 0 };

        create_sides(sides[i][0], sides[i][1], totals);
        for (int setting = (int)i; setting < SETTINGS; setting += SCALED(i == 0 ? 1 : 5, 19)) {
            apply_setting(setting);
            for (size_t j = 0; j < KINDS * G_N_ELEMENTS(methods); j++)
                check_join(setting, (Kind)(j % KINDS), j / KINDS, totals);
        }
        drop_sides();
    }
}

void
test_large_joins(G_GNUC_UNUSED void **state)
{
    enum {
        FEW = SCALED(9000, 1500),
        MANY = SCALED(70000, 9000),
        FAST_METHODS = 3
    };
    static const Side sides[][2] = {
        { { FEW, MANY, FEW / 2, 700 }, { MANY, MANY, 3, MANY / 3 } },
        { { MANY, MANY, 3, MANY / 3 }, { FEW, MANY, FEW / 2, 2 * FEW } },
    };
    int64_t most_passes = 0;
    size_t turn = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        Total totals[KINDS] = { 0 };

        create_sides(sides[i][0], sides[i][1], totals);
        for (int setting = 0; setting < SETTINGS; setting++) {
            bool is_short = apply_setting(setting);
            /* 9i runs the subquery of an unproven NOT IN for each row. */
            size_t kinds = setting % 4 == 1 ? NOT_IN_PROVEN : KINDS;
            int samples = SCALED(2, setting % 3 == 0);

            /* A stride that shares no factor with the choices reaches them all in turn. */
            for (int sample = 0; sample < (checks_every_join ? KINDS * FAST_METHODS : samples);
                 sample++, turn += 5) {
                int64_t passes =
                    check_join(setting, (Kind)(turn % kinds), turn % FAST_METHODS, totals);

                assert_true(is_short || passes == 0);
                most_passes = MAX(most_passes, passes);
            }
        }
        drop_sides();
    }
    assert_true(most_passes > 1);
}
