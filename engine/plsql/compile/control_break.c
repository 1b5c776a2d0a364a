/*
 * control_break.c - recognises a function that expects the rows of a key to arrive together.
 *
 * Such a function remembers a value (`previous := row.owner`) and compares later ones with it
 * (`IF row.owner = previous`). References are matched by their names, without subscripts.
 */
#include "plsql/compile/compiler.h"

/* The search compares every pair, so it is made only in functions of a usual size. */
#define MOST_FACTS 2000

typedef struct {
    const PxPlNode *left;
    const PxPlNode *right;
} Pair;

typedef struct {
    PxArena *arena;
    PxList assignments; /* Pair */
    PxList comparisons; /* Pair */
    PxList piped;       /* PxPlNode */
} Facts;

static bool
is_call_of(const PxPlNode *node, const char *name)
{
    return node->kind == PX_PL_APPLY && node->operands.count > 1 &&
           px_pl_operand(node, 0)->kind == PX_PL_NAME &&
           strcmp(px_pl_operand(node, 0)->name, name) == 0;
}

static const PxPlNode *
bare(const PxPlNode *node)
{
    if (is_call_of(node, "NVL") || is_call_of(node, "COALESCE"))
        return bare(px_pl_operand(node, 1));
    return node->kind == PX_PL_APPLY || node->kind == PX_PL_NAMED ? bare(px_pl_operand(node, 0))
                                                                  : node;
}

static bool
is_same(const PxPlNode *left, const PxPlNode *right)
{
    left = bare(left);
    right = bare(right);
    return left->kind == right->kind && (left->kind == PX_PL_NAME || left->kind == PX_PL_MEMBER) &&
           strcmp(left->name, right->name) == 0 &&
           (left->kind == PX_PL_NAME || is_same(px_pl_operand(left, 0), px_pl_operand(right, 0)));
}

/* The same reference, or the same field of the same record. */
static bool
was_assigned(const Pair *assignment, const PxPlNode *target, const PxPlNode *source)
{
    if (is_same(assignment->left, target) && is_same(assignment->right, source))
        return true;
    target = bare(target);
    source = bare(source);
    return target->kind == PX_PL_MEMBER && source->kind == PX_PL_MEMBER &&
           strcmp(target->name, source->name) == 0 &&
           was_assigned(assignment, px_pl_operand(target, 0), px_pl_operand(source, 0));
}

static void
add_pair(Facts *facts, PxList *pairs, const PxPlNode *left, const PxPlNode *right)
{
    Pair *pair = PX_NEW(facts->arena, Pair);

    *pair = (Pair){ left, right };
    px_list_add(facts->arena, pairs, pair);
}

static void
study_condition(Facts *facts, const PxPlNode *node)
{
    if (node->kind == PX_PL_COMPARISON &&
        (node->comparison == PX_EQUAL || node->comparison == PX_NOT_EQUAL)) {
        add_pair(facts, &facts->comparisons, px_pl_operand(node, 0), px_pl_operand(node, 1));
        add_pair(facts, &facts->comparisons, px_pl_operand(node, 1), px_pl_operand(node, 0));
    }
    PX_EACH (PxPlNode, operand, &node->operands)
        study_condition(facts, operand);
}

static void
study(Facts *facts, const PxList *statements)
{
    PX_EACH (PxPlStatement, statement, statements) {
        if (statement->kind == PX_PL_ASSIGN)
            add_pair(facts, &facts->assignments, statement->subject, statement->value);
        else if (statement->kind == PX_PL_PIPE)
            px_list_add(facts->arena, &facts->piped, statement->value);
        else if (statement->kind == PX_PL_BLOCK)
            study(facts, &statement->block->statements);
        study(facts, &statement->body);
        PX_EACH (PxPlBranch, branch, &statement->branches) {
            PX_EACH (PxPlNode, test, &branch->tests)
                study_condition(facts, test);
            study(facts, &branch->statements);
        }
    }
}

static int
column_of_field(const PxPlNode *node, const PxPlNode *record, const PxPlType *row)
{
    node = bare(node);

    const PxPlField *field = node->kind == PX_PL_MEMBER && is_same(px_pl_operand(node, 0), record)
                                 ? px_pl_find_field(row, node->name)
                                 : NULL;
    return field != NULL ? field->offset - (row->kind == PX_PL_OBJECT) : -1;
}

/* Where a piped row has the key: as a constructor's argument, or a field that is or gets it. */
static int
column_of(const Facts *facts, const PxPlNode *piped, const PxPlNode *key, const PxPlType *row)
{
    int column = is_same(piped, key) ? 0 : column_of_field(key, piped, row);

    for (size_t i = 1; column < 0 && piped->kind == PX_PL_APPLY && i < piped->operands.count; i++) {
        const PxPlNode *argument = px_pl_operand(piped, i);

        if (argument->kind != PX_PL_NAMED && i <= row->fields.count && is_same(argument, key))
            column = (int)i - 1;
    }
    PX_EACH (Pair, assignment, &facts->assignments) {
        if (column < 0 && is_same(assignment->right, key))
            column = column_of_field(assignment->left, piped, row);
    }
    return column;
}

static int
column_of_break(const Facts *facts, const Pair *comparison, const PxPlType *row)
{
    bool is_break = false;
    int column = -1;

    PX_EACH (Pair, assignment, &facts->assignments)
        is_break = is_break || was_assigned(assignment, comparison->left, comparison->right);
    for (size_t i = 0; is_break && column < 0 && i < facts->piped.count; i++) {
        column = column_of(facts, facts->piped.items[i], comparison->left, row);
        if (column < 0)
            column = column_of(facts, facts->piped.items[i], comparison->right, row);
    }
    return column;
}

/* A break on several values makes runs of any one of them mean nothing, so it gives -1 too. */
int
px_pl_find_break_column(PxArena *arena, const PxPlBlock *block, const PxPlType *row)
{
    Facts facts = { .arena = arena };
    int found = -1;

    study(&facts, &block->statements);
    if (facts.assignments.count + facts.comparisons.count + facts.piped.count > MOST_FACTS)
        return -1;
    PX_EACH (Pair, comparison, &facts.comparisons) {
        int column = column_of_break(&facts, comparison, row);

        if (column >= 0 && found >= 0 && column != found)
            return -1;
        found = MAX(found, column);
    }
    return found;
}
