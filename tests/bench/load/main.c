/* The benchmark's load generator: takes a plan as JSON, prints the figures as JSON. */
#include <err.h>
#include <jansson.h>
#include <stdio.h>

#include "edit.h"
#include "meter.h"
#include "plan.h"
#include "swarm.h"

int main(int argc, char **argv)
{
    json_t *request = argc == 2 ? json_loads(argv[1], 0, NULL) : NULL;
    if (!request) {
        errx(2, "usage: voxsync-load PLAN_AS_JSON (tests/bench/run.mjs calls it)");
    }
    struct plan plan = plan_from_json(request);
    struct meter meter;
    meter_open(&meter, &plan);
    uint64_t edits = swarm_run(&plan, &meter);

    json_t *report =
        json_pack("{so s{sI sI}}", "figures", meter_report(&meter, &plan), "written", "edits",
                  (json_int_t)edits, "cells", (json_int_t)edit_cells_written(&plan, edits));
    if (json_dumpf(report, stdout, 0) != 0) {
        errx(1, "could not print the report");
    }
    json_decref(report);
    meter_close(&meter);
    json_decref(request);
    return 0;
}
