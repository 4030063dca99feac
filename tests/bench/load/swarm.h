/* Drives all the peers of a run from one thread. */
#ifndef LOAD_SWARM_H
#define LOAD_SWARM_H

#include <stdint.h>

#include "meter.h"
#include "plan.h"

/* Joins, warms up, measures into `meter`, and waits until every edit due has reached every other
 * peer. Returns how many edits that makes in all. Exits if the server stalls. */
uint64_t swarm_run(const struct plan *plan, struct meter *meter);

#endif
