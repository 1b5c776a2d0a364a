/*
 * selection.c - the words by which users name runs: ids, ranges, labels and "last".
 */
#include "reports/store/database.h"

#include "base/error.h"

#include <string.h>

#define LABEL_PREFIX "label:"

static bool
parse_id(const char *text, int64_t *id)
{
    return g_ascii_string_to_signed(text, 10, 1, INT64_MAX, id, NULL);
}

static bool
parse_ids(const char *name, PxRunFilter *filter)
{
    g_auto(GStrv) ends = g_strsplit(name, "..", 2);

    return ends[0] != NULL && parse_id(ends[0], &filter->first_id) &&
           parse_id(ends[1] != NULL ? ends[1] : ends[0], &filter->last_id);
}

static bool
resolve_last(PxStore *store, PxRunFilter *filter, GError **error)
{
    g_autoptr(GPtrArray) runs =
        px_store_find(store, &(PxRunFilter){ .limit = 1 }, PX_RUN_SUMMARY, error);

    if (runs == NULL)
        return false;
    if (runs->len == 0)
        return px_fail_input(error, "%s holds no runs yet; try `pxbench run quick`", store->path);

    const PxRun *latest = runs->pdata[0];

    filter->invocation = g_intern_string(latest->invocation);
    if (latest->invocation == NULL)
        filter->first_id = filter->last_id = latest->id;
    return true;
}

bool
px_store_resolve(PxStore *store, const char *name, PxRunFilter *filter, GError **error)
{
    PxRunFilter ids = { 0 };
    int64_t count = 0;

    if (g_str_equal(name, "last"))
        return resolve_last(store, filter, error);
    if (parse_ids(name, &ids))
        count = px_store_count(store, &ids, error);
    if (count != 0) {
        filter->first_id = ids.first_id;
        filter->last_id = ids.last_id;
        return count > 0;
    }

    filter->label = g_str_has_prefix(name, LABEL_PREFIX) ? name + strlen(LABEL_PREFIX) : name;
    count = px_store_count(store, &(PxRunFilter){ .label = filter->label }, error);
    if (count == 0)
        px_fail_input(error, "%s has no run or label '%s'; `pxbench runs` lists what it holds",
                      store->path, name);
    return count > 0;
}

GPtrArray *
px_store_select(PxStore *store, const char *name, GError **error)
{
    PxRunFilter filter = { 0 };

    if (!px_store_resolve(store, name, &filter, error))
        return NULL;

    g_autoptr(GPtrArray) runs = px_store_find(store, &filter, PX_RUN_WHOLE, error);

    if (runs != NULL && runs->len == 0) {
        px_fail_input(error, "%s: '%s' has just been deleted", store->path, name);
        return NULL;
    }
    return g_steal_pointer(&runs);
}
