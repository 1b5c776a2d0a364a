/*
 * peer_charts.c - the ratios between other engines and pxbench's.
 */
#include "reports/charts/catalog.h"

#include "reports/text/peers.h"

#include <math.h>

enum {
    MOST_BARS = 48,
    BAR_HEIGHT = 34,
};

PxChart *
px_chart_peers(GPtrArray *charts, const GArray *pairs)
{
    guint count = MIN(pairs->len, MOST_BARS);
    double low = 1;
    double high = 1;

    if (count == 0)
        return NULL;

    PxChart *chart = px_chart_add(charts, "peers", PX_PEERS_TITLE,
                                  (PxChartLayout){ (size_t)count * BAR_HEIGHT, 1, NULL });

    px_chart_datum(chart, "# row ratio");
    for (guint i = 0; i < count; i++) {
        const PxPeerPair *pair = &g_array_index(pairs, PxPeerPair, i);
        g_autofree char *work = px_peer_work_text(pair);
        g_autofree char *name = g_strjoin(": ", work, px_peer_name(pair), NULL);
        g_autofree char *ratio = px_peer_ratio_text(pair);

        low = fmin(low, pair->ratio.ratio);
        high = fmax(high, pair->ratio.ratio);
        px_chart_datum(chart, "%u %.9g", i, pair->ratio.ratio);
        px_chart_command(chart,
                         "set label %1$s at graph 0, first %3$u-0.42 left front\n"
                         "set label %2$s at graph 1, first %3$u-0.42 right front",
                         px_chart_text(name, 62).text, px_chart_text(ratio, 12).text, i);
    }
    px_chart_command(chart,
                     "set yrange [%u-0.6:-0.75]\nunset ytics\nset logscale x %d\n"
                     "set xrange [%.9g:%.9g]\nset format x '%%gx'\nset grid xtics linestyle 100\n"
                     "set lmargin at screen 0.005\nset rmargin at screen 0.995",
                     count, high > 200 * low ? 10 : 2, low / 1.5, high * 1.5);
    px_chart_plot(chart, "data using 2:($2 >= 1 ? $1 : NaN):(1):2:($1-0.16):($1+0.16) with "
                         "boxxyerror linecolor rgb '" PX_GREEN "' title 'pxbench is faster'");
    if (low < 1)
        px_chart_plot(chart, "data using 2:($2 < 1 ? $1 : NaN):2:(1):($1-0.16):($1+0.16) with "
                             "boxxyerror linecolor rgb '" PX_ORANGE "' title 'pxbench is slower'");
    chart->caption = g_strconcat("Ratios of medians, on a logarithmic axis.",
                                 count < pairs->len ? " The table has more." : "", NULL);
    return chart;
}
