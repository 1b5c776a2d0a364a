#include "expr/variable.h"

static void
grow(PxArena *arena, PxVariableSet *set, size_t count)
{
    if (count <= set->count)
        return;
    uint64_t *words = PX_NEW_ARRAY(arena, uint64_t, count);
    for (size_t i = 0; i < set->count; i++)
        words[i] = set->words[i];
    *set = (PxVariableSet){ words, count };
}

static uint64_t
word_at(const PxVariableSet *set, size_t index)
{
    return index < set->count ? set->words[index] : 0;
}

void
px_set_add(PxArena *arena, PxVariableSet *set, const PxVariable *variable)
{
    grow(arena, set, variable->id / 64 + 1);
    set->words[variable->id / 64] |= UINT64_C(1) << variable->id % 64;
}

void
px_set_add_list(PxArena *arena, PxVariableSet *set, const PxList *variables)
{
    PX_EACH (PxVariable, variable, variables)
        px_set_add(arena, set, variable);
}

void
px_set_add_all(PxArena *arena, PxVariableSet *set, const PxVariableSet *more)
{
    grow(arena, set, more->count);
    for (size_t i = 0; i < more->count; i++)
        set->words[i] |= more->words[i];
}

bool
px_set_has(const PxVariableSet *set, const PxVariable *variable)
{
    return word_at(set, variable->id / 64) >> variable->id % 64 & 1;
}

bool
px_set_is_empty(const PxVariableSet *set)
{
    return !px_set_overlaps(set, set);
}

bool
px_set_overlaps(const PxVariableSet *left, const PxVariableSet *right)
{
    for (size_t i = 0; i < left->count; i++) {
        if (left->words[i] & word_at(right, i))
            return true;
    }
    return false;
}

bool
px_set_within(const PxVariableSet *part, const PxVariableSet *whole)
{
    for (size_t i = 0; i < part->count; i++) {
        if (part->words[i] & ~word_at(whole, i))
            return false;
    }
    return true;
}

size_t
px_variable_position(const PxList *variables, const PxVariable *variable)
{
    size_t position = 0;

    while (position < variables->count && variables->items[position] != variable)
        position++;
    g_assert(position < variables->count);
    return position;
}
