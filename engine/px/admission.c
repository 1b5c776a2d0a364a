#include "px/admission.h"

#include <glib.h>

static bool
must_wait(PxPoolState pool, PxRequest request)
{
    if (!request.may_queue)
        return false;
    /* A request above the target would wait for ever, so it runs once the pool is idle. */
    return pool.queued_ahead > 0 ||
           (pool.in_use > 0 && pool.in_use + request.dop * request.sets > pool.servers_target);
}

PxAdmission
px_admit(PxPoolState pool, PxRequest request)
{
    if (request.dop < 2)
        return (PxAdmission){ PX_ADMIT_RUN, 1, 0 };
    if (must_wait(pool, request))
        return (PxAdmission){ PX_ADMIT_QUEUE, 0, 0 };

    int dop = MIN(request.dop, MAX(pool.max_servers - pool.in_use, 0) / request.sets);
    if (dop < 2)
        dop = 0;
    if (dop * 100 < request.dop * request.min_percent)
        return (PxAdmission){ PX_ADMIT_REFUSE, 0, 0 };
    return (PxAdmission){ PX_ADMIT_RUN, MAX(dop, 1), dop * request.sets };
}
