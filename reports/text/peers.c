#include "reports/text/peers.h"

#include "reports/text/wording.h"

#include <math.h>

enum {
    INDENT = 2,
    MARKS_PER_DOUBLING = 2,
    MARKS_BELOW = 6,
    MARKS_ABOVE = 16,
};

char *
px_peer_work_text(const PxPeerPair *pair)
{
    const PxRun *run = pair->own;
    g_autofree char *settings = px_unusual_settings(run);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s / %s", run->workload, run->variant);
    if (*settings != '\0')
        g_string_append_printf(text, ", %s", settings);
    if (run->point.dop > 0)
        g_string_append_printf(text, ", DOP %d", run->point.dop);
    return g_string_free(text, FALSE);
}

const char *
px_peer_name(const PxPeerPair *pair)
{
    return pair->peer->target_version != NULL ? pair->peer->target_version
                                              : pair->peer->point.target;
}

char *
px_peer_ratio_text(const PxPeerPair *pair)
{
    return g_strconcat(pair->peer->status == PX_RUN_TIMEOUT ? ">" : "",
                       px_factor_text(pair->ratio.ratio).text, NULL);
}

/* From a mark at 1x, on a logarithmic scale. */
static void
add_bar(PxGrid *grid, double ratio)
{
    static const char marks[MARKS_ABOVE + 1] = "################";
    int length = (int)CLAMP(round(log2(ratio) * MARKS_PER_DOUBLING), -MARKS_BELOW, MARKS_ABOVE);

    px_grid_add_printf(grid, "%*.*s|%.*s", MARKS_BELOW, MAX(-length, 0), marks, MAX(length, 0),
                       marks);
    px_grid_tone(grid, ratio >= 1 ? PX_TONE_GOOD : PX_TONE_WARNING);
}

PxGrid *
px_peers_grid(const GArray *pairs, bool bars)
{
    static const PxGridColumn columns[] = {
        { "Work", PX_GRID_TEXT },       { "Engine", PX_GRID_TEXT },
        { "Its time", PX_GRID_NUMBER }, { "pxbench", PX_GRID_NUMBER },
        { "Ratio", PX_GRID_NUMBER },    { "95% interval", PX_GRID_NUMBER | PX_GRID_OPTIONAL },
        { "      1x", PX_GRID_TEXT },
    };
    PxGrid *grid = px_grid_with_columns(columns, G_N_ELEMENTS(columns) - !bars);

    for (guint i = 0; i < pairs->len; i++) {
        const PxPeerPair *pair = &g_array_index(pairs, PxPeerPair, i);
        g_autofree char *work = px_peer_work_text(pair);
        g_autofree char *theirs = px_time_text(pair->peer);
        g_autofree char *ours = px_time_text(pair->own);
        g_autofree char *ratio = px_peer_ratio_text(pair);

        px_grid_add(grid, work);
        px_grid_add(grid, px_peer_name(pair));
        px_grid_add(grid, theirs);
        px_grid_add(grid, ours);
        px_grid_add(grid, ratio);
        px_grid_add_printf(grid, "%s%s%s", px_factor_text(pair->ratio.low).text,
                           pair->ratio.low >= 0 ? " to " : "",
                           px_factor_text(pair->ratio.high).text);
        if (bars)
            add_bar(grid, pair->ratio.ratio);
    }
    return grid;
}

void
px_write_peers(GString *output, const GPtrArray *runs, const PxStyle *style)
{
    g_autoptr(GArray) pairs = px_peer_pairs_new(runs);
    g_autoptr(PxGrid) grid = px_peers_grid(pairs, true);

    if (pairs->len == 0 || style->format != PX_OUTPUT_TABLE)
        return;
    g_string_append_c(output, '\n');
    px_append_toned(output, style, PX_TONE_STRONG, PX_PEERS_TITLE);
    g_string_append(output, "\n\n");
    px_grid_write(grid, output, style, INDENT);
}
